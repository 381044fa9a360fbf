"""A normalisation, fitted to some subjects, and the score sources that it gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coupdate.decision.data import BLOCK_ROWS, Data, starts_of
from coupdate.matchers.bulk import score_many
from coupdate.runtime.view import View
from coupdate.update.cohort import enrol_cohort, find_neighbours, score_cohort
from coupdate.update.recipe import Levels, Recipe, assemble
from coupdate.update.records import NEIGHBOUR, NOBODY, Source
from coupdate.update.step import Sources

MOST_FITTED = 30_000
"""Captures, from which a normalisation learns."""
MOST_REMEMBERED = 100_000
"""Captures, whose scores against the cohort are kept from fold to fold."""


def scoring_of(recipe: Recipe) -> Recipe:
    """Only as much of a recipe as decides how an account scores before it has learnt anything."""
    gallery = recipe.part("gallery")
    read = gallery.settings if gallery.keeps_templates else {}
    changed = tuple(setting for setting in recipe.changed if setting[0] in read)
    return Recipe(gallery=recipe.gallery, normalisation=recipe.normalisation, changed=changed)


@dataclass(eq=False)
class Space:
    data: Data
    normalisation: str
    known: np.ndarray
    """The subjects that it learns from."""
    cohort: np.ndarray
    """The subjects that may be in its cohort."""

    def __post_init__(self) -> None:
        self.part = Recipe(normalisation=self.normalisation).part("normalisation")()
        people = np.array(list(self.data.cohort))
        self.people = np.where(np.isin(people, self.cohort), people, NOBODY)
        self._last: tuple[bytes, list[np.ndarray]] = b"", []

    @cached_property
    def fitted(self) -> list[dict[str, np.ndarray]]:
        data = self.data
        if not self.part.needs_vectors:
            return [{} for _ in data.views]
        few = self.known[np.cumsum(data.counts[self.known]) - data.counts[self.known] < MOST_FITTED]
        captures = (found := data.captures(np.sort(few)))[data.usable[found]]
        return [
            self.part.fit(view.source.vectors[captures], data.subject_of[captures])
            for view in data.views
        ]

    def sources(self, recipe: Recipe, captures: np.ndarray) -> Sources:
        """For these captures alone."""
        found = [self._source(index, recipe, captures) for index in range(len(self.data.views))]
        return found[0], found[-1]

    def _source(self, index: int, recipe: Recipe, captures: np.ndarray) -> Source:
        data, view = self.data, self.data.views[index]
        source = view.source._replace(metric=view.view.metric(self.part))
        if self.part.needs_vectors:
            rows = np.full(len(data.subject_of), NOBODY, np.int32)
            rows[captures] = np.arange(len(captures))
            source = source._replace(rows=rows, vectors=self._transformed(captures)[index])
        if not self.part.nearest:
            return source
        if self.part.needs_vectors or len(data.subject_of) > MOST_REMEMBERED:
            scores = self._against_cohort(index, recipe, captures, source)
        else:  # the same in every fold, but for who counts
            key = "cohort", index, replace(recipe, normalisation="none")
            shape = len(data.subject_of), len(self.people)
            done, known = data.remembered.setdefault(
                key, (np.zeros(shape[0], bool), np.empty(shape, np.float32))
            )
            new = captures[~done[captures]]
            known[new], done[new] = self._against_cohort(index, recipe, new, source), True
            scores = known[captures]
        # One more than it reads, since the claimed account's subject is left out.
        nearest = np.empty((len(captures), self.part.nearest + 1), NEIGHBOUR)
        find_neighbours(scores, self.people, data.subject_of[captures], nearest)
        cohort = np.empty((source.rows.max() + 1, nearest.shape[1]), NEIGHBOUR)
        cohort[source.rows[captures]] = nearest
        return source._replace(cohort=cohort)

    def _transformed(self, captures: np.ndarray) -> list[np.ndarray]:
        if self._last[0] != captures.tobytes():
            views = range(len(self.data.views))
            self._last = captures.tobytes(), [self._transform(view, captures) for view in views]
        return self._last[1]

    def _transform(self, index: int, captures: np.ndarray) -> np.ndarray:
        vectors = self.data.views[index].source.vectors
        found = np.empty((len(captures), vectors.shape[1]), np.float32)
        for first in range(0, len(captures), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            found[block] = self.part.transform(vectors[captures[block]], self.fitted[index])
        return found

    def _against_cohort(
        self, index: int, recipe: Recipe, captures: np.ndarray, source: Source
    ) -> np.ndarray:
        """[capture, person]."""
        view, members = self.data.views[index], list(self.data.cohort.values())
        parts = assemble(recipe, Levels(0, [1]), 1, as_one_system=True, learns_rejects=False)
        references, starts = np.concatenate(members), starts_of(members)
        vectors = np.empty((len(references), 0), np.float32)
        if view.view.size and len(captures):
            vectors = self._transform(index, references)
        models = enrol_cohort(parts, vectors, starts, source.metric)
        found = np.empty((len(captures), len(members)), np.float32)
        for first in range(0, len(captures), BLOCK_ROWS):
            block = captures[first : first + BLOCK_ROWS]
            probes = scores = np.empty((len(block), 0), np.float32)
            if not view.view.size:
                scores = view.against(block, references)
            else:
                probes = source.vectors[source.rows[block]]
                if recipe.part("gallery").keeps_templates:
                    scores = score_many(probes, vectors, source.metric)
            given = scores, starts, models, probes, source.metric
            found[first : first + BLOCK_ROWS] = score_cohort(parts, *given)
        return found

    def for_policy(self) -> tuple[list[View], list[str], list[int]]:
        """The views, the cohort's subjects and where each one's samples start."""
        people = [person for person in self.people if person != NOBODY] if self.part.nearest else []
        members = [self.data.cohort[person] for person in people]
        captures, views = np.concatenate([np.empty(0, int), *members]), []
        for index, each in enumerate(self.data.views):
            view = replace(each.view, fitted=self.fitted[index])
            if view.size:
                view.cohort = self._transform(index, captures)
            elif view.matcher["name"]:
                view.cohort = each.features(captures)
            else:
                view.cohort_samples = list(each.features(captures))
            views.append(view)
        return views, [self.data.names[person] for person in people], starts_of(members).tolist()
