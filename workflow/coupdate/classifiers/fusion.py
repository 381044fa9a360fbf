"""One decision from two views: an SVM, and logistic regression and the sum as controls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from coupdate.classifiers.interior import solve_hinge
from coupdate.classifiers.points import best_bias
from coupdate.classifiers.trials import Labelled

KNOT = 2
"""In impostor standard deviations. Each input gets a second slope from here on, since one matcher's
tail can say far more than another's."""
GREATEST_ODDS = 500
"""Impostors outweigh genuine scores by at most this. It keeps the boundary near the low FAR at
which the fusion is judged, however many subjects there are."""
HARDEST, THINNED = 1500, 1000
NEWTON_STEPS = 25

Fuse = Callable[[np.ndarray], np.ndarray]
"""From inputs [view, instance] to decision values."""


class Training(NamedTuple):
    """Labelled scores, with the easy impostors thinned and weighted up."""

    scores: np.ndarray
    genuine: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, labelled: Labelled, earlier: "Training | None" = None) -> Self:
        new = (*labelled, np.ones(len(labelled.genuine)))
        scores, genuine, weight = (
            (np.concatenate(parts, axis=-1) for parts in zip(earlier, new, strict=True))
            if earlier
            else new
        )
        kept = genuine.copy()
        for ranking in (
            *scores,
            (scores / scores.std(axis=1, keepdims=True, dtype=float).clip(min=1e-30)).sum(axis=0),
        ):
            hardest = min(len(kept), HARDEST + int(genuine.sum()))
            kept |= ranking >= np.partition(ranking, -hardest)[-hardest]
        easy = np.flatnonzero(~kept)
        # One point in each equal stretch of the easy ones' weight stands for that stretch.
        total = np.cumsum(weight[easy])
        marks = (np.arange(THINNED) + 0.5) / THINNED * weight[easy].sum()
        picked, times = np.unique(
            easy[np.searchsorted(total, marks)] if len(easy) else easy, return_counts=True
        )
        rows = np.concatenate([np.flatnonzero(kept), picked])
        return cls(
            scores[:, rows],
            genuine[rows],
            np.concatenate([weight[kept], times * weight[easy].sum() / THINNED]),
        )


@dataclass(frozen=True)
class Standardiser:
    """To units of the training impostors' standard deviation."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, training: Training) -> Self:
        weights = training.weight * ~training.genuine
        mean = np.average(inputs, axis=1, weights=weights, keepdims=True)
        spread = np.sqrt(np.average((inputs - mean) ** 2, axis=1, weights=weights, keepdims=True))
        return cls(mean, np.where(spread > 0, spread, 1))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - self.mean) / self.spread


def svm_fusion(inputs: np.ndarray, training: Training) -> Fuse:
    standardised = Standardiser.of(inputs, training)

    def features(inputs: np.ndarray) -> np.ndarray:
        z = standardised(inputs)
        return np.vstack([z, (z - KNOT).clip(min=0)])

    rows, signs = np.ascontiguousarray(features(inputs).T), np.where(training.genuine, 1.0, -1.0)
    odds = training.weight[~training.genuine].sum() / training.genuine.sum()
    costs = training.weight * np.where(training.genuine, 1, min(1, GREATEST_ODDS / odds))
    w, _ = solve_hinge(rows, np.zeros(len(rows), int), signs, costs, rows.shape[1])
    bias = best_bias(rows @ w, signs, costs)
    return lambda inputs: w @ features(inputs) + bias


def logistic_fusion(training: Training) -> Fuse:
    standardised = Standardiser.of(training.scores, training)
    rows = np.column_stack([*standardised(training.scores), np.ones(len(training.weight))])
    w, penalty = np.zeros(3), np.diag([1, 1, 1e-9])
    for _ in range(NEWTON_STEPS):
        chance = (1 + np.tanh(rows @ w / 2)) / 2
        gradient = rows.T @ (training.weight * (chance - training.genuine)) + penalty @ w
        w -= np.linalg.solve(
            rows.T * (training.weight * chance * (1 - chance)) @ rows + penalty, gradient
        )
    return lambda scores: w[:2] @ standardised(scores) + w[2]


def sum_fusion(training: Training) -> Fuse:
    standardised = Standardiser.of(training.scores, training)
    return lambda scores: standardised(scores).sum(axis=0)
