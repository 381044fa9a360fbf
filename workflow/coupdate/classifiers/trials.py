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
MAX_SCORES = 200_000_000


class Labelled(NamedTuple):
    scores: np.ndarray
    """[view, instance]."""
    genuine: np.ndarray


class Grid(NamedTuple):
    scores: np.ndarray
    """float32 [view, row, gallery sample]. NaN in all views where one has no score."""
    subject: np.ndarray
    """Of each row."""


@dataclass(frozen=True)
class Trials:
    views: list[str]
    gallery_subject: np.ndarray
    probes: Grid
    """What is tested."""
    for_classifiers: Grid
    for_fusion: Grid
    """What each may learn from with labels: the probes, or the gallery against itself."""

    @property
    def subjects(self) -> int:
        return int(self.gallery_subject.max()) + 1

    def genuine(self, probe_rows: np.ndarray | slice) -> np.ndarray:
        """bool [row, gallery sample]."""
        return self.probes.subject[probe_rows, None] == self.gallery_subject


@dataclass(frozen=True)
class Fold:
    trials: Trials
    rank: np.ndarray
    """When each subject enrols. Those who are tested come last, and their labels are never used."""
    initial: int
    enrolled: int
    probe_rows: np.ndarray
    """The probes tested, in the order in which they come."""
    other_rows: np.ndarray
    """The other subjects' probes, likewise."""

    def labelled(self, start: int, stop: int) -> Labelled:
        """The scores that the subjects of ranks from `start` to `stop` bring when they enrol."""
        grid = self.trials.for_classifiers
        down, across = self.rank[grid.subject], self.rank[self.trials.gallery_subject]
        pieces = [
            np.ix_((down >= start) & (down < stop), across < stop),
            np.ix_(down < start, (across >= start) & (across < stop)),
        ]
        views = len(grid.scores)
        scores = np.hstack([grid.scores[:, r, c].reshape(views, -1) for r, c in pieces])
        genuine = np.concatenate(
            [(down[rows] == across[columns]).ravel() for rows, columns in pieces]
        )
        scored = ~np.isnan(scores[0])
        return Labelled(scores[:, scored], genuine[scored])


def make_folds(trials: Trials, settings: Classifiers, seed: int) -> Iterator[Fold]:
    """Each fold tests its own subjects' probes against the whole gallery."""
    shuffled = generator(seed, "folds").permutation(trials.subjects)
    for index, tested in enumerate(np.array_split(shuffled, min(settings.folds, trials.subjects))):
        rng = generator(seed, "fold", index)
        is_tested = np.isin(np.arange(trials.subjects), tested)
        rank = np.argsort(np.argsort(rng.random(trials.subjects) + is_tested))
        enrolled = trials.subjects - len(tested)
        initial = min(enrolled, max(3, ceil(settings.initial_share * enrolled)))
        rows = rng.permutation(len(trials.probes.subject))
        if (own := is_tested[trials.probes.subject[rows]]).any():
            yield Fold(trials, rank, initial, enrolled, rows[own], rows[~own])


def load_trials(
    stores: Sequence[Store], chimeric: bool, seed: int, fusion_labels: str = "probes"
) -> Trials:
    """Each subject's first samples are its gallery, and the rest are probes."""

    def usable(role: str) -> list[np.ndarray]:
        ok = [store.samples["status"].to_numpy() == "ok" for store in stores]
        return [
            member.rows[
                :, np.all([view[own] for view, own in zip(ok, member.rows, strict=True)], 0)
            ]
            for member in members(stores, chimeric, seed, (role, "both"))
        ]

    subjects = [(r, p) for r, p in zip(usable("reference"), usable("probe"), strict=True) if r.size]
    complete = all(store.about.complete for store in stores)
    enrols = complete and sum(r.shape[1] > GALLERY_SAMPLES for r, _ in subjects) >= LEAST_SUBJECTS
    galleries = [r[:, : 1 if complete and not enrols else GALLERY_SAMPLES] for r, _ in subjects]
    probes = [p[:, ~np.isin(p[0], g[0])] for (_, p), g in zip(subjects, galleries, strict=True)]
    if sum(p.size > 0 for p in probes) < LEAST_SUBJECTS:
        raise Unsupported(
            f"Classifier update needs {LEAST_SUBJECTS} subjects with a gallery sample and a probe"
            " in every view."
        )
    gallery = np.hstack(galleries)
    rows = np.hstack(probes + galleries if enrols else probes)
    if len(stores) * gallery.shape[1] * rows.shape[1] > MAX_SCORES:
        raise Unsupported(
            f"Classifier update takes at most {MAX_SCORES:,} scores over all views. Set"
            " samples_per_subject."
        )

    scores = np.full((len(stores), rows.shape[1], gallery.shape[1]), np.nan, np.float32)
    for view, store in enumerate(stores):
        fill_matrix(store, gallery[view], rows[view], scores[view].T)
    scores[:, np.isnan(scores).any(axis=0)] = np.nan
    gallery_subject, probe_subject = (
        np.repeat(np.arange(len(each)), [own.shape[1] for own in each])
        for each in (galleries, probes)
    )
    against_gallery, within_gallery = np.split(scores, [len(probe_subject)], axis=1)
    tested = Grid(against_gallery, probe_subject)
    enrolment = Grid(within_gallery, gallery_subject) if enrols else tested
    for_fusion = tested if fusion_labels == "probes" else enrolment
    return Trials([store.name for store in stores], gallery_subject, tested, enrolment, for_fusion)
