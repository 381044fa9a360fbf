"""Choosing among options, on the subjects of one training set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from coupdate.config.decision import Decision
from coupdate.decision.counting import attacked, intruded, login_errors, takeovers
from coupdate.decision.data import Data
from coupdate.decision.options import Option
from coupdate.decision.space import scoring_of
from coupdate.decision.training import Effort, Training, accept_threshold
from coupdate.errors import Unsupported
from coupdate.parts import applicable, built_in, part_class
from coupdate.update.recipe import Levels, Recipe

SEARCH = Effort(captures=12_000, attempts=6000, false_accepts=150, probes=(15_000, 40_000))
USUAL_CAP = 20
QUALITY_SHARES = (0.1, 0.3)
FOLLOWED_UP = 2
"""So many of the best ways of scoring are tried at every update threshold."""
TOO_SMALL_TO_MATTER = 0.002
"""In FRR."""
GAIN_FOR_SAFETY = 0.1
RISK_COSTS = 0.1
"""In FRR, for each share of accounts at risk, so that the safer of two near equals wins."""


class Limits(NamedTuple):
    contamination: float
    takeover: float


class Trial(NamedTuple):
    """An option, on the subjects that it was fitted to."""

    option: Option
    levels: Levels
    frr: np.ndarray
    """For each account."""
    contaminated: float
    attacks: np.ndarray
    """As `counting.attacked`, for each account."""


def ways_of_scoring(data: Data, settings: Decision) -> list[Recipe]:
    """The galleries and normalisations that fit together, and fit the views."""
    has_vectors = all(view.view.size for view in data.views)
    galleries = settings.galleries or [
        g for g in built_in("gallery") if g != "top" or not has_vectors
    ]
    found = []
    for names in product(galleries, settings.normalisations or built_in("normalisation")):
        recipe = Recipe(gallery=names[0], normalisation=names[1])
        gallery, normalisation = recipe.part("gallery"), recipe.part("normalisation")
        if not has_vectors and (normalisation.needs_vectors or not gallery.keeps_templates):
            continue
        if gallery.needs_whitening and not normalisation.needs_vectors:
            continue
        # Whitened, a model does as well as templates, and costs far less to search.
        if settings.galleries or not (normalisation.needs_vectors and gallery.keeps_templates):
            found.append(recipe)
    if not found:
        raise Unsupported(
            "None of decision.galleries goes with decision.normalisations on these views. average,"
            " spread and whitened need vectors, and spread needs whitened."
        )
    return found


def admissions(views: int, settings: Decision) -> list[str]:
    """The one to start from comes first."""
    offered = [
        name
        for name in sorted(built_in("admission"), key=lambda name: name not in ("fused", "self"))
        if name != "static"
        and not (part := part_class("admission", name)).is_supervised
        and (settings.second_factor or not part.needs_second_factor)
    ]
    if not (found := applicable(settings.policies or offered, views)):
        raise Unsupported("All of decision.policies need two views. Add self.")
    return found


@dataclass
class Search:
    training: Training
    trials: dict[Option, Trial] = field(default_factory=dict)

    def __post_init__(self) -> None:
        context = self.training.context
        self.data, self.settings = context.data, context.settings
        self.templates = context.traffic.templates
        self._last: dict[tuple, Any] = {}
        self.ways = ways_of_scoring(self.data, self.settings)
        self.caps = sorted(cap for cap in self.settings.caps if cap > self.templates)

    def static(self) -> Trial:
        return self._simplest([self.trial(Option(way)) for way in self.ways], Limits(1, 1))

    def updating(self, limits: Limits) -> Trial:
        """First the way of scoring, then the update threshold, then each other setting in turn."""
        policies = admissions(len(self.data.views), self.settings)
        starts = [self.trial(self._start(way, policies[0])) for way in self.ways]
        best = sorted(starts, key=lambda trial: trial.frr.mean())[:FOLLOWED_UP]
        for start in [*best, min(starts, key=lambda trial: trial.option.complexity)]:
            self._ladder(start.option)
        if self.static().frr.mean() < min(TOO_SMALL_TO_MATTER, self.settings.least_gain):
            return self.best(limits)  # no setting could gain anything
        for admit in policies[1:]:
            self._ladder(self.best(limits, simplest=False).option.having(admit=admit))
        for vary in self._settings, self._caps, self._retention, self._guards:
            for option in vary(self.best(limits, simplest=False).option):
                self.trial(option)
        self._ladder(self.best(limits).option)
        return self.best(limits)

    def best(self, limits: Limits, simplest: bool = True) -> Trial:
        """Of the updating options tried so far."""
        tried = [trial for trial in self.trials.values() if trial.option.learns]
        least = min(self._excess(trial, limits) for trial in tried)
        within = [trial for trial in tried if self._excess(trial, limits) <= least]
        if simplest:
            return self._simplest(within, limits)
        return min(within, key=lambda trial: self._cost(trial, limits))

    def trial(self, option: Option) -> Trial:
        if option not in self.trials:
            training, count = self.training, len(self.data.names)
            # Starting from a like option's play, one round is enough.
            like = scoring_of(option.recipe), option.learns, option.follows_size
            rounds = 1 if like in self._last or not option.learns else 2 + option.follows_size
            levels, plays = self._last[like] = training.fit(
                option, rounds, *self._last.get(like, ())
            )
            attacks = training.play(option, levels, look_alike=True)
            accounts, threshold = training.accounts, accept_threshold(levels)
            errors = np.sum(
                [login_errors(*each, threshold, self.templates, count) for each in plays], axis=0
            )
            intrusions = np.sum([intruded(*each, count) for each in plays], axis=0)[:, accounts]
            shares, logins = (
                intrusions[0] / intrusions[1],
                self.data.counts[accounts] - self.templates,
            )
            self.trials[option] = Trial(
                option,
                levels,
                errors[0, accounts] / errors[1, accounts],
                max(shares.mean(), np.average(shares, weights=logins)),
                np.sum([attacked(*each, threshold, count) for each in attacks], axis=0)[
                    :, :, accounts
                ],
            )
        return self.trials[option]

    def _start(self, way: Recipe, admit: str) -> Option:
        option = Option(replace(way, admit=admit), self.settings.update_fars[0])
        if not way.part("gallery").keeps_templates:
            return option
        cap = min(
            self.caps, key=lambda cap: abs(cap - max(USUAL_CAP, 2 * self.templates)), default=None
        )
        keep = min(self.settings.keep, key=lambda name: part_class("retention", name).complexity)
        return replace(option.having(cap=cap, keep=keep), follows_size=True)

    def _ladder(self, option: Option) -> None:
        """Stricter and stricter, until there is nothing left to gain."""
        static = self.trial(Option(scoring_of(option.recipe))).frr.mean()
        for far in self.settings.update_fars:
            trial = self.trial(replace(option, update_far=far))
            if trial.frr.mean() > static - TOO_SMALL_TO_MATTER and max(self._risks(trial)) <= 0:
                break

    def _settings(self, option: Option) -> Iterator[Option]:
        for name, values in option.recipe.choices.items():
            yield from (option.having(**{name: value}) for value in values)

    def _caps(self, option: Option) -> Iterator[Option]:
        if option.recipe.part("gallery").keeps_templates:
            yield from (option.having(cap=cap) for cap in self.caps)
            yield replace(option, follows_size=False)

    def _retention(self, option: Option) -> Iterator[Option]:
        if (option.recipe.cap or np.inf) < self.data.counts[self.training.accounts].max():
            yield from (option.having(keep=keep) for keep in self.settings.keep)

    def _guards(self, option: Option) -> Iterator[Option]:
        """A guard may make a laxer threshold safe."""
        laxer = [far for far in self.settings.update_fars if far > option.update_far][-1:]
        for far in [option.update_far, *laxer]:
            yield replace(option.having(anchored=True), update_far=far)
            if any(len(np.unique(known)) > 1 for known in self.training.qualities):
                yield from (
                    replace(option, update_far=far, quality_share=q) for q in QUALITY_SHARES
                )

    def _risks(self, trial: Trial) -> Limits:
        static = self.trial(Option(scoring_of(trial.option.recipe)))
        return Limits(
            trial.contaminated, takeovers(trial.attacks, static.attacks).mean(axis=1).max()
        )

    def _excess(self, trial: Trial, limits: Limits) -> float:
        """A limit is on a bound, so what is seen has to stay well within it."""
        subjects = len(self.training.subjects)
        return sum(
            max(0, risk - max(limit / 5, limit - 3 * np.sqrt(limit * (1 - limit) / subjects)))
            for risk, limit in zip(self._risks(trial), limits, strict=True)
        )

    def _cost(self, trial: Trial, limits: Limits) -> float:
        risk = sum(
            each for each, limit in zip(self._risks(trial), limits, strict=True) if limit < 1
        )
        return trial.frr.mean() + RISK_COSTS * risk

    def _simplest(self, trials: Iterable[Trial], limits: Limits) -> Trial:
        """Of those that are within a standard error of the best.

        A risk that these subjects do not show may still be there. So where there are limits, the
        strictest update threshold comes first, and is worth a little of the gain.
        """
        costs = [(self._cost(trial, limits), trial) for trial in trials]
        least, best = min(costs, key=lambda each: each[0])
        is_limited, slack = min(limits) < 1, TOO_SMALL_TO_MATTER
        if is_limited:
            slack = max(slack, GAIN_FOR_SAFETY * (self.static().frr.mean() - best.frr.mean()))

        def is_as_good(cost: float, trial: Trial) -> bool:
            return cost - least <= max(slack, (trial.frr - best.frr).std() / np.sqrt(len(best.frr)))

        def preference(each: tuple[float, Trial]) -> tuple:
            option = each[1].option
            return option.strictness * is_limited, option.complexity, each[0]

        return min((each for each in costs if is_as_good(*each)), key=preference)[1]
