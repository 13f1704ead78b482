"""From a reader's arrays to the kernels' format, and plain prediction."""

import numpy as np

from skshap._kernels.jit import kernel
from skshap._kernels.tree_nodes import goes_left
from skshap._typing import Array


@kernel
def flatten(
    left: Array,
    right: Array,
    feature: Array,
    threshold: Array,
    missing_left: Array,
    categories: Array,
    cover: Array,
    value: Array,
    roots: Array,
    weights: Array,
    sources: Array,
    nodes: Array,
    trees: Array,
    constants: Array,
) -> None:
    """Lay out tree ``t`` from ``roots[t]``, with leaf values ``value @ weights[t]``.

    A subtree whose leaves are all equal becomes one leaf, which leaves little of a
    classifier's tree for each class. If that is the whole tree, it has no nodes and
    its value goes to ``constants``. ``sources`` is scratch, one for each level.
    """
    stop = 0
    for t in range(len(trees)):
        root = source = roots[t]
        trees[t].start = stop
        parent, side, level, depth = -1, 0, 0, 0
        while True:
            while left[source] >= 0:
                node = nodes[stop]
                node.threshold, node.feature = threshold[source], feature[source]
                node.missing_left = missing_left[source]
                node.categories = categories[source]
                node.up, node.side = (stop - parent if level else 0), side
                node.level, sources[level] = level, source
                a, b = cover[root + left[source]], cover[root + right[source]]
                node.left_share = a / (a + b) if a + b > 0 else 0.5
                node.right_share = b / (a + b) if a + b > 0 else 0.5
                source = root + left[source]
                parent, side, level, stop = stop, 0, level + 1, stop + 1

            leaf, child = 0.0, -1
            for w in range(value.shape[1]):
                leaf += value[source, w] * weights[t, w]
            while level and side == 1:
                node = nodes[parent]
                node.right = child - parent if child >= 0 else 0
                node.right_value = leaf
                if node.left == 0 and child < 0 and node.left_value == leaf:
                    stop = parent
                else:
                    leaf, child, depth = 0.0, parent, max(depth, level)
                parent, side, level = parent - node.up, node.side, level - 1
            if level == 0:
                break
            nodes[parent].left = 1 if child >= 0 else 0
            nodes[parent].left_value = leaf
            source, side = root + right[sources[level - 1]], 1
        trees[t].stop, trees[t].depth, constants[t] = stop, depth, leaf


@kernel
def cast_roles(
    nodes: Array,
    trees: Array,
    players: Array,
    roles: Array,
    path: Array,
    widths: Array,
    bulks: Array,
) -> None:
    """Fill in each node's role, and for each tree the most players on a path and its
    bulk: the sum over its leaves of two to the power of their players.

    ``path`` is scratch: the node and the player at each level.
    """
    for t in range(len(trees)):
        for i in range(trees[t].start, trees[t].stop):
            node, role = nodes[i], roles[i]
            player = players[node.feature]
            path[node.level, 0], path[node.level, 1] = i, player
            found = -1
            for level in range(node.level):
                found = level if path[level, 1] == player else found
            n_slots = roles[i - node.up].n_slots if node.level else 0
            role.player = player
            if found < 0:
                role.slot, role.n_slots = n_slots, n_slots + 1
                role.previous, role.share = -1, 1.0
            else:
                earlier, side = path[found, 0], nodes[path[found + 1, 0]].side
                split = nodes[earlier]
                share = split.right_share if side else split.left_share
                role.slot, role.n_slots = roles[earlier].slot, n_slots
                role.previous, role.share = (
                    2 * found + side,
                    roles[earlier].share * share,
                )
            widths[t] = max(widths[t], role.n_slots)
            n_leaves = (node.left_value != 0) + (node.right_value != 0)
            bulks[t] += n_leaves << min(role.n_slots, 30)


@kernel
def predict(
    nodes: Array, words: Array, trees: Array, X: Array, at: Array, out: Array
) -> None:
    """Add the trees' leaf values to ``out``. ``at`` is scratch for a run of rows.

    The rows of a run step down together without branching, so their loads overlap.
    """
    for tree in trees:
        for first in range(0, len(X), len(at)):
            count = min(len(at), len(X) - first)
            for r in range(count):
                at[r] = tree.start
            for _ in range(tree.depth - 1):
                moved = 0
                for r in range(count):
                    node = nodes[np.uintp(at[r])]
                    x = X[np.uintp(first + r), np.uintp(node.feature)]
                    step = node.right + goes_left(node, words, x) * (
                        node.left - node.right
                    )
                    at[r] += step
                    moved |= step
                if not moved:
                    break
            for r in range(count):
                node = nodes[np.uintp(at[r])]
                x = X[np.uintp(first + r), np.uintp(node.feature)]
                left = goes_left(node, words, x)
                leaf = left * node.left_value + (1 - left) * node.right_value
                out[np.uintp(first + r), np.uintp(tree.output)] += leaf


@kernel
def expect(
    nodes: Array, trees: Array, absolute: bool, reach: Array, out: Array
) -> None:
    """Add the trees' cover-weighted means to ``out``. ``reach`` is scratch by level."""
    for tree in trees:
        mean = 0.0
        for i in range(tree.start, tree.stop):
            node, parent = nodes[i], nodes[i - nodes[i].up]
            share = parent.right_share if node.side else parent.left_share
            reach[node.level] = reach[node.level - 1] * share if node.level else 1.0
            left, right = (
                node.left_share * node.left_value,
                node.right_share * node.right_value,
            )
            mean += reach[node.level] * (
                abs(left) + abs(right) if absolute else left + right
            )
        out[tree.output] += mean
