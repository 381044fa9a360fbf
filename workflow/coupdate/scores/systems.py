"""Which subjects and samples of a system's views go together."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from coupdate.files import digest
from coupdate.samples.sample import is_numbered

if TYPE_CHECKING:
    import pandas as pd

Capture = Any
"""A row of a samples table, as `itertuples` gives it."""

BY_ORDER = "their order"
LABELS: dict[str, Callable[[Capture], Hashable]] = {
    "session and sample name": lambda each: each.capture and (each.session, each.capture),
    "file name": lambda each: (
        not (each.capture or is_numbered(each)) and (each.session, PurePosixPath(each.sample).stem)
    ),
    "date": lambda each: each.date,
}


class Sampled(Protocol):
    """A store, or anything else with a table of samples."""

    @property
    def samples(self) -> "pd.DataFrame": ...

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
    first, *others = (
        sorted(subjects, key=lambda subject: digest(seed, position, subject))
        for position, subjects in enumerate(views)
    )
    groups: dict[str, tuple[str, ...]] = {subject: (subject,) for subject in first}
    for other in others:
        for turn in range(len(other)):
            partner = dict(zip(groups, other[turn:] + other[:turn], strict=False))
            if all(partner[subject] not in groups[subject] for subject in partner):
                break
        groups = {subject: (*groups[subject], partner[subject]) for subject in partner}
    return [groups[subject] for subject in views[0] if subject in groups]


def members(
    stores: Sequence[Sampled], chimeric: bool, seed: int, roles: Sequence[str] = ("both",)
) -> list[Member]:
    """The system's subjects, each with the captures of these roles that every view has."""
    return pair_up(stores, chimeric, seed, roles)[1]


def pair_up(
    stores: Sequence[Sampled], chimeric: bool, seed: int, roles: Sequence[str] = ("both",)
) -> tuple[str, list[Member]]:
    """What pairs the views' samples, and the members.

    It is whichever label pairs the most, for the whole system. If none pairs half of them, the
    common ones are chance, and each subject's samples go together in order.
    """
    subjects = pair_subjects([store.subjects for store in stores], chimeric, seed)
    views = [_captures(store, roles) for store in stores]
    own = [
        [view.get(name, []) for view, name in zip(views, each, strict=True)] for each in subjects
    ]
    how, rows = BY_ORDER, [_in_order(captures) for captures in own]
    least = sum(each.shape[1] for each in rows) / 2
    for name, label in LABELS.items() if len(stores) > 1 and not chimeric else []:
        labelled = [_by_label(captures, label) for captures in own]
        if (paired := sum(each.shape[1] for each in labelled)) > least:
            how, rows, least = name, labelled, paired
    names = ["+".join(dict.fromkeys(each)) for each in subjects]
    return how, list(map(Member, names, subjects, rows))


def _captures(store: Sampled, roles: Sequence[str]) -> dict[str, list[Capture]]:
    table = store.samples
    table = table[(table["status"] != "duplicate") & table["role"].isin(roles)]
    captures: dict[str, list[Capture]] = {}
    for capture in table[["sample", "subject", "session", "capture", "date"]].itertuples():
        captures.setdefault(capture.subject, []).append(capture)
    return captures


def _in_order(own: list[list[Capture]]) -> np.ndarray:
    count = min(map(len, own))
    return np.array([[capture.Index for capture in captures[:count]] for captures in own], int)


def _by_label(own: list[list[Capture]], label: Callable[[Capture], Hashable]) -> np.ndarray:
    """Captures that share a label within a view, as those of one session may, pair up in order."""
    views: list[dict[Hashable, int]] = []
    for captures in own:
        seen: Counter[Hashable] = Counter()
        views.append({})
        for capture in captures:
            if key := label(capture):
                seen[key] += 1
                views[-1][key, seen[key]] = capture.Index
    shared = [key for key in views[0] if all(key in view for view in views)]
    return np.array([[view[key] for key in shared] for view in views], int)
