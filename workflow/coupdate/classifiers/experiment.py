"""All protocols on one system, as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coupdate.classifiers.cells import Cells
from coupdate.classifiers.cohort import normalised
from coupdate.classifiers.fusion import svm_fusion
from coupdate.classifiers.outcome import Bench, Outcome
from coupdate.classifiers.protocols import PROTOCOLS, Training
from coupdate.classifiers.svm import ScoreSVM
from coupdate.classifiers.trials import Trials
from coupdate.config.classifiers import Classifiers
from coupdate.evaluation.intervals import interval, resampled_subjects
from coupdate.seeds import generator

SWEPT = "co_training_2"
"""It differs from batch by co-training alone."""
COMPARISONS = [
    ("co_training_2", "batch"),
    ("online_co_training", "online"),
    ("online", "batch"),
    ("online_co_training", "batch"),
    ("reweighting", "batch"),
    ("cohort", "batch"),
    ("cohort_reweighting", "cohort"),
]
BEST_VIEW = "best view"


def run_protocols(trials: Trials, settings: Classifiers, seed: int) -> dict[str, pd.DataFrame]:
    """The tables of the classifiers' stage."""
    _compile_solvers(settings)
    resamples = resampled_subjects(trials.subjects, generator(seed, "classifiers"))
    drawn = np.vstack([np.ones(trials.subjects), resamples])
    plain = Bench(Training(trials, settings, seed), drawn)
    with_cohort = Bench(Training(normalised(trials), settings, seed), drawn)
    outcomes = {"raw": Outcome(plain, None)} | {
        name: Outcome(with_cohort if protocol.uses_cohort else plain, protocol, settings.confidence)
        for name, protocol in PROTOCOLS.items()
    }
    swept = {
        confidence: Outcome(plain, PROTOCOLS[SWEPT], confidence)
        for confidence in set(settings.confidence_sweep) - {settings.confidence}
    } | {settings.confidence: outcomes[SWEPT]}
    return {
        "classifiers": pd.DataFrame(
            {"protocol": name, **row} for name, each in outcomes.items() for row in each.rows
        ),
        "classifier_roc": pd.concat(
            each.roc.assign(protocol=name) for name, each in outcomes.items()
        ),
        "pseudo_labels": pd.concat(
            outcomes[name].pseudo_labels.assign(protocol=name)
            for name, protocol in PROTOCOLS.items()
            if protocol.co_trains
        ),
        "confidence_sweep": pd.DataFrame(
            {"confidence": confidence, **row}
            for confidence in sorted(swept, reverse=True)
            for row in swept[confidence].rows
        ),
        "classifier_effects": pd.DataFrame(_effects(outcomes, trials)),
        "view_correlation": _correlations(plain.marker.cells),
    }


def _compile_solvers(settings: Classifiers) -> None:
    """So that no protocol's seconds include it."""
    ScoreSVM(settings.kernel).fit([0, 1], [0, 1]).decision_function([0])
    two = np.arange(2)
    svm_fusion(Cells(np.array([[0.0, 1.0]]), two, two, np.ones(2, int), np.ones(2)))


def _effects(outcomes: dict[str, Outcome], trials: Trials) -> Iterator[dict[str, Any]]:
    """Paired changes in error, so that a negative one is a gain."""

    def effect(names: tuple[str, ...], new: np.ndarray, old: np.ndarray) -> dict[str, Any]:
        low, high = interval((new - old)[1:], trials.subjects)
        return dict(zip(("protocol", "baseline", "view", "measure"), names, strict=True)) | {
            "change": new[0] - old[0],
            "change_low": low,
            "change_high": high,
            "baseline_error": old[0],
            "verdict": "better" if high < 0 else "worse" if low > 0 else "no clear change",
        }

    for protocol, baseline in COMPARISONS:
        new, old = outcomes[protocol], outcomes[baseline]
        for view in new.hter:
            yield effect((protocol, baseline, view, "hter"), new.hter[view], old.hter[view])
            errors = 1 - new.verified[view], 1 - old.verified[view]
            yield effect((protocol, baseline, view, "frr_at_far_1e-4"), *errors)
    for protocol in PROTOCOLS:
        verified = outcomes[protocol].verified
        errors = (
            1 - verified["fusion"],
            1 - np.max([verified[view] for view in trials.views], axis=0),
        )
        yield effect((protocol, BEST_VIEW, "fusion", "frr_at_far_1e-4"), *errors)


def _correlations(cells: Cells) -> pd.DataFrame:
    """Of the two views that are most alike."""
    row = {}
    for name, kind in {"genuine": cells.genuine, "impostor": ~cells.genuine}.items():
        covariance = np.cov(cells.scores[:, kind], aweights=cells.weight[kind], ddof=0)
        spread = np.sqrt(np.diag(covariance)).clip(min=1e-30)
        row[name] = (covariance / np.outer(spread, spread))[np.triu_indices(len(spread), 1)].max()
    return pd.DataFrame([row])
