"""The whole procedure: every subject both chooses and confirms, in folds."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from coupdate.config.decision import LEAST_SUBJECTS
from coupdate.decision.current import current_option
from coupdate.decision.evidence import Evidence, Fold
from coupdate.decision.options import Option
from coupdate.decision.search import SEARCH, Limits, Search, Trial
from coupdate.decision.space import scoring_of
from coupdate.decision.summary import Findings, summarise
from coupdate.decision.training import Context, Effort, Training
from coupdate.decision.wording import VerdictEntry
from coupdate.errors import Unsupported
from coupdate.files import digest
from coupdate.runtime.policy import Policy
from coupdate.update.recipe import Levels, Recipe

LEAST_FALSE_ACCEPTS = 10
CALIBRATION = Effort(
    captures=20_000, attempts=12_000, false_accepts=400, probes=(40_000, 1_200_000)
)
SHIPPING = Effort(
    captures=60_000, attempts=12_000, false_accepts=1000, probes=(100_000, 12_000_000)
)
"""The folds' errors in their thresholds average out. The shipped policy's does not."""
MANY_CAPTURES = 20_000
LOOSER_LIMITS = (0.2, 1.0)


@dataclass(frozen=True)
class Decision:
    """What `coupdate.decide` returns."""

    summary: VerdictEntry
    """The system's entry of decision.json."""
    policy: Policy | None = None
    """What to run: `candidate` if the verdict is `enable`, and else the best policy that learns
    nothing. None if the data are too few even to set a threshold."""
    candidate: Policy | None = None
    """The best updating policy, whatever the verdict."""
    updating_off: Policy | None = None
    """The candidate's way of scoring with no updating, at a threshold of its own."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def verdict(self) -> str:
        """One of "enable", "do_not_enable" and "not_enough_data"."""
        return self.summary["verdict"]


def decide(context: Context) -> Decision:
    """Raises Unsupported if the data cannot even give thresholds."""
    _check_enough(context)
    evidence: dict[str, Evidence] = defaultdict(lambda: Evidence(context))
    for number, (subjects, accounts) in enumerate(folds(context)):
        _test_fold(Choice(context, subjects), accounts, number, evidence)
        gc.collect(1 if len(context.data.subject_of) < MANY_CAPTURES else 2)  # caches hold cycles

    final = Choice(context, shuffled(context))
    options = {name: trial.option for name, trial in final.chosen.items()}
    policies = {name: final.policy(trial) for name, trial in final.chosen.items()}
    summary, tables = summarise(Findings(context, dict(evidence), options, policies, final.search))
    shipped = policies["candidate" if summary["verdict"] == "enable" else "static"]
    return Decision(summary, shipped, policies["candidate"], policies["alone"], tables)


def _test_fold(
    choice: "Choice", accounts: np.ndarray, number: int, evidence: dict[str, Evidence]
) -> None:
    fold, played = Fold(choice.calibration, accounts, number), {}
    for name, option, levels in choice.courses():
        is_own = name.startswith("current")
        key = option, is_own, name in choice.chosen
        if key not in played:  # the best static policy is often the candidate's scoring alone
            played[key] = fold.play(option, levels, is_own, briefly=not any(key[1:]))
        evidence[name].add(option, *played[key])


def shuffled(context: Context) -> np.ndarray:
    """All subjects' numbers, in a random order that depends only on the seed and their names."""
    return np.argsort([digest(context.seed, "subjects", name) for name in context.data.names])


def folds(context: Context) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The subjects to choose on, and those to test. Long histories are spread over the folds."""
    everyone, count = shuffled(context), context.settings.folds
    by_length = everyone[np.argsort(np.log2(context.data.counts[everyone]).round(), kind="stable")]
    for fold in range(count):
        tested = by_length[fold::count]
        yield everyone[~np.isin(everyone, tested)], np.sort(tested)


class Choice:
    """All that is chosen and fitted on one set of subjects."""

    def __init__(self, context: Context, subjects: np.ndarray) -> None:
        self.context, settings = context, context.settings
        self.search = Search(Training(context, subjects, SEARCH))
        self.calibration = Training(context, subjects, CALIBRATION)
        self._shipping = cache(lambda: Training(context, subjects, SHIPPING))
        self.limits = Limits(settings.max_contamination, settings.max_takeover)
        static, candidate = self.search.static(), self.search.updating(self.limits)
        alone = self.search.trial(Option(scoring_of(candidate.option.recipe)))
        self.chosen = {"candidate": candidate, "static": static, "alone": alone}
        self._levels: dict[Option, Levels] = {}
        self._policies: dict[Option, Policy] = {}

    def levels(self, trial: Trial) -> Levels:
        """The search's thresholds are rough. These are set on many more impostor attempts."""
        if trial.option not in self._levels:
            rounds = 2 if trial.option.learns else 1
            self._levels[trial.option] = self.calibration.fit(trial.option, rounds, trial.levels)[0]
        return self._levels[trial.option]

    def policy(self, trial: Trial) -> Policy:
        if trial.option not in self._policies:
            recipe, training = trial.option.recipe, self._shipping()
            rough = self.levels(trial) if trial.option.learns else trial.levels
            levels = training.fit(trial.option, 1, rough)[0]
            scoring = training.space(recipe.normalisation).for_policy()
            self._policies[trial.option] = Policy(
                recipe, levels, self.context.traffic.templates, *scoring
            )
        return self._policies[trial.option]

    def courses(self) -> Iterator[tuple[str, Option, Levels]]:
        """All that is tested. The yardsticks are compared at equal FAR, so rough levels do."""
        search, templates = self.search, self.context.traffic.templates
        alone = self.chosen["alone"]
        for name, trial in self.chosen.items():
            yield name, trial.option, self.levels(trial)
        plain = search.trial(Option(Recipe()))
        yield "plain", plain.option, plain.levels
        for limit in LOOSER_LIMITS:
            if limit > min(self.limits):
                trial = search.best(Limits(*(max(limit, each) for each in self.limits)))
                yield f"limits {limit}", trial.option, trial.levels

        levels, supervised = self.levels(alone), alone.option.having(admit="supervised")
        if supervised.recipe.part("gallery").keeps_templates:
            most = max(self.context.settings.caps, default=None)
            supervised = supervised.having(cap=most and max(most, 3 * templates))
            renewed = supervised.having(cap=templates)
        else:
            renewed = supervised.having(rate=2 / (1 + templates))
        yield "supervised", supervised, levels
        yield "more_enrolment", replace(supervised, supervision="more_enrolment"), levels
        yield "re_enrolment", replace(renewed, supervision="re_enrolment"), levels
        if current := self.context.settings.current:
            option, levels = current_option(current, self.context, plain.levels.scale)
            yield "current", option, levels
            yield "current_static", option.having(admit="static"), levels


def _check_enough(context: Context) -> None:
    data, far = context.data, context.settings.far
    subjects = len(data.names)
    if (usable := min(subjects, len(data.impostors))) < LEAST_SUBJECTS:
        raise Unsupported(
            f"A verdict needs {LEAST_SUBJECTS} subjects with samples enough to enrol"
            f" {context.traffic.templates} and test one; {usable} could be used."
        )
    if (comparisons := (subjects - 1) * len(data.panel)) * far < LEAST_FALSE_ACCEPTS:
        raise Unsupported(
            f"About {comparisons:,} impostor attempts are too few for a FAR of {far:g}."
            " Raise decision.far, or bring more subjects."
        )
