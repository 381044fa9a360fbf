"""A linear SVM by Mehrotra's interior-point method, for features that are zero outside a window.

It minimises |w|^2 / 2 + sum(cost * max(0, 1 - sign * (features . w + b))). The windows make the
Newton system banded, so a step costs time in proportion to the number of points.
"""

import numpy as np

from coupdate.compiled import kernel

GAP = 1e-10
"""The duality gap at which to stop, relative to the objective."""
MOST_STEPS = 100
TO_BOUNDARY = 0.995


@kernel
def _factor(band: np.ndarray) -> None:
    """Cholesky's factor in place. band[i, k] is the entry in row i + k of column i."""
    size, width = band.shape
    for i in range(size):
        pivot = np.sqrt(max(band[i, 0], 1.0))  # the identity is a term of the matrix
        for k in range(width):
            band[i, k] /= pivot
        band[i, 0] = pivot
        for k in range(1, min(width, size - i)):
            for m in range(width - k):
                band[i + k, m] -= band[i, k] * band[i, k + m]


@kernel
def _back_substitute(band: np.ndarray, x: np.ndarray) -> None:
    size, width = band.shape
    for i in range(size):
        x[i] /= band[i, 0]
        for k in range(1, min(width, size - i)):
            x[i + k] -= band[i, k] * x[i]
    for i in range(size - 1, -1, -1):
        for k in range(1, min(width, size - i)):
            x[i] -= band[i, k] * x[i + k]
        x[i] /= band[i, 0]


@kernel
def _dot(features: np.ndarray, starts: np.ndarray, point: int, w: np.ndarray) -> float:
    total = 0.0
    for k in range(features.shape[1]):
        total += features[point, k] * w[starts[point] + k]
    return total


@kernel
def _add(
    features: np.ndarray, starts: np.ndarray, point: int, amount: float, to: np.ndarray
) -> None:
    for k in range(features.shape[1]):
        to[starts[point] + k] += amount * features[point, k]


@kernel
def solve_hinge(
    features: np.ndarray, starts: np.ndarray, signs: np.ndarray, costs: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """w and alpha. A point's features are the entries of a `size`-vector from its start on."""
    count, width = features.shape
    w, bias = np.zeros(size), 0.0
    # At the optimum alpha * slack = 0 and room * loss = 0, where room = cost - alpha.
    alpha, room, slack, loss = costs / 2, costs / 2, np.ones(count), np.ones(count)
    d_alpha, d_slack, d_loss = np.zeros(count), np.zeros(count), np.zeros(count)
    newton_weight, shortfall, base_d_alpha = np.empty(count), np.empty(count), np.empty(count)
    for _ in range(MOST_STEPS):
        band, column = np.zeros((size, width)), np.zeros(size)
        gap = objective = total_weight = total_cost = infeasible = 0.0
        for p in range(count):
            shortfall[p] = 1 + slack[p] - loss[p] - signs[p] * (_dot(features, starts, p, w) + bias)
            newton_weight[p] = 1 / (loss[p] / room[p] + slack[p] / alpha[p])
            gap += alpha[p] * slack[p] + room[p] * loss[p]
            objective, total_weight, total_cost = (
                objective + alpha[p],
                total_weight + newton_weight[p],
                total_cost + costs[p],
            )
            infeasible = max(infeasible, abs(shortfall[p]))
            _add(features, starts, p, newton_weight[p], column)
            for k in range(width):
                row, amount = band[starts[p] + k], newton_weight[p] * features[p, k]
                for m in range(width - k):
                    row[m] += amount * features[p, k + m]
        if gap < GAP * objective and infeasible < 1e-6:
            break
        band[:, 0] += 1
        _factor(band)
        response = column.copy()
        _back_substitute(band, response)

        centre = step = 0.0
        d_w, d_bias = np.zeros(size), 0.0
        for corrector in range(2):
            d_w, rest, pivot = -w, 0.0, total_weight
            for p in range(count):
                target, correction = centre * costs[p], corrector * d_alpha[p]
                d_slack[p] = (target - correction * d_slack[p]) / alpha[p] - slack[p]
                d_loss[p] = (target + correction * d_loss[p]) / room[p] - loss[p]
                base_d_alpha[p] = newton_weight[p] * (shortfall[p] - d_loss[p] + d_slack[p])
                _add(features, starts, p, signs[p] * (alpha[p] + base_d_alpha[p]), d_w)
                rest += signs[p] * (alpha[p] + base_d_alpha[p])
            _back_substitute(band, d_w)
            for i in range(size):
                rest, pivot = rest - column[i] * d_w[i], pivot - column[i] * response[i]
            d_bias = rest / max(pivot, 1e-16 * total_weight)
            for i in range(size):
                d_w[i] -= d_bias * response[i]
            steepest = TO_BOUNDARY
            for p in range(count):
                d_alpha[p] = base_d_alpha[p] - newton_weight[p] * signs[p] * (
                    _dot(features, starts, p, d_w) + d_bias
                )
                d_slack[p] -= slack[p] / alpha[p] * d_alpha[p]
                d_loss[p] += loss[p] / room[p] * d_alpha[p]
                steepest = max(steepest, -d_alpha[p] / alpha[p], d_alpha[p] / room[p])
                steepest = max(steepest, -d_slack[p] / slack[p], -d_loss[p] / loss[p])
            step = TO_BOUNDARY / steepest
            centre = max(1 - step, 0.1) ** 2 * gap / (2 * total_cost)

        bias += step * d_bias
        for i in range(size):
            w[i] += step * d_w[i]
        for p in range(count):
            alpha[p], room[p] = alpha[p] + step * d_alpha[p], room[p] - step * d_alpha[p]
            slack[p], loss[p] = slack[p] + step * d_slack[p], loss[p] + step * d_loss[p]
    return w, alpha
