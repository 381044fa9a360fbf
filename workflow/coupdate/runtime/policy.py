"""A policy that a service runs. Each attempt goes through the step that the verdict played."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from coupdate.compiled import calling_parts, internal
from coupdate.errors import InputError
from coupdate.files import digest, digest_bytes
from coupdate.runtime import policy_file
from coupdate.runtime.account import Account, Kept, Outcome
from coupdate.runtime.view import View
from coupdate.update.cohort import enrol_cohort, find_neighbours, score_cohort
from coupdate.update.recipe import Levels, Recipe, assemble, empty_holdings
from coupdate.update.records import (
    CAPTURE,
    MEMBER,
    NEIGHBOUR,
    NO_SCORE,
    NOBODY,
    SIZE,
    Holdings,
    PartsArray,
    Scratch,
    Source,
)
from coupdate.update.step import begin_deployed, step

NO_TABLE, NO_COHORT = np.empty((1, 0, 0), np.float32), np.empty((1, 0), NEIGHBOUR)
UNKNOWN = float("nan")


@dataclass(eq=False)
class Policy:
    """Comes from `coupdate.decide` or `Policy.load`. It never changes, so threads may share it.

    A sample is a vector, or an image matcher's features. A policy of two views takes a pair.
    """

    recipe: Recipe
    levels: Levels
    templates: int
    """How many samples to enrol. The thresholds were set for so many."""
    views: list[View] = field(repr=False)
    cohort: list[str] = field(default_factory=list, repr=False)
    """The subjects of the study whose samples the policy holds."""
    cohort_starts: list[int] = field(default_factory=lambda: [0], repr=False)

    def __post_init__(self) -> None:
        recipe = self.recipe
        self._parts = assemble(recipe, self.levels, self.templates, True, learns_rejects=False)
        self._normalisation, gallery = recipe.part("normalisation")(), recipe.part("gallery")
        self._metrics = [view.metric(self._normalisation) for view in self.views]
        self._reads_templates = gallery.keeps_templates
        self._reads_mutual = bool(recipe.cap and recipe.part("retention").reads_scores)
        self._gates = np.isfinite(self._parts["least_quality"][0, : len(self.views)]).tolist()
        self._starts = np.array(self.cohort_starts)
        self._people = np.arange(len(self.cohort))
        self._models = [
            enrol_cohort(self._parts.copy(), _vectors(view, view.cohort), self._starts, metric)
            if self.cohort and view.size
            else np.empty((len(self.cohort), 0, 0), np.float32)
            for view, metric in zip(self.views, self._metrics, strict=True)
        ]
        learnt = [a for v in self.views for a in (*v.matcher_model.values(), *v.fitted.values())]
        self._key = digest(
            [view.matcher for view in self.views],
            digest_bytes(b"".join(array.tobytes() for array in learnt)),
            gallery.keeps_templates or [recipe.gallery, recipe.anchored],
        )[:16]

    @classmethod
    def load(
        cls, path: str | Path, matcher: Any = None, cohort: Mapping[str, Any] | None = None
    ) -> "Policy":
        """Raises InputError if the file is damaged, or was made for another matcher.

        A policy made from a score file needs the `matcher`, whose compare(probes, references) gives
        that file's scores, and the features of its `cohort` by sample id. Two views take pairs.
        """
        return cls(**policy_file.read(Path(path), matcher, cohort))

    def save(self, path: str | Path) -> None:
        """Only its owner can read the file, since a cohort is biometric data."""
        policy_file.write(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        """What `save` writes: versioned and checksummed, with no pickle."""
        return policy_file.to_bytes(self)

    def enrol(self, samples: Sequence[Any], subject: str | None = None) -> Account:
        """A new account. Give `subject`, the id in the study, for someone who may be in the cohort:
        their own samples there would count against them."""
        is_array_for_each_view = isinstance(samples, tuple) and all(
            isinstance(each, np.ndarray) and each.ndim == 2 for each in samples
        )
        if len(self.views) == 2 and is_array_for_each_view:
            samples = list(zip(*samples, strict=True))
        if len(samples) and np.isscalar(samples[0]):
            raise InputError("enrol() takes a list of samples. Put a single one in a list.")
        if not 1 <= len(samples) <= (self.recipe.cap or len(samples)):
            raise InputError(f"Enrol {self.templates} sample(s), not {len(samples)}.")
        views = [Kept(_vectors(view, []), empty_holdings(1, view.size)) for view in self.views]
        name = None if subject is None else str(subject)
        account = Account(self._key, len(samples), 0, name, tuple(views))
        for index, sample in enumerate(samples):
            features = self._features(sample)
            if any(each is None for each in features):
                raise InputError(f"Sample {index + 1} of the enrolment has no usable features.")
            account = self._step(account, features, [UNKNOWN] * 2, UNKNOWN, False).account
        return account

    def attempt(
        self, account: Account, sample: Any, quality: Any = None, time: float | None = None
    ) -> Outcome:
        """Accept or reject a sample, and perhaps learn it. Nothing rejected is learnt.

        A sample with NaN, or a failure to acquire, is rejected. One of the wrong size raises
        InputError. `quality` is for a policy with a quality gate; `time`, in seconds since 1970, is
        only for plug-ins.
        """
        features = self._features(sample)
        qualities = self._qualities(features, quality)
        return self._step(account, features, qualities, UNKNOWN if time is None else time, False)

    def confirm(self, outcome: Outcome) -> Account:
        """The account to store when a rejected user has passed a second factor."""
        if outcome.accepted or not self.recipe.part("admission").needs_second_factor:
            return outcome.account
        return self._step(*outcome.given, True).account  # type: ignore[call-arg]

    def without(self, *subjects: str) -> "Policy":
        """The same policy, blind to these subjects' samples in its cohort."""
        other = copy(self)
        other._people = np.where(np.isin(self.cohort, subjects), NOBODY, self._people)
        return other

    def _features(self, sample: Any) -> list[Any]:
        if len(self.views) == 1:
            return [self.views[0].features(sample, self._normalisation)]
        if not (hasattr(sample, "__len__") and len(sample) == 2):
            names = " and ".join(view.name for view in self.views)
            raise InputError(f"This policy takes a pair of samples: of {names}.")
        pairs = zip(self.views, sample, strict=True)
        return [view.features(each, self._normalisation) for view, each in pairs]

    def _qualities(self, features: list[Any], given: Any) -> list[float]:
        is_several = given is not None and np.ndim(given) > 0
        qualities = list(given) if is_several else [given] * 2
        if len(qualities) < len(self.views):
            raise InputError("quality must be one number, or one for each view.")
        for index, view in enumerate(self.views):
            if qualities[index] is None and self._gates[index] and features[index] is not None:
                if not view.matcher.get("rates_quality"):
                    raise InputError("This policy has a quality gate. Give attempt() the quality.")
                qualities[index] = view.instance.quality(features[index])
        return [UNKNOWN if each is None else float(each) for each in qualities]

    def _step(
        self,
        account: Account,
        features: list[Any],
        quality: list[float],
        time: float,
        vouched: bool,
    ) -> Outcome:
        if not isinstance(account, Account):
            raise InputError("That is not an account. For stored bytes, use Account.from_bytes().")
        if account.key != self._key:
            raise InputError(
                "This account was enrolled for another matcher, normalisation or kind of gallery."
                " Use the policy that it was made with, or enrol the user again."
            )
        views = [
            self._view_arrays(index, account, each, quality[index])
            for index, each in enumerate(features)
        ]
        accepted, score, learnt, holdings = _attempt(
            self._parts, views[0], views[-1], account.enrolled, account.samples_seen, time, vouched
        )
        kept = tuple(
            self._kept(before, each, Holdings(*after))
            for before, each, after in zip(account.views, features, holdings, strict=False)
        )
        after = Account(
            account.key, account.enrolled, account.samples_seen + 1, account.subject, kept
        )
        return Outcome(accepted, score, bool(learnt), after, (account, features, quality, time))

    def _view_arrays(self, index: int, account: Account, features: Any, quality: float) -> tuple:
        view, metric, (templates, holdings) = (
            self.views[index],
            self._metrics[index],
            account.views[index],
        )
        usable, table, neighbours = features is not None, NO_TABLE, NO_COHORT
        vector = features if usable and view.size else np.zeros(view.size, np.float32)
        if not view.size:
            table = np.full((1, len(templates) + 1, len(templates) + 1), NO_SCORE)
            if usable and self._reads_mutual and len(templates) >= (self.recipe.cap or 0):
                table[0] = view.compare([*templates, features], [*templates, features], metric).T
            elif usable:
                table[0, :-1, -1] = view.compare([features], templates, metric)[0]
        if self.cohort and usable:
            scores = np.empty((1, 0), np.float32)
            if self._reads_templates:
                scores = view.compare([features], view.cohort, metric)
            given = scores, self._starts, self._models[index], vector[None], metric
            neighbours = np.empty((1, self._normalisation.nearest), NEIGHBOUR)
            own = self.cohort.index(account.subject) if account.subject in self.cohort else NOBODY
            find_neighbours(
                score_cohort(self._parts.copy(), *given), self._people, np.array([own]), neighbours
            )
        rows = templates if view.size else np.empty((len(templates), 0), np.float32)
        return (*holdings, rows, vector, table, neighbours, metric, usable, quality)

    @staticmethod
    def _kept(before: Kept, features: Any, after: Holdings) -> Kept:
        """The step numbered the old templates from 0, and the sample after them."""
        size, templates = after.counts[SIZE], before.templates
        if size == len(templates) and (not size or after.members[size - 1]["capture"] < size):
            return Kept(templates, after)
        rows = after.members["capture"][:size].tolist()
        after.members["capture"][:size] = range(size)
        if isinstance(templates, np.ndarray):
            return Kept(
                np.concatenate([templates, features[None]])[rows]
                if features is not None
                else templates[rows],
                after,
            )
        return Kept([[*templates, features][row] for row in rows], after)


def _vectors(view: View, features: Sequence[np.ndarray]) -> Any:
    return np.array(features, np.float32).reshape(-1, view.size) if view.size else list(features)


@calling_parts
def _attempt(record: PartsArray, *given: Any) -> tuple:
    """On a copy of the record, which other threads share. The call keeps the copy alive."""
    return _attempt_on(record.copy(), *given)


@internal
def _attempt_on(
    record: PartsArray,
    first: tuple,
    second: tuple,
    enrolled: int,
    number: int,
    time: float,
    vouched: bool,
) -> tuple:
    parts = record[0]
    parts.templates = enrolled
    begin_deployed(parts, number)
    (source, held), (other_source, other_held) = _copied(first, time), _copied(second, time)
    attempt, room = parts.attempt, max(len(held.members), len(other_held.members))
    attempt.owner, attempt.vouched_for = NOBODY, vouched
    attempt.captures[0], attempt.captures[1] = held.counts[SIZE], other_held.counts[SIZE]
    side = parts.cap + 1 if parts.cap < room else 0
    scratch = Scratch(
        np.empty(room, np.float32),
        np.empty((side, side), np.float32),
        np.empty(side, np.int32),
        np.empty(parts.cohort_nearest, np.float32),
    )
    step(parts, (source, other_source), (held, other_held), scratch)
    learnt = attempt.learnt[0] or (parts.views == 2 and attempt.learnt[1])
    after = (
        (held.members, held.model, held.counts),
        (other_held.members, other_held.model, other_held.counts),
    )
    return attempt.accepted, attempt.score, learnt, after


@internal
def _copied(view: tuple, time: float) -> tuple[Source, Holdings]:
    """A source of the templates and the sample, and holdings with room for one more."""
    members, model, counts, templates, vector, table, neighbours, metric, usable, quality = view
    size = counts[SIZE]
    held = Holdings(np.zeros(size + 1, MEMBER), model.copy(), counts.copy())
    captures, vectors = np.zeros(size + 1, CAPTURE), np.empty((size + 1, len(vector)), np.float32)
    cohort = np.empty((size + 1, neighbours.shape[1]), NEIGHBOUR)
    for row in range(size + 1):
        captures[row].column, captures[row].usable = row, usable or row < size
        given = templates[row] if row < size else vector
        for k in range(len(vector)):
            vectors[row, k] = given[k]
        if row < size:
            held.members[row] = members[row]
    for k in range(neighbours.shape[1]):
        cohort[size, k] = neighbours[0, k]
    captures[size].quality, captures[size].time = quality, time
    rows = np.arange(size + 1).astype(np.int32)
    return Source(captures, table, np.empty(0, np.float32), metric, vectors, cohort, rows), held
