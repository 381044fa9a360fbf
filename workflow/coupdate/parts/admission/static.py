import numpy as np

from coupdate.parts.base import Admission


class Static(Admission):
    """Learns nothing."""

    complexity = 0

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        return False
