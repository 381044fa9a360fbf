import numpy as np

from coupdate.parts.base import Admission


class ConfirmedUpdate(Admission):
    """Learns what the system is sure of, and a near miss once a second factor has passed.

    A template from a near miss expires after `expiry` accepted attempts that it did not match best.
    """

    complexity = 3
    sums_views = True
    needs_second_factor = True
    settings = {"expiry": (30, 10)}

    def admit(self, view: int, scores: np.ndarray, thresholds: np.ndarray) -> bool:
        attempt = self.attempt
        return attempt.update_margin > 0 or (attempt.near_miss and attempt.trusted)
