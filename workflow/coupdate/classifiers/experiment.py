"""All protocols on one system, as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coupdate.classifiers.ledger import FAR, Ledger
from coupdate.classifiers.protocols import PROTOCOLS, QUANTILES, System, control_steps
from coupdate.classifiers.trials import Fold, Trials, make_folds
from coupdate.config.classifiers import Classifiers
from coupdate.evaluation.intervals import interval, resampled_subjects
from coupdate.seeds import generator

SWEPT = "co_training_2"
"""It differs from batch by co-training alone."""
WITHOUT_CO_TRAINING = {"co_training_2": "batch", "online_co_training": "online"}
GLANCE = 2_000_000


class Outcome:
    """One protocol's run over all folds."""

    def __init__(self, folds: list[Fold], protocol: str, settings: Classifiers) -> None:
        trials = folds[0].trials
        self.ledger, self.folds, self.costs = Ledger(trials), folds, []
        quantiles = (
            np.quantile(_glance(trials), QUANTILES, axis=1).T
            if settings.kernel == "rbf"
            else np.empty((2, 0))
        )
        for fold in folds:
            if protocol == "raw":
                self.ledger.record(control_steps(fold, settings), len(fold.probe_rows))
                continue
            system = System(fold, PROTOCOLS[protocol], settings)
            self.ledger.record(system.steps(quantiles), len(fold.probe_rows))
            each = [
                (learner.seconds, learner.updates, learner.points_solved)
                for learner in system.learners
            ]
            self.costs.append(
                [*each, np.sum(each, axis=0) + np.array([system.fusion_seconds, 0, 0])]
            )
        self.verified = {
            name: r.verified(trials.subjects) for name, r in self.ledger.rankings.items()
        }

    def gar(self, name: str, drawn: np.ndarray) -> np.ndarray:
        """At FAR 1e-4, with each subject counted as often as `drawn` [..., subject] says."""
        if not self.ledger.tested[0].sum() * FAR >= 1:
            return np.full(drawn.shape[:-1], np.nan)
        return _ratio(drawn @ self.verified[name][0], drawn @ self.verified[name][1])

    def boundary(self, name: str, drawn: np.ndarray) -> np.ndarray:
        """[(FAR, FRR), ...] at the classifier's own boundary."""
        return _ratio(self.ledger.errors[name] @ drawn.T, self.ledger.tested @ drawn.T)

    def rows(self, drawn: np.ndarray) -> Iterator[dict[str, Any]]:
        ledger, trials = self.ledger, self.ledger.trials
        everyone = np.ones(trials.subjects)
        in_fold = np.array(
            [
                np.isin(range(trials.subjects), trials.probes.subject[f.probe_rows])
                for f in self.folds
            ]
        )
        for position, (name, ranking) in enumerate(ledger.rankings.items()):
            low, high = interval(self.gar(name, drawn), trials.subjects)
            row = {
                "view": name,
                "gar_at_far_1e-4": float(self.gar(name, everyone)),
                "gar_at_far_1e-4_low": low,
                "gar_at_far_1e-4_high": high,
                "gar_fold_sd": pd.Series(self.gar(name, in_fold)).std(),
                "eer": ranking.rates().eer,
                **dict.fromkeys(
                    ["far", "frr", "train_seconds", "updates", "pseudo_label_precision"], np.nan
                ),
            }
            if name in ledger.errors:
                row["far"], row["frr"] = self.boundary(name, everyone)
            if name in ledger.responses and not np.isnan(low):
                row["gar_unadjusted"] = 1 - ledger.responses[name].rates().frr_at(FAR)
            if self.costs:
                row["train_seconds"], row["updates"], row["points_solved"] = np.mean(
                    self.costs, axis=0
                )[position]
                labels = ledger.pseudo_labels[[position] if position < 2 else [0, 1]].sum(
                    axis=(0, 2)
                )
                row["pseudo_label_precision"] = float(_ratio(*labels.sum(axis=0)))
                row["impostor_label_precision"], row["genuine_label_precision"] = _ratio(*labels.T)
            yield row


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole, whole, np.nan)


def _glance(trials: Trials) -> np.ndarray:
    """[view, instance]: the probes' scores, or an even spread of them."""
    scores = trials.probes.scores[:, :: 1 + trials.probes.scores[0].size // GLANCE].reshape(2, -1)
    return scores[:, ~np.isnan(scores[0])]


def run_protocols(trials: Trials, settings: Classifiers, seed: int) -> dict[str, pd.DataFrame]:
    folds = list(make_folds(trials, settings, seed))
    drawn = resampled_subjects(trials.subjects, generator(seed, "classifiers"))
    outcomes = {name: Outcome(folds, name, settings) for name in ["raw", *PROTOCOLS]}
    swept = {
        caution: Outcome(folds, SWEPT, settings.model_copy(update={"confidence": caution}))
        for caution in set(settings.confidence_sweep) - {settings.confidence}
    } | {settings.confidence: outcomes[SWEPT]}
    return {
        "classifiers": pd.DataFrame(
            {"protocol": name, **row} for name, o in outcomes.items() for row in o.rows(drawn)
        ),
        "classifier_roc": pd.concat(
            pd.DataFrame(dict(zip(["far", "frr"], ranking.rates().det(100), strict=True))).assign(
                protocol=name, view=view
            )
            for name, outcome in outcomes.items()
            for view, ranking in outcome.ledger.rankings.items()
        ),
        "pseudo_labels": pd.concat(
            outcomes[name].ledger.pseudo_label_table().assign(protocol=name)
            for name, protocol in PROTOCOLS.items()
            if protocol.co_trains
        ),
        "confidence_sweep": pd.DataFrame(
            {"confidence": caution, **row}
            for caution in sorted(swept, reverse=True)
            for row in swept[caution].rows(drawn)
        ),
        "classifier_effects": pd.DataFrame(_effects(outcomes, drawn)),
        "view_correlation": _correlations(trials),
    }


def _effects(outcomes: dict[str, Outcome], drawn: np.ndarray) -> Iterator[dict[str, Any]]:
    """Paired changes in error, so that a negative one is a gain."""
    subjects = drawn.shape[1]
    both = np.vstack([np.ones(subjects), drawn])
    for protocol, baseline in [
        *WITHOUT_CO_TRAINING.items(),
        ("online", "batch"),
        ("online_co_training", "batch"),
    ]:
        new, old = outcomes[protocol], outcomes[baseline]
        for view in new.ledger.errors:
            changes = {
                "hter": (new.boundary(view, both) - old.boundary(view, both)).mean(axis=0),
                "frr_at_far_1e-4": old.gar(view, both) - new.gar(view, both),
            }
            for measure, change in changes.items():
                low, high = interval(change[1:], subjects)
                verdict = "better" if high < 0 else "worse" if low > 0 else "no clear change"
                yield {
                    "protocol": protocol,
                    "baseline": baseline,
                    "view": view,
                    "measure": measure,
                    "change": change[0],
                    "change_low": low,
                    "change_high": high,
                    "verdict": verdict,
                }


def _correlations(trials: Trials) -> pd.DataFrame:
    """The impostors' correlation is over a spread of the probes."""
    stride, row = 1 + trials.probes.scores[0].size // GLANCE, {}
    genuine = trials.genuine(slice(None))
    for name, scores in {
        "genuine": trials.probes.scores[:, genuine],
        "impostor": trials.probes.scores[:, ::stride][:, ~genuine[::stride]],
    }.items():
        row[name] = pd.Series(scores[0]).corr(pd.Series(scores[1]))
    return pd.DataFrame([row | {"split": trials.split}])
