"""Fitting options to some subjects. Nothing here reads a score of anyone else."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic
from coupdate.decision.data import Data
from coupdate.decision.options import Option
from coupdate.decision.playing import Played, play, system_scores
from coupdate.decision.space import Space, scoring_of
from coupdate.decision.thresholds import Tail, growth_of, shared_out
from coupdate.decision.traffic import Streams, Visitors
from coupdate.seeds import generator
from coupdate.update.recipe import Levels, Recipe, assemble
from coupdate.update.records import ACCEPT, ANCHOR, UPDATE
from coupdate.update.step import Sources

SHARES = 4
"""A normalisation that learns flatters the subjects that it learnt from. So the accounts are played
in so many shares, each in a space that was fitted to the others."""
NEAR_MISS_FAR = 0.2
"""A rejected sample is a near miss if a threshold at this FAR would have let it in."""
MOST_IMPOSTORS = 500
MOST_FOR_SPREAD = 200_000

Plays = list[tuple[Streams, Played]]


class Effort(NamedTuple):
    """How much of the data one fit uses."""

    captures: int
    """Of the accounts played, at most."""
    attempts: int
    """Runs are added up to so many."""
    false_accepts: int
    """Impostor probes are drawn until so many would pass, within these bounds on their number."""
    probes: tuple[int, int]

    def plan(self, logins: int, streams: int, settings: Decision) -> tuple[int, int]:
        """The runs, and the probes for each stream of each run."""
        runs = int(np.clip(self.attempts // logins, 1, settings.runs))
        probes = np.clip(self.false_accepts / settings.far, *self.probes)
        return runs, max(8, ceil(probes / (runs * streams)))


@dataclass(frozen=True)
class Context:
    data: Data
    traffic: Traffic
    settings: Decision
    seed: int


@dataclass(eq=False)
class Training:
    context: Context
    subjects: np.ndarray
    """In random order, so that the first few are a fair sample."""
    effort: Effort

    def __post_init__(self) -> None:
        data = self.context.data
        room = np.searchsorted(np.cumsum(data.counts[self.subjects]), self.effort.captures)
        self.accounts = self.subjects[: max(room, 40)]
        known = data.impostors[np.isin(data.impostors, self.subjects)]
        self.impostors = known[: min(len(self.accounts), MOST_IMPOSTORS)]
        self.captures = np.union1d(
            data.captures(self.accounts),
            np.concatenate(data.panel_captures(self.impostors, usable=False)),
        )
        self.space, self._spaces = cache(self._space), cache(self._share_spaces)
        self._sources, self.static_levels = cache(self._share_sources), cache(self._static_levels)
        self.anchor, self._streams = cache(self._anchor_thresholds), cache(self._share_streams)

    def _space(self, normalisation: str) -> Space:
        """As it is shipped, or tested on others."""
        return Space(self.context.data, normalisation, self.subjects, self.subjects)

    def _share_spaces(self, normalisation: str) -> list[Space]:
        if not self.space(normalisation).part.needs_vectors:
            return [self.space(normalisation)]
        shares = [np.delete(self.subjects, slice(k, None, SHARES)) for k in range(SHARES)]
        return [Space(self.context.data, normalisation, known, self.subjects) for known in shares]

    def _share_sources(self, scoring: Recipe) -> list[Sources]:
        return [
            each.sources(scoring, self.captures) for each in self._spaces(scoring.normalisation)
        ]

    def _share_streams(self, look_alike: bool) -> list[Streams]:
        """Every option meets the same ones."""
        context, found = self.context, []
        logins = context.data.counts[self.accounts].sum()
        runs, probes = self.effort.plan(logins, len(self.accounts), context.settings)
        for share in range(SHARES):
            rng = generator(context.seed, "training", share, look_alike, *self.effort[:3])
            accounts = self.accounts[share::SHARES]
            visitors = Visitors(context.data, accounts, self.impostors, context.traffic, rng)
            found.append(visitors.look_alike() if look_alike else visitors.usual(runs, probes))
        return found

    def play(
        self, option: Option, levels: Levels, look_alike: bool = False, within: Recipe | None = None
    ) -> Plays:
        """`within` names the recipe whose space to play in, if that is not the option's own."""
        templates = self.context.traffic.templates
        parts = assemble(option.recipe, levels, templates, True, learns_rejects=False)
        sources = self._sources(scoring_of(within or option.recipe))
        return [
            (
                each,
                play(parts, sources[share % len(sources)], each, option.vouched(each, templates)),
            )
            for share, each in enumerate(self._streams(look_alike))
        ]

    def fit(
        self, option: Option, rounds: int, levels: Levels | None = None, plays: Plays | None = None
    ) -> tuple[Levels, Plays]:
        """Thresholds shape the galleries, and the galleries the impostors' scores. So play, set the
        thresholds by what came out, and play again. Also returns the last play.

        It starts from the given `levels`, or from those that the given `plays` of them suggest.
        """
        if levels is None:
            if not option.learns:
                return self.static_levels(scoring_of(option.recipe))
            levels, plays = self.static_levels(scoring_of(option.recipe))
        if plays:
            levels = self._set(option, levels, plays)
        levels = replace(levels, least_quality=self._least_quality(option.quality_share))
        for _ in range(rounds):
            last = self.play(option, levels)
            levels = self._set(option, levels, last)
        return levels, last

    def _static_levels(self, scoring: Recipe) -> tuple[Levels, Plays]:
        views = len(self.context.data.views)
        levels = Levels(np.zeros((3, views)), np.ones(views))
        plays = self.play(Option(scoring), levels)
        if views == 2:
            spreads = [_finite(view).std() or 1 for view in _view_scores(plays)]
            levels = replace(levels, scale=np.array(spreads, np.float32))
            plays = self.play(Option(scoring), levels)  # the system's scores follow the scale
        return self._set(Option(scoring), levels, plays), plays

    def _set(self, option: Option, levels: Levels, plays: Plays) -> Levels:
        settings, recipe, scale = self.context.settings, option.recipe, levels.scale
        views, growth = _view_scores(plays), np.zeros(len(scale))
        if option.follows_size:
            sizes = np.hstack([played.probe_sizes.reshape(len(scale), -1) for _, played in plays])
            growth += [growth_of(*each, settings.far) for each in zip(views, sizes, strict=True)]
            grown = 1 / self.context.traffic.templates - 1 / sizes.clip(min=1).astype(np.float32)
            views -= growth.astype(np.float32)[:, None] * grown
            growth += plays[0][1].growth
        is_confirmed = recipe.part("admission").needs_second_factor
        system = Tail(system_scores(views, scale), max(settings.far, NEAR_MISS_FAR * is_confirmed))
        centres = np.array([_finite(view).mean() for view in views])
        thresholds = np.zeros((3, len(scale)))
        thresholds[ACCEPT] = shared_out(accept := system.threshold(settings.far), centres, scale)
        if len(scale) == 1 or recipe.part("admission").sums_views:
            update = max(accept, system.threshold(option.update_far))
            thresholds[UPDATE] = shared_out(update, centres, scale)
        else:
            tails = [Tail(view, option.update_far) for view in views]
            thresholds[UPDATE] = [tail.threshold(option.update_far) for tail in tails]
        if recipe.anchored:
            thresholds[ANCHOR] = self.anchor(scoring_of(recipe))
        near_margin = system.threshold(NEAR_MISS_FAR) - accept if is_confirmed else 0
        return replace(levels, thresholds=thresholds, growth=growth, near_margin=near_margin)

    def _anchor_thresholds(self, scoring: Recipe) -> list[float]:
        """An anchor is on the best score against the enrolment, with nothing subtracted."""
        levels, far = self.static_levels(scoring)[0], self.context.settings.anchor_far
        plays = self.play(Option(Recipe()), levels, within=scoring)
        return [Tail(view, far).threshold(far) for view in _view_scores(plays)]

    def _least_quality(self, share: float) -> np.ndarray:
        found = [np.quantile(q, share) if share and len(q) else -np.inf for q in self.qualities]
        return np.array(found)

    @cached_property
    def qualities(self) -> list[np.ndarray]:
        """For each view, those that are known."""
        views = self.context.data.views
        return [
            q[np.isfinite(q)] for q in (v.source.captures["quality"][self.captures] for v in views)
        ]


def _view_scores(plays: Plays) -> np.ndarray:
    """[view, probe]."""
    return np.hstack([each.probe_scores.reshape(len(each.probe_scores), -1) for _, each in plays])


def _finite(scores: np.ndarray) -> np.ndarray:
    some = scores[:: 1 + len(scores) // MOST_FOR_SPREAD]
    return found if len(found := some[np.isfinite(some)].astype(float)) else np.zeros(1)


def accept_threshold(levels: Levels) -> float:
    """On the system's score."""
    return float(np.sum(np.float32(levels.thresholds[ACCEPT]) / np.asarray(levels.scale, float)))
