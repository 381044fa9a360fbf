from typing import Any

from coupdate.parts.base import Admission


class Supervised(Admission):
    """Learns every genuine sample and no other. It is a yardstick, and cannot be deployed."""

    is_supervised = True

    def admit(self, view: int, scores: Any, thresholds: Any) -> bool:
        return self.attempt.trusted
