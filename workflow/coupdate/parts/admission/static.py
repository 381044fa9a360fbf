from typing import Any

from coupdate.parts.base import Admission


class Static(Admission):
    """Learns nothing."""

    complexity = 0

    def admit(self, view: int, scores: Any, thresholds: Any) -> bool:
        return False
