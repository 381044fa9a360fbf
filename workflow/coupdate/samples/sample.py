"""A sample's identity, and the order of samples in time."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby, islice
from typing import Any, NamedTuple

from coupdate.errors import InputError
from coupdate.samples.times import YEAR_LAST, session_in_order


class Sample(NamedTuple):
    sample: str
    """Unique in its view: a relative path, or the id in the user's table."""
    subject: str
    session: str = ""
    capture: str = ""
    """Tells apart a session's samples; equal in two views for samples captured together."""
    date: str = ""
    eyes: tuple[float, ...] | None = None
    quality: float | None = None
    group: str = ""
    """Such as a device or a site, for which the verdict is broken down."""


def is_numbered(sample: Any) -> bool:
    """Whether its id is only its row's number, which says nothing of the capture."""
    home = "/".join(filter(None, [sample.subject, sample.session]))
    return (
        not sample.capture
        and sample.sample.removeprefix(f"{home}/").isdigit()
        and "/" in sample.sample
    )


def clean_id(text: str) -> str:
    """One spelling for accents: macOS file names decompose them and typed text does not."""
    return unicodedata.normalize("NFC", text.strip())


def natural(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts 's2' before 's10'."""
    pieces = re.split(r"([0-9]+)", text)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], text


def time_order(sample: Sample) -> tuple:
    """A sort key: subject, date, session, capture, id. An ambiguous session raises InputError."""
    if not sample.date and YEAR_LAST.search(sample.session):
        raise InputError(
            f"the session '{sample.session}' could have its day or its month first, so sessions"
            " cannot be put in order. Name them year first, as 2024-01-31, or give dates."
        )
    return (
        natural(sample.subject),
        sample.date,
        natural(session_in_order(sample.session)),
        natural(sample.capture),
        natural(sample.sample),
    )


def in_order(samples: Iterable[Sample], per_subject: int | None = None) -> list[Sample]:
    """By subject, then by time, keeping each subject's first `per_subject`."""
    subjects = groupby(sorted(samples, key=time_order), key=lambda sample: sample.subject)
    return [sample for _, own in subjects for sample in islice(own, per_subject)]
