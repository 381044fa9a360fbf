import numpy as np

from coupdate.parts.base import Admission


class SelfUpdate(Admission):
    """Learns a sample that its own view is sure of."""

    complexity = 1

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        return scores[view] > thresholds[view]
