import numpy as np

from coupdate.parts.base import Retention


class Oldest(Retention):
    """The template that has been held longest leaves."""

    complexity = 0
    reads_scores = False

    def evict(self, scores: np.ndarray, uses: np.ndarray, first: int) -> int:
        return first
