import numpy as np

from coupdate.parts.base import Admission


class CoUpdate(Admission):
    """Learns one view's sample when the other view, the master, is sure. They take turns."""

    complexity = 2
    least_views = 2

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        master = self.attempt.master
        return view != master and scores[master] > thresholds[master]
