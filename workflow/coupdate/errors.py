"""What can go wrong that is not a bug."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_SHOWN = 25


class InputError(ValueError):
    """A fault in the user's config or data. The message gives the place and the remedy."""


class FailureToAcquire(Exception):
    """One sample yields no features. It is counted, and the study goes on."""


class Unsupported(Exception):
    """The data cannot support an analysis. The report gives this message in its place."""


def changed_meanwhile(path: str) -> InputError:
    """The error to raise when a file is no longer as it was when the run was planned."""
    return InputError(f"{path} changed while the workflow ran. Run the same command again.")


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, or all of them when none is near."""
    choices = sorted(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    shown = choices[:MOST_CHOICES_SHOWN]
    if len(choices) > MOST_CHOICES_SHOWN:
        shown.append("..")
    return f"Choose from: {', '.join(shown)}."
