"""An SVM for a single score, as a scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from coupdate.classifiers.linear import Line, solve_linear
from coupdate.classifiers.points import Points, Solution
from coupdate.classifiers.rbf import solve_rbf
from coupdate.errors import InputError

Label = Any
"""A class as the caller names it in `y`: a number, a boolean or a word."""

NO_POINTS = Points(np.empty(0), np.empty(0))


class NotFitted(InputError, NotFittedError):
    """Both our error for bad input and scikit-learn's for this case."""


class ScoreSVM(ClassifierMixin, BaseEstimator):
    """A soft-margin SVM. However its points came and went, it equals a batch fit on those it holds.

    The linear kernel is solved exactly, and the RBF kernel to a relative duality gap of 1e-7.
    The parameters are those of scikit-learn's SVC. X holds one finite score a row.
    """

    _points: dict[Label, Points]

    def __init__(
        self,
        kernel: Literal["linear", "rbf"] = "linear",
        C: float = 1.0,
        gamma: float = 1.0,
        class_weight: dict[Label, float] | Literal["balanced"] | None = None,
    ) -> None:
        self.kernel, self.C, self.gamma, self.class_weight = kernel, C, gamma, class_weight

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Forget all earlier points, and learn from these."""
        return self._solve(_by_class(X, y, sample_weight))

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add points. `classes` is accepted as scikit-learn passes it, but is never needed."""
        return self._change(_by_class(X, y, sample_weight))

    def remove(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Take away points that were added."""
        return self._change(
            {label: p.scaled(-1) for label, p in _by_class(X, y, sample_weight).items()}
        )

    def keep_support_vectors(self) -> Self:
        """Forget the points beyond the margin, as online learning does. The solution stays."""
        solution = self._fitted()
        if len(self._points) == 2:
            self._points = {
                label: points.where(sign * solution(points.x) <= 1 + 1e-4)
                for sign, (label, points) in zip((-1, 1), self._points.items(), strict=True)
            }
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Positive for the greater of the two labels."""
        return self._fitted()(_scores(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each score."""
        positive = self.decision_function(X) > 0
        return self.classes_.take(positive.astype(int), mode="clip")

    @property
    def n_points_(self) -> int:
        """How many distinct points it holds."""
        return sum(len(points.x) for points in self._points.values())

    @property
    def intercept_(self) -> np.ndarray:
        """[1]: the constant term of the decision function."""
        return np.array([self._fitted().bias])

    @property
    def coef_(self) -> np.ndarray:
        """[1, 1]: the slope of the decision function. Only the linear kernel has one."""
        if not isinstance(line := self._fitted(), Line):
            raise AttributeError("coef_ exists only for the linear kernel")
        return np.array([[line.slope]])

    @property
    def support_vectors_(self) -> np.ndarray:
        """[n, 1]: the negative class's first. Equal scores of a class appear once."""
        return self._support()[0][:, None]

    @property
    def dual_coef_(self) -> np.ndarray:
        """[1, n]: each support vector's alpha, negated for the negative class."""
        return self._support()[1][None]

    @property
    def objective_(self) -> float:
        """|w|^2 / 2 plus the weighted hinge loss."""
        solution = self._fitted()
        losses = (
            p.weight @ (1 - sign * solution(p.x)).clip(min=0)
            for sign, p in zip((-1, 1), self._problem, strict=True)
        )
        return float(solution.squared_norm / 2 + sum(losses))

    @property
    def genuine_threshold_(self) -> float:
        """How far into the genuine side the worst impostor lies; with none, the margin, 1."""
        return self._worst_error(self._genuine_side)

    @property
    def impostor_threshold_(self) -> float:
        """The same for the impostors' side. Both are sizes of decision values."""
        return self._worst_error(-self._genuine_side)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _change(self, changes: dict[Label, Points]) -> Self:
        held = getattr(self, "_points", {})
        return self._solve(
            held | {label: held.get(label, NO_POINTS).plus(p) for label, p in changes.items()}
        )

    def _solve(self, points: dict[Label, Points]) -> Self:
        """Nothing changes unless the points are valid."""
        positive = all(not isinstance(value, str) and value > 0 for value in (self.C, self.gamma))
        if self.kernel not in ("linear", "rbf") or not positive:
            raise InputError(
                "The kernel must be 'linear' or 'rbf', and C and gamma positive numbers."
            )
        points = {label: points[label] for label in sorted(points) if points[label].weight.any()}
        if not 1 <= len(points) <= 2:
            raise InputError(f"ScoreSVM needs points of one or two classes, not {len(points)}.")
        self._check_class_weight(list(points))
        problem = [p.scaled(self.C * self._weight_of(label, points)) for label, p in points.items()]
        if len(problem) == 1:
            is_positive = next(iter(points)) not in (-1, 0)
            problem.insert(0 if is_positive else 1, NO_POINTS)
            self._solution: Solution = Line(0, 1 if is_positive else -1, (problem[0], problem[1]))
        elif self.kernel == "linear":
            self._solution = solve_linear(*problem)
        else:
            self._solution = solve_rbf(problem[0], problem[1], self.gamma)
        self._problem: list[Points] = problem
        self._points = points
        self.classes_, self.n_features_in_ = np.array(list(points)), 1
        return self

    def _check_class_weight(self, labels: list[Label]) -> None:
        if self.class_weight in (None, "balanced"):
            return
        if (
            not isinstance(self.class_weight, dict)
            or min(self.class_weight.values(), default=1) <= 0
        ):
            raise InputError("class_weight must be None, 'balanced' or a dict of positive weights.")
        if len(labels) == 2 and (
            unknown := [key for key in self.class_weight if key not in labels]
        ):
            raise InputError(f"class_weight names {unknown}, and the classes are {labels}.")

    def _weight_of(self, label: Label, points: dict[Label, Points]) -> float:
        if self.class_weight == "balanced":
            return sum(p.weight.sum() for p in points.values()) / (2 * points[label].weight.sum())
        return dict(self.class_weight or {}).get(label, 1)

    def _fitted(self) -> Solution:
        if not hasattr(self, "_solution"):
            raise NotFitted("Call fit() or partial_fit() first.")
        return self._solution

    def _support(self) -> tuple[np.ndarray, np.ndarray]:
        negative, positive = self._fitted().alphas()
        x, signed = (
            np.concatenate([p.x for p in self._problem]),
            np.concatenate([-negative, positive]),
        )
        return x[signed != 0], signed[signed != 0]

    @property
    def _genuine_side(self) -> int:
        """1 if the genuine class has the positive decision values, else -1.

        Of two numbers, the greater is genuine. Of two words, it is `genuine`, or else the class
        with the higher scores: their alphabetical order says nothing.
        """
        self._fitted()
        if len(self.classes_) == 1 or not isinstance(self.classes_[0], str):
            return 1
        negative, positive = (
            (label.lower() == "genuine", np.average(points.x, weights=points.weight))
            for label, points in zip(self.classes_, self._problem, strict=True)
        )
        return 1 if positive > negative else -1

    def _worst_error(self, side: int) -> float:
        """How far the other class reaches into one side of the boundary."""
        points = self._problem[0 if side > 0 else 1]
        x = points.x[[0, -1]] if len(points.x) and self.kernel == "linear" else points.x
        return float((side * self._fitted()(x)).max(initial=0)) or 1.0


def _scores(X: ArrayLike) -> np.ndarray:
    scores = np.asarray(X, float)
    if scores.ndim > 2 or (scores.ndim == 2 and scores.shape[1] != 1):
        raise InputError(f"ScoreSVM takes one score a row, not an array of shape {scores.shape}.")
    if not np.isfinite(scores).all():
        raise InputError("Every score must be finite. Leave out failures before you call ScoreSVM.")
    return scores.ravel()


def _by_class(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> dict[Label, Points]:
    scores, labels = _scores(X), np.ravel(y)
    weights = None if sample_weight is None else np.ravel(sample_weight).astype(float)
    if len(scores) != len(labels):
        raise InputError("X and y must be of one length.")
    if weights is not None:
        if len(weights) != len(scores) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("sample_weight needs a weight of zero or more for each score.")
        scores, labels, weights = (each[weights > 0] for each in (scores, labels, weights))
    return {
        label: Points.of(scores[own := labels == label], None if weights is None else weights[own])
        for label in np.unique(labels).tolist()
    }
