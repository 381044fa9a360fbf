import numpy as np

from coupdate.parts.base import Admission


class Supervised(Admission):
    """Learns every genuine sample and no other. It is a yardstick, and cannot be deployed."""

    is_supervised = True

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        return self.attempt.trusted
