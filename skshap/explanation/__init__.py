"""The results that explainers return."""

from skshap.explanation._explanation import Explanation
from skshap.explanation._interactions import Interactions
from skshap.explanation._report import Report

__all__ = ["Explanation", "Interactions", "Report"]
