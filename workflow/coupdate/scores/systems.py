"""Which subjects and samples of a system's views go together."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from coupdate.files import digest


class Sampled(Protocol):
    """A store, or anything else with a table of samples."""

    samples: Any

    @property
    def subjects(self) -> list[str]: ...


class Member(NamedTuple):
    """One subject of a system."""

    name: str
    subjects: tuple[str, ...]
    """Its id in each view."""
    rows: np.ndarray
    """[view, capture]: rows of the views' samples tables, in time order."""


def pair_subjects(
    views: Sequence[Sequence[str]], chimeric: bool, seed: int
) -> list[tuple[str, ...]]:
    """By id; or, for a chimeric system, at random and never with the same id."""
    if len(views) == 1 or not chimeric:
        shared = set.intersection(*map(set, views))
        return [(subject,) * len(views) for subject in views[0] if subject in shared]
    first, second = (
        sorted(subjects, key=lambda subject: digest(seed, position, subject))
        for position, subjects in enumerate(views)
    )
    for turn in range(len(second)):
        partner = dict(zip(first, second[turn:] + second[:turn], strict=False))
        if all(one != other for one, other in partner.items()):
            break
    return [(subject, partner[subject]) for subject in views[0] if subject in partner]


def members(
    stores: Sequence[Sampled], chimeric: bool, seed: int, roles: Sequence[str] = ("both",)
) -> list[Member]:
    """The system's subjects, each with the captures of these roles that every view has."""
    views = [_captures(store, roles) for store in stores]
    found = []
    for subjects in pair_subjects([store.subjects for store in stores], chimeric, seed):
        own = [view.get(subject, []) for view, subject in zip(views, subjects, strict=True)]
        name = "+".join(dict.fromkeys(subjects))
        found.append(Member(name, subjects, _aligned(own, chimeric)))
    return found


Capture = tuple[tuple[str, str], int]


def _captures(store: Sampled, roles: Sequence[str]) -> dict[str, list[Capture]]:
    table = store.samples
    table = table[(table["status"] != "duplicate") & table["role"].isin(roles)]
    captures: dict[str, list[Capture]] = {}
    for row, subject, session, capture in table[["subject", "session", "capture"]].itertuples():
        captures.setdefault(subject, []).append(((session, capture), row))
    return captures


def _aligned(own: list[list[Capture]], chimeric: bool) -> np.ndarray:
    """By session and sample name where the views have those in common, else by order."""
    by_label = [dict(captures) for captures in own]
    shared = [label for label in by_label[0] if all(label in view for view in by_label)]
    distinct = all(len(view) == len(captures) for view, captures in zip(by_label, own, strict=True))
    if shared and distinct and not chimeric:
        return np.array([[view[label] for label in shared] for view in by_label], int)
    count = min(map(len, own))
    return np.array([[row for _, row in captures[:count]] for captures in own], int)
