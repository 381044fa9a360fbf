"""An SVM for a single score, with scikit-learn's conventions."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from coupdate.classifiers.linear import Line, solve_linear
from coupdate.classifiers.points import Points, Solution
from coupdate.classifiers.rbf import solve_rbf
from coupdate.errors import InputError

NO_POINTS = Points(np.empty(0), np.empty(0))


@dataclass(eq=False)
class ScoreSVM:
    """A soft-margin SVM. However its points came and went, it equals a batch fit on those it holds.

    The linear kernel is solved exactly, and the RBF kernel to a relative duality gap of 1e-7.
    """

    kernel: Literal["linear", "rbf"] = "linear"
    C: float = 1.0
    gamma: float = 1.0
    class_weight: dict[Any, float] | Literal["balanced"] | None = None

    def __post_init__(self) -> None:
        self._points: dict[Any, Points] = {}

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._solve(_by_class(X, y, sample_weight))

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: Any = None,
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
        if len(self._points) == 2:
            self._points = {
                label: points.where(sign * self._fitted()(points.x) <= 1 + 1e-4)
                for sign, (label, points) in zip((-1, 1), self._points.items(), strict=True)
            }
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Positive for the greater of the two labels."""
        return self._fitted()(_scores(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_.take(positive.astype(int), mode="clip")

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return float(np.mean(self.predict(X) == np.ravel(y)))

    @property
    def n_points_(self) -> int:
        """How many distinct points it holds."""
        return sum(len(points.x) for points in self._points.values())

    @property
    def intercept_(self) -> np.ndarray:
        return np.array([self._fitted().bias])

    @property
    def coef_(self) -> np.ndarray:
        if not isinstance(line := self._fitted(), Line):
            raise AttributeError("coef_ exists only for the linear kernel")
        return np.array([[line.slope]])

    @property
    def support_vectors_(self) -> np.ndarray:
        """[n, 1]: the negative class's first. Equal scores of a class appear once."""
        return self._support()[0][:, None]

    @property
    def dual_coef_(self) -> np.ndarray:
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
        """The decision value of the worst misclassified negative; with none, the margin, 1."""
        return self._worst_error(self._problem[0], 1)

    @property
    def impostor_threshold_(self) -> float:
        """The same for the other side, as a distance: confident below minus this."""
        return self._worst_error(self._problem[1], -1)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        vars(self).update(type(self)(**self.get_params() | params).get_params())
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags  # only scikit-learn calls this

        return Tags(
            "classifier",
            TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_class=False),
        )

    def _change(self, changes: dict[Any, Points]) -> Self:
        held = self._points
        return self._solve(
            held | {label: held.get(label, NO_POINTS).plus(p) for label, p in changes.items()}
        )

    def _solve(self, points: dict[Any, Points]) -> Self:
        """Nothing changes unless the points are valid."""
        positive = all(not isinstance(value, str) and value > 0 for value in (self.C, self.gamma))
        if self.kernel not in ("linear", "rbf") or not positive:
            raise InputError(
                "The kernel must be 'linear' or 'rbf', and C and gamma positive numbers."
            )
        points = {label: points[label] for label in sorted(points) if points[label].weight.any()}
        if not 1 <= len(points) <= 2:
            raise InputError(f"ScoreSVM needs points of one or two classes, not {len(points)}.")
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
        self._points, self.classes_ = points, np.array(list(points))
        return self

    def _weight_of(self, label: Any, points: dict[Any, Points]) -> float:
        if self.class_weight == "balanced":
            return sum(p.weight.sum() for p in points.values()) / (2 * points[label].weight.sum())
        return dict(self.class_weight or {}).get(label, 1)

    def _fitted(self) -> Solution:
        if not hasattr(self, "_solution"):
            raise InputError("Call fit() or partial_fit() first.")
        return self._solution

    def _support(self) -> tuple[np.ndarray, np.ndarray]:
        negative, positive = self._fitted().alphas()
        x, signed = (
            np.concatenate([p.x for p in self._problem]),
            np.concatenate([-negative, positive]),
        )
        return x[signed != 0], signed[signed != 0]

    def _worst_error(self, points: Points, side: int) -> float:
        x = points.x[[0, -1]] if len(points.x) and self.kernel == "linear" else points.x
        return float((side * self._fitted()(x)).max(initial=0)) or 1.0


def _scores(X: ArrayLike) -> np.ndarray:
    scores = np.asarray(X, float)
    if scores.ndim > 2 or (scores.ndim == 2 and scores.shape[1] != 1):
        raise InputError(f"ScoreSVM takes one score a row, not an array of shape {scores.shape}.")
    return scores.ravel()


def _by_class(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> dict[Any, Points]:
    scores, labels = _scores(X), np.ravel(y)
    weights = None if sample_weight is None else np.ravel(sample_weight).astype(float)
    if len(scores) != len(labels) or not np.isfinite(scores).all():
        raise InputError("X and y must be of one length, and every score finite.")
    if weights is not None and not (len(weights) == len(scores) and (weights > 0).all()):
        raise InputError("sample_weight needs a positive weight for each score.")
    return {
        label: Points.of(scores[own := labels == label], None if weights is None else weights[own])
        for label in np.unique(labels).tolist()
    }
