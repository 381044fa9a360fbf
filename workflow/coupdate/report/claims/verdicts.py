"""What a claim is, and how it is judged."""

from collections.abc import Callable
from typing import NamedTuple

from coupdate.report.results import Results

HELD, NOT_HELD, INCONCLUSIVE, NOT_TESTABLE = "held", "not held", "inconclusive", "not testable here"
NO_ROOM = 0.005
"""An error rate below this leaves no room to show a gain."""


class Finding(NamedTuple):
    verdict: str
    evidence: str


class Claim(NamedTuple):
    text: str
    test: Callable[[Results, str], Finding]
    """Takes the results and a system's name."""


def lacks(what: str) -> Finding:
    """For a study that does not have what the test needs."""
    return Finding(NOT_TESTABLE, f"needs {what}")


def outright(held: bool, evidence: str) -> Finding:
    """For a claim that a figure of this study is on one side of a line."""
    return Finding(HELD if held else NOT_HELD, evidence)


def above_zero(low: float, high: float, evidence: str, has_room: bool = True) -> Finding:
    """For a claim that a quantity is above zero, given its 95% interval."""
    if low > 0:
        return Finding(HELD, evidence)
    if high < 0:
        return Finding(NOT_HELD, evidence)
    return Finding(INCONCLUSIVE, f"{'cannot tell' if has_room else 'no room to gain'}: {evidence}")
