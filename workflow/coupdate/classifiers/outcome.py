"""One protocol's run over all folds, reduced to its figures."""

from typing import Any

import numpy as np
import pandas as pd

from coupdate.classifiers.ledger import Ledger, Marker
from coupdate.classifiers.protocols import Protocol, System, Training, controls
from coupdate.classifiers.verification import Verification, ratio, weighted_scores
from coupdate.evaluation.intervals import bound_without_errors, interval
from coupdate.evaluation.rates import ErrorRates

GAR = "gar_at_far_1e-4"
EMPTY_FOR_CONTROLS = ["far", "frr", "train_seconds", "updates", "pseudo_label_precision"]


class Bench:
    """What protocols are run and marked on. The first row of `drawn` counts each subject once."""

    def __init__(self, training: Training, drawn: np.ndarray) -> None:
        self.training, self.marker = training, Marker(training.trials)
        self.resampled = Verification(self.marker.cells, drawn)
        self.whole = Verification(self.marker.cells, drawn[:1])


class Outcome:
    """`verified` and `hter` have a value for each resample. With no protocol, the controls run."""

    def __init__(self, bench: Bench, protocol: Protocol | None, confidence: float = 1) -> None:
        ledger, training, costs = Ledger(bench.marker), bench.training, []
        for fold in training.folds:
            if protocol is None:
                ledger.record(fold, controls(training, fold))
            else:
                system = System(training, fold, protocol, confidence)
                ledger.record(fold, system.steps())
                costs.append(_costs(system))

        is_resolved, drawn = bench.whole.allowed[0] >= 1, bench.resampled.drawn
        self.verified = {
            name: bench.resampled.rates(values) if is_resolved else np.full(len(drawn), np.nan)
            for name, values in ledger.tested.items()
        }
        boundary = {name: ledger.errors(each, drawn) for name, each in ledger.at_boundary.items()}
        self.hter = {name: errors.mean(axis=0) for name, errors in boundary.items()}
        self.pseudo_labels, self.rows, curves = ledger.pseudo_label_table(), [], []
        for position, name in enumerate(ledger.tested):
            rates = _error_rates(bench, ledger.tested[name])
            row = {
                "view": name,
                **with_interval(self.verified[name], drawn.shape[1]),
                "eer": rates.eer,
            }
            row |= dict.fromkeys(EMPTY_FOR_CONTROLS, np.nan)
            if name in boundary:
                row["far"], row["frr"] = boundary[name][:, 0]
            if costs:
                row["train_seconds"], row["updates"], row["scores_learnt"] = np.mean(costs, 0)[
                    position
                ]
                row |= _precision(ledger.pseudo_labels, position)
            self.rows.append(row | (_over_time(bench, ledger, name) if is_resolved else {}))
            far, frr = rates.det(100)
            curves.append(pd.DataFrame({"view": name, "far": far, "frr": frr}))
        self.roc = pd.concat(curves)


def with_interval(verified: np.ndarray, subjects: int) -> dict[str, float]:
    """From the rate on all subjects, followed by its resamples."""
    low, high = interval(verified[1:], subjects)
    # Resampling cannot bring a kind of subject that the study happened to miss.
    low = np.minimum(low, 1 - bound_without_errors(subjects))
    return {GAR: verified[0], f"{GAR}_low": low, f"{GAR}_high": high}


def _costs(system: System) -> list[Any]:
    """Seconds, updates and scores learnt: of each view's classifier, and then of all."""
    each = [(one.seconds, one.updates, one.scores_learnt) for one in system.learners]
    return [*each, np.sum([*each, (system.fusion_seconds, system.switches, 0)], axis=0)]


def _error_rates(bench: Bench, values: np.ndarray) -> ErrorRates:
    cells = bench.marker.cells
    kinds = cells.genuine, ~cells.genuine
    genuine, impostor = (weighted_scores(values[kind], cells.weight[kind]) for kind in kinds)
    return ErrorRates(genuine, impostor)


def _over_time(bench: Bench, ledger: Ledger, name: str) -> dict[str, float]:
    cells, values = bench.marker.cells, ledger.tested[name]
    passed = values > bench.whole.thresholds(values)[0]
    own = [bench.marker.cells_of(fold.probe_rows) for fold in bench.training.folds]
    by_fold = pd.Series([ratio(passed[c] @ (g := cells.genuine[c] * 1), g.sum()) for c in own])
    far, frr = ledger.errors(ledger.at_first_threshold[name], bench.whole.drawn)[:, 0]
    return {
        "gar_fold_sd": by_fold.std(),
        "gar_first": bench.whole.rates(ledger.first[name])[0],
        "gar_last": bench.whole.rates(ledger.last[name])[0],
        "gar_at_first_threshold": 1 - frr,
        "far_at_first_threshold": far,
    }


def _precision(pseudo_labels: np.ndarray, position: int) -> dict[str, float]:
    """Of one view's pseudo-labels or, for the fusion, of all."""
    views = (
        pseudo_labels[position : position + 1] if position < len(pseudo_labels) else pseudo_labels
    )
    right, given = views.sum(axis=(0, 2)).T
    impostor, genuine = ratio(right, given)
    return {
        "pseudo_labels": given.sum(),
        "pseudo_label_precision": float(ratio(right.sum(), given.sum())),
        "impostor_label_precision": impostor,
        "genuine_label_precision": genuine,
    }
