"""A system's subjects and all the scores among their captures, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from coupdate.errors import Unsupported
from coupdate.files import digest
from coupdate.scores.dense import fill_matrix
from coupdate.scores.store import Store, quality_and_time
from coupdate.scores.systems import Member, members
from coupdate.update.records import Source, captures_of

MAX_SCORES = 450_000_000
"""1.8 GB. A larger system is simulated on a random share of its subjects."""
PANEL_SIZE = 2000


@dataclass(frozen=True)
class Population:
    """A capture is one sample in each view. Each subject's captures are together, in time order."""

    views: list[str]
    members: list[Member]
    scores: np.ndarray
    """float32 [view, reference, probe]. A failure, or a sample against itself, is -inf."""
    usable: np.ndarray
    """bool [view, capture]: not a failure to acquire."""
    samples: list[pd.DataFrame]
    """For each view, a row for each capture, indexed as in the view's store."""

    @cached_property
    def spans(self) -> list[slice]:
        ends = np.cumsum([0] + [member.rows.shape[1] for member in self.members]).tolist()
        return [slice(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def subject_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.members)), [s.stop - s.start for s in self.spans])

    @cached_property
    def panel(self) -> np.ndarray:
        """The captures on which FAR is measured: all, or an even spread of each subject's."""
        if len(self.subject_of) <= PANEL_SIZE:
            return np.arange(len(self.subject_of))
        each = max(1, PANEL_SIZE // len(self.members))
        return np.unique([np.linspace(s.start, s.stop - 1, each, dtype=int) for s in self.spans])

    @cached_property
    def against_panel(self) -> np.ndarray:
        """[view, reference, panel capture]."""
        return self.scores.take(self.panel, axis=2)

    @cached_property
    def spread(self) -> np.ndarray:
        """Each view's standard deviation of impostor scores: the unit in which views are added."""
        rows = self.panel[:: 1 + len(self.panel) // 500]
        others = self.subject_of[rows, None] != self.subject_of[self.panel]
        impostor = [view[rows][others] for view in self.against_panel]
        return np.array([s[np.isfinite(s)].std(dtype=float) or 1 for s in impostor], np.float32)

    @cached_property
    def sources(self) -> tuple[Source, Source]:
        views = [
            Source(captures_of(usable, *quality_and_time(table)), scores[None])
            for scores, usable, table in zip(self.scores, self.usable, self.samples, strict=True)
        ]
        return views[0], views[-1]

    def own_scores(self, subject: int) -> np.ndarray:
        return self.scores[:, self.spans[subject], self.spans[subject]]


def choose_members(
    stores: Sequence[Store], chimeric: bool, seed: int, templates: int, max_subjects: int
) -> tuple[list[Member], dict[str, str]]:
    """The subjects to simulate, and why each other one is left out."""
    everyone = members(stores, chimeric, seed)
    paired = [{member.subjects[view] for member in everyone} for view in range(len(stores))]
    left_out = {
        subject: f"only in the view {store.name}"
        for store, partners in zip(stores, paired, strict=True)
        for subject in store.subjects
        if subject not in partners
    }
    captures, taken = 0, 0
    for member in sorted(everyone, key=lambda member: digest(seed, member.name)):
        count = member.rows.shape[1]
        if count <= templates or _usable(stores, member.rows).all(axis=0).sum() < templates:
            left_out[member.name] = f"too few usable samples to enrol {templates} and test one"
        elif taken == max_subjects or len(stores) * (captures + count) ** 2 > MAX_SCORES:
            left_out[member.name] = "not in the random share of subjects that is simulated"
        else:
            captures, taken = captures + count, taken + 1
    return [member for member in everyone if member.name not in left_out], left_out


def load_population(stores: Sequence[Store], chosen: list[Member]) -> Population:
    """All scores among the chosen subjects, in memory. Raises Unsupported for fewer than two."""
    if len(chosen) < 2:
        raise Unsupported(
            "Fewer than two subjects have samples enough to enrol and test, and few enough to "
            "fit in memory (see samples_per_subject)."
        )
    rows = np.hstack([member.rows for member in chosen])
    scores = np.full((len(stores), rows.shape[1], rows.shape[1]), -np.inf, np.float32)
    for store, own, matrix in zip(stores, rows, scores, strict=True):
        fill_matrix(store, own, own, matrix)
    samples = [store.samples.iloc[own] for store, own in zip(stores, rows, strict=True)]
    names = [store.name for store in stores]
    return Population(names, chosen, scores, _usable(stores, rows), samples)


def _usable(stores: Sequence[Store], rows: np.ndarray) -> np.ndarray:
    statuses = (store.samples["status"].array for store in stores)
    return np.array([status[own] == "ok" for status, own in zip(statuses, rows, strict=True)])
