"""The RBF SVM on a line.

A Gaussian kernel is, to nine digits, the product of narrower Gaussians on a fixed grid, of which
each score touches WINDOW. That makes the problem linear and banded. Neighbouring points on one side
of the margin act as their mean, so the solver starts from a few groups, and splits those that
straddle the margin until none does. The answer is then that of the full problem.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from coupdate.classifiers.interior import solve_hinge
from coupdate.classifiers.points import Points, best_bias
from coupdate.compiled import kernel

SPACING = 0.33
"""Of the grid, in units of 1 / sqrt(gamma)."""
WINDOW, DEGREE = 22, 11
"""Within one cell of the grid, each feature is a polynomial of this degree."""
TOLERANCE = 1e-7
"""The duality gap of the full problem at which to stop, relative to its objective."""
PIECES = 8
MOST_ROUNDS = 50


@cache
def _polynomials() -> np.ndarray:
    """[power, feature], for a position in the cell from -1 to 1."""
    nodes = np.polynomial.chebyshev.chebpts1(DEGREE + 1)
    distance = SPACING * (nodes[:, None] / 2 - (np.arange(WINDOW) - (WINDOW - 1) / 2))
    values = np.sqrt(2 * SPACING / np.sqrt(np.pi)) * np.exp(-2 * distance**2)
    return np.polynomial.polynomial.polyfit(nodes, values, DEGREE)


@dataclass(frozen=True)
class Curve:
    scale: float
    """Cells to a unit of score."""
    cells: np.ndarray
    coefficients: np.ndarray
    """[cell, power]. Outside these cells the decision value is the bias."""
    bias: float
    squared_norm: float
    dual: tuple[np.ndarray, np.ndarray] = (np.empty(0), np.empty(0))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return _evaluate(
            np.ravel(x) * self.scale, self.cells, self.coefficients, self.bias
        ).reshape(x.shape)

    def alphas(self) -> tuple[np.ndarray, np.ndarray]:
        return self.dual


def solve_rbf(negative: Points, positive: Points, gamma: float) -> Curve:
    """The optimal curve, to TOLERANCE, for two classes of sorted points weighted by their costs."""
    scale, split = np.sqrt(gamma) / SPACING, len(negative.x)
    x, costs = (
        np.concatenate([negative.x, positive.x]),
        np.concatenate([negative.weight, positive.weight]),
    )
    position = x * scale
    cell = np.floor(position)
    firsts = np.union1d(np.flatnonzero(np.diff(cell)) + 1, [0, split])
    # Only the stretches of the grid near some point get features.
    grid = np.unique(np.add.outer(cell[firsts], np.arange(WINDOW)))
    cells = np.unique(np.add.outer(cell[firsts], np.arange(1 - WINDOW, WINDOW)))
    windows = cells[:, None] + np.arange(WINDOW)
    slots = np.searchsorted(grid, windows).clip(max=len(grid) - 1)
    for _ in range(MOST_ROUNDS):
        moments = _moments(position, costs, firsts)
        features, signs = (
            moments / moments[:, :1] @ _polynomials(),
            np.where(firsts < split, -1.0, 1.0),
        )
        group_costs, starts = moments[:, 0].copy(), np.searchsorted(grid, cell[firsts])
        w, alpha = solve_hinge(features, starts, signs, group_costs, len(grid))
        values = (features * w[starts[:, None] + np.arange(WINDOW)]).sum(axis=1)
        coefficients = np.where(grid[slots] == windows, w[slots], 0) @ _polynomials().T
        curve = Curve(scale, cells, coefficients, best_bias(values, signs, group_costs), w @ w)
        sizes = np.diff(firsts, append=len(x))
        excess = _hidden_loss(curve(x), costs, firsts, signs)
        allowed = TOLERANCE * (alpha.sum() - curve.squared_norm / 2)
        if excess.sum() <= allowed:
            break
        coarse = excess > allowed / len(firsts)
        cuts = firsts[coarse, None] + sizes[coarse, None] * np.arange(1, PIECES) // PIECES
        firsts = np.union1d(firsts, cuts)
    share = np.where(signs * (values + curve.bias) > 1 + 1e-4, 0, alpha / group_costs)
    alphas = np.repeat(share, sizes) * costs
    return replace(curve, dual=(alphas[:split], alphas[split:]))


@kernel
def _moments(position: np.ndarray, costs: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    moments = np.zeros((len(firsts), DEGREE + 1))
    for group in range(len(firsts)):
        stop, sums = firsts[group + 1] if group + 1 < len(firsts) else len(costs), moments[group]
        middle = np.floor(position[firsts[group]]) + 0.5
        for i in range(firsts[group], stop):
            offset, term = 2 * (position[i] - middle), costs[i]
            for power in range(DEGREE + 1):
                sums[power] += term
                term *= offset
    return moments


@kernel
def _hidden_loss(
    values: np.ndarray, costs: np.ndarray, firsts: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """How much more hinge loss each group's points have than their mean has."""
    excess = np.empty(len(firsts))
    for group in range(len(firsts)):
        inside = outside = 0.0
        for i in range(firsts[group], firsts[group + 1] if group + 1 < len(firsts) else len(costs)):
            shortfall = costs[i] * (1 - signs[group] * values[i])
            inside, outside = inside + max(shortfall, 0.0), outside + max(-shortfall, 0.0)
        excess[group] = min(inside, outside)
    return excess


@kernel
def _evaluate(
    position: np.ndarray, cells: np.ndarray, coefficients: np.ndarray, bias: float
) -> np.ndarray:
    values, row = np.empty(len(position)), 0
    for i in range(len(position)):
        cell = np.floor(position[i])
        # Cells are mostly consecutive, so the last point's row tells where to look.
        row = int(min(max(row + cell - cells[row], 0), len(cells) - 1)) if cell == cell else 0
        if cells[row] != cell:
            row = min(np.searchsorted(cells, cell), len(cells) - 1)
        offset, total = 2 * (position[i] - cell) - 1, 0.0
        if cells[row] == cell:
            for power in range(DEGREE, -1, -1):
                total = total * offset + coefficients[row, power]
        values[i] = total + bias if cell == cell else np.nan
    return values
