"""A system's subjects and scores, as the verdict needs them.

It needs each subject's own scores, and everyone's against a panel of impostors' samples. So its
cost grows with the number of subjects, not with its square.
"""

from collections.abc import Callable, Hashable, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coupdate.files import digest
from coupdate.matchers.bulk import score_many
from coupdate.runtime.view import View
from coupdate.update.records import BY_TABLE, NO_SCORE, Source

COHORT_PEOPLE, COHORT_SAMPLES, COHORT_SAMPLES_EACH = 125, 1500, 30
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class ViewData:
    view: View
    """As a policy would have it, before any normalisation is fitted."""
    source: Source
    sign: int = 1
    """The matcher's own value is the score times this: -1 for a distance."""
    features: Callable[[np.ndarray], Sequence[Any]] = lambda captures: ()
    """Of some captures, for a view that is not of vectors. For imported scores, their ids."""

    def against(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        """float32 [probe, reference], for references in the panel."""
        source = self.source
        if source.metric == BY_TABLE:
            return source.panel[-1][np.ix_(probes, source.captures["column"][references])]
        scores = score_many(source.vectors[probes], source.vectors[references], source.metric)
        usable = source.captures["usable"]
        scores[~usable[probes]] = scores[:, ~usable[references]] = NO_SCORE
        return scores


@dataclass(frozen=True, eq=False)
class Data:
    """A capture is one sample in each view. Each subject's captures are together, in time order."""

    views: list[ViewData]
    names: list[str]
    starts: np.ndarray
    """Of each subject's captures, and the end of the last."""
    panel: np.ndarray
    """The captures that impostors and the cohort may use, in order."""
    groups: np.ndarray | None = None
    """Each capture's group, such as its device."""
    remembered: dict[Hashable, Any] = field(default_factory=dict)
    """Work that every fold would repeat."""

    @cached_property
    def counts(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def subject_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.names), dtype=np.int32), self.counts)

    @cached_property
    def usable(self) -> np.ndarray:
        return np.logical_and.reduce([view.source.captures["usable"] for view in self.views])

    @cached_property
    def panel_starts(self) -> np.ndarray:
        return np.searchsorted(self.panel, self.starts)

    @cached_property
    def impostors(self) -> np.ndarray:
        """The subjects with captures in the panel, in an order that has nothing to do with them."""
        people = np.flatnonzero(np.diff(self.panel_starts))
        return people[np.argsort([digest(self.names[person]) for person in people])]

    def captures(self, subjects: np.ndarray) -> np.ndarray:
        return ranges(self.starts[subjects], self.counts[subjects])

    def panel_captures(
        self, subjects: np.ndarray, most: int | None = None, usable: bool = True
    ) -> list[np.ndarray]:
        """For each subject; spread evenly, if there are too many."""
        each = (self.panel[self.panel_starts[s] : self.panel_starts[s + 1]] for s in subjects)
        return [evenly(own[self.usable[own]] if usable else own, most) for own in each]

    @cached_property
    def cohort(self) -> dict[int, np.ndarray]:
        """The people from whom a cohort is taken, and their captures."""
        people = self.impostors[:COHORT_PEOPLE]
        most = min(COHORT_SAMPLES_EACH, COHORT_SAMPLES // len(people))
        found = zip(people.tolist(), self.panel_captures(people, most), strict=True)
        return {person: captures for person, captures in found if len(captures)}


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Runs of consecutive numbers, joined."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def starts_of(pieces: Sequence[Sized]) -> np.ndarray:
    """Where each piece starts once they are joined, and where the last ends."""
    return np.cumsum([0, *map(len, pieces)])


def evenly(items: np.ndarray, most: int | None) -> np.ndarray:
    """At most `most` of the items, at equal steps from the first; all of them for None."""
    if most is None or len(items) <= most:
        return items
    return items[np.arange(most) * (len(items) - 1) // max(most - 1, 1)]
