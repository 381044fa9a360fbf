import numpy as np

from coupdate.parts.base import Admission


class FusedUpdate(Admission):
    """Learns both samples when the two views together are sure."""

    complexity = 1
    least_views = 2
    sums_views = True

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        return self.attempt.update_margin > 0
