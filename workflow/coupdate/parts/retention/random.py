import numpy as np

from coupdate.parts.base import Retention


class Random(Retention):
    """Any template may leave, the newcomer too."""

    complexity = 2
    reads_scores = False

    def evict(self, scores: np.ndarray, uses: np.ndarray, first: int) -> int:
        return first + int(np.float64(self.attempt.draw) * (len(uses) - first))
