"""Which scores are learnt from with their labels, and which are tested. None is both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from coupdate.config.classifiers import Classifiers
from coupdate.errors import Unsupported
from coupdate.scores.dense import fill_matrix
from coupdate.scores.store import Store
from coupdate.scores.systems import members
from coupdate.seeds import generator

GALLERY_SAMPLES = 2
LEAST_SUBJECTS = 6
MAX_TRIALS = 100_000_000

SPLITS = {
    True: (
        "Each subject's first two samples are its gallery. Labels are used only for scores within"
        " the gallery, as at enrolment. Only probes against the gallery are tested, each in one"
        " fold."
    ),
    False: (
        "There are no genuine scores within the gallery. So each fold learns from the labelled"
        " scores among the other folds' subjects, and tests its own subjects' probes against the"
        " whole gallery."
    ),
}


class Labelled(NamedTuple):
    scores: np.ndarray
    """[view, instance]."""
    genuine: np.ndarray


class Grid(NamedTuple):
    scores: np.ndarray
    """[view, row, gallery sample]. NaN in both views where either has no score."""
    subject: np.ndarray
    """Of each row."""


@dataclass(frozen=True)
class Trials:
    views: list[str]
    gallery_subject: np.ndarray
    probes: Grid
    enrolments: Grid | None
    """The gallery against itself, each pair once."""

    @property
    def subjects(self) -> int:
        return int(self.gallery_subject.max()) + 1

    @property
    def split(self) -> str:
        return SPLITS[self.enrolments is not None]

    def genuine(self, probe_rows: np.ndarray | slice) -> np.ndarray:
        return self.probes.subject[probe_rows, None] == self.gallery_subject


@dataclass(frozen=True)
class Fold:
    trials: Trials
    rank: np.ndarray
    """When each subject enrols. Those whose labels this fold may not use come last."""
    initial: int
    enrolled: int
    probe_rows: np.ndarray
    """The probes tested, in the order in which they come."""

    def labelled(self, start: int, stop: int) -> Labelled:
        """The scores that the subjects of ranks from `start` to `stop` bring when they enrol."""
        grid = self.trials.enrolments or self.trials.probes
        down, across = self.rank[grid.subject], self.rank[self.trials.gallery_subject]
        pieces = [
            np.ix_((down >= start) & (down < stop), across < stop),
            np.ix_(down < start, (across >= start) & (across < stop)),
        ]
        scores = np.hstack(
            [grid.scores[:, rows, columns].reshape(2, -1) for rows, columns in pieces]
        )
        genuine = np.concatenate(
            [(down[rows] == across[columns]).ravel() for rows, columns in pieces]
        )
        scored = ~np.isnan(scores[0])
        return Labelled(scores[:, scored], genuine[scored])


def make_folds(trials: Trials, settings: Classifiers, seed: int) -> Iterator[Fold]:
    shuffled = generator(seed, "folds").permutation(trials.subjects)
    for index, tested in enumerate(np.array_split(shuffled, min(settings.folds, trials.subjects))):
        rng = generator(seed, "fold", index)
        barred = np.isin(np.arange(trials.subjects), tested) & (trials.enrolments is None)
        rank = np.argsort(np.argsort(rng.random(trials.subjects) + barred))
        enrolled = int((~barred).sum())
        initial = min(enrolled, max(3, ceil(settings.initial_share * enrolled)))
        if len(rows := np.flatnonzero(np.isin(trials.probes.subject, tested))):
            yield Fold(trials, rank, initial, enrolled, rng.permutation(rows))


def load_trials(stores: Sequence[Store], chimeric: bool, seed: int) -> Trials:
    def usable(role: str) -> list[np.ndarray]:
        ok = [store.samples["status"].to_numpy() == "ok" for store in stores]
        everyone = members(stores, chimeric, seed, (role, "both"))
        return [m.rows[:, ok[0][m.rows[0]] & ok[1][m.rows[1]]] for m in everyone]

    subjects = [(r, p) for r, p in zip(usable("reference"), usable("probe"), strict=True) if r.size]
    complete = all(store.about.complete for store in stores)
    enrols = complete and sum(r.shape[1] > GALLERY_SAMPLES for r, _ in subjects) >= LEAST_SUBJECTS
    galleries = [r[:, : 1 if complete and not enrols else GALLERY_SAMPLES] for r, _ in subjects]
    probes = [p[:, ~np.isin(p[0], g[0])] for (_, p), g in zip(subjects, galleries, strict=True)]
    if sum(p.size > 0 for p in probes) < LEAST_SUBJECTS:
        raise Unsupported(
            f"Classifier update needs {LEAST_SUBJECTS} subjects with a gallery sample and a probe"
            " in both views."
        )
    gallery = np.hstack(galleries)
    rows = np.hstack(probes + galleries * enrols)
    if gallery.shape[1] * rows.shape[1] > MAX_TRIALS:
        raise Unsupported(
            f"Classifier update takes at most {MAX_TRIALS:,} scores a view. Set"
            " samples_per_subject."
        )

    scores = np.full((2, rows.shape[1], gallery.shape[1]), np.nan, np.float32)
    for view, store in enumerate(stores):
        fill_matrix(store, gallery[view], rows[view], scores[view].T)
    scores[:, np.isnan(scores[0]) | np.isnan(scores[1])] = np.nan
    gallery_subject, probe_subject = (
        np.repeat(np.arange(len(each)), [own.shape[1] for own in each])
        for each in (galleries, probes)
    )
    tested, within = np.split(scores, [len(probe_subject)], axis=1)
    if enrols:
        within[:, ~np.tri(len(gallery_subject), k=-1, dtype=bool)] = np.nan
    enrolments = Grid(within, gallery_subject) if enrols else None
    return Trials(
        [store.name for store in stores], gallery_subject, Grid(tested, probe_subject), enrolments
    )
