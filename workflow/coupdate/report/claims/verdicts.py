"""What a claim is, and how it is judged."""

from collections.abc import Callable
from typing import NamedTuple

from coupdate.report.results import Results

HELD, NOT_HELD, NOT_TESTABLE = "held", "not held", "not testable here"


class Finding(NamedTuple):
    held: bool | None
    """None when the study cannot tell."""
    evidence: str

    @property
    def verdict(self) -> str:
        return NOT_TESTABLE if self.held is None else HELD if self.held else NOT_HELD


class Claim(NamedTuple):
    text: str
    test: Callable[[Results, str], Finding]
    """Takes the results and a system's name."""


def lacks(what: str) -> Finding:
    return Finding(None, f"needs {what}")
