"""Exact values of sums of trees.

``Tables`` serve shallow trees once there are enough rows to pay for them. All other
trees go to ``Quadrature`` without a background, and to ``Pairs`` with one.
"""

from skshap._methods.tree.method import TreeMethod

__all__ = ["TreeMethod"]
