"""One decision from several views: the paper's SVM, and three controls."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from coupdate.classifiers.cells import Cells
from coupdate.classifiers.interior import solve_hinge
from coupdate.classifiers.points import best_bias
from coupdate.errors import Unsupported

KNOTS = (2, 4)
"""In impostor standard deviations. Each input gets a new slope from here on, since one matcher's
tail can say far more than another's."""
MERGED_WITHIN = 0.25
"""In the same unit. Points of one class in a box of this side become one weighted point."""
GREATEST_ODDS = 500
"""Impostors outweigh genuine scores by at most this. It keeps the boundary near the low FAR at
which the fusion is judged, however many subjects there are."""

Fuse = Callable[[np.ndarray], np.ndarray]
"""From inputs [view, instance] to one value an instance."""


def standardiser(training: Cells) -> Callable[[np.ndarray], np.ndarray]:
    """To units of the training impostors' standard deviation."""
    if training.genuine.all() or not training.genuine.any():
        raise Unsupported(
            "The initial subjects have no genuine or no impostor scores. Raise initial_share."
        )
    weights = np.where(training.genuine, 0, training.weight)
    mean = np.average(training.scores, axis=1, weights=weights, keepdims=True)
    variance = np.average((training.scores - mean) ** 2, axis=1, weights=weights, keepdims=True)
    spread = np.where(variance > 0, np.sqrt(variance), 1)
    return lambda inputs: (inputs - mean) / spread


def with_knots(z: np.ndarray) -> np.ndarray:
    """Features whose weighted sum is a bent line in each view."""
    return np.vstack([z, *(np.maximum(z - knot, 0) for knot in KNOTS)])


class Merged(NamedTuple):
    """Standardised training points [view, point], few enough to fit at once."""

    z: np.ndarray
    genuine: np.ndarray
    weight: np.ndarray


def merged(z: np.ndarray, training: Cells) -> Merged:
    """The points `z` [view, cell], with near ones of a class replaced by their weighted mean."""
    box = training.genuine.astype(np.int64)
    for side in np.floor(z / MERGED_WITHIN).astype(np.int64):
        box = pd.factorize(box * (1 + np.ptp(side)) + side - side.min())[0]
    weight = np.bincount(box, training.weight)
    centres = np.array([np.bincount(box, training.weight * view) / weight for view in z])
    return Merged(centres, np.bincount(box, training.genuine) > 0, weight)


def svm_fusion(training: Cells) -> Fuse:
    """A linear SVM on the bent inputs. Its boundary is at 0."""
    standardised = standardiser(training)
    z, genuine, weight = merged(standardised(training.scores), training)
    rows, signs = np.ascontiguousarray(with_knots(z).T), np.where(genuine, 1.0, -1.0)
    odds = weight[~genuine].sum() / weight[genuine].sum()
    costs = weight * np.where(genuine, 1, min(1, GREATEST_ODDS / odds))
    w, _ = solve_hinge(rows, np.zeros(len(rows), int), signs, costs, rows.shape[1])
    bias = best_bias(rows @ w, signs, costs)
    return lambda inputs: w @ with_knots(standardised(inputs)) + bias


def sum_fusion(training: Cells) -> Fuse:
    """The sum of the standardised scores."""
    standardised = standardiser(training)
    return lambda scores: standardised(scores).sum(axis=0)


def logistic_fusion(training: Cells) -> Fuse:
    """The log odds that a comparison is genuine, linear in the scores."""
    standardised = standardiser(training)
    log_odds = _log_odds(*merged(standardised(training.scores), training))
    return lambda scores: log_odds(standardised(scores))


def likelihood_ratio_fusion(training: Cells) -> Fuse:
    """The sum of each view's own log likelihood ratio: the best rule if views are independent.

    It is given as log odds, at the training set's share of genuine comparisons.
    """
    standardised, genuine = standardiser(training), training.genuine
    prior = np.log(genuine.sum() / training.weight[~genuine].sum())
    points = (merged(z[None], training) for z in standardised(training.scores))
    views = [_log_odds(with_knots(z), *rest) for z, *rest in points]
    return lambda scores: (
        prior
        + sum(
            log_odds(with_knots(z[None])) - prior
            for log_odds, z in zip(views, standardised(scores), strict=True)
        )
    )


def _log_odds(features: np.ndarray, genuine: np.ndarray, weight: np.ndarray) -> Fuse:
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(features.T, genuine, weight)
    return lambda features: model.coef_[0] @ features + model.intercept_[0]
