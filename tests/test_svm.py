import numpy as np
import pandas as pd
import pytest
from coupdate import InputError, ScoreSVM
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

KERNELS = ["linear", "rbf"]
GRID = np.linspace(-6, 9, 61)[:, None]


def problem(seed):
    """Overlapping, separable, reversed, tied and lopsided cases."""
    rng = np.random.default_rng(seed)
    y = np.r_[1, -1, np.where(rng.random(rng.integers(0, 150)) < rng.choice([0.05, 0.5]), 1, -1)]
    x = rng.standard_normal(len(y)) + (y > 0) * rng.choice([-2, 0, 1, 3, 9])
    options = {
        "C": rng.choice([0.01, 1, 30]),
        "gamma": rng.choice([0.1, 1, 20]),
        "class_weight": [None, "balanced", {1: 7}][seed % 3],
    }
    return x.round(rng.choice([0, 1, 6]))[:, None], y, options


def objectives(svc, X, y):
    """The primal and the dual objective of a fitted SVC: the optimum lies between them."""
    dual = svc.dual_coef_[0]
    kernel = pairwise_kernels(
        svc.support_vectors_, metric=svc.kernel, filter_params=True, gamma=svc.gamma
    )
    loss = svc.C * svc.class_weight_[(y > 0) * 1] @ (1 - y * svc.decision_function(X)).clip(min=0)
    return dual @ kernel @ dual / 2 + loss, np.abs(dual).sum() - dual @ kernel @ dual / 2


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_a_tightly_converged_svc(kernel, seed):
    X, y, options = problem(seed)
    ours, theirs = (
        ScoreSVM(kernel, **options).fit(X, y),
        SVC(kernel=kernel, tol=1e-8, **options).fit(X, y),
    )
    primal, dual = objectives(theirs, X, y)
    assert dual * (1 - 1e-6) <= ours.objective_ <= primal * (1 + 1e-6)
    gaps = ours.decision_function(GRID) - theirs.decision_function(GRID)
    # With balanced classes a whole range of biases can be optimal, and SVC picks one by rounding.
    assert gaps == pytest.approx(
        gaps.mean() if options["class_weight"] == "balanced" else 0, abs=0.02
    )
    kernel_rows = pairwise_kernels(
        GRID, ours.support_vectors_, kernel, filter_params=True, gamma=options["gamma"]
    )
    assert kernel_rows @ ours.dual_coef_[0] + ours.intercept_ == pytest.approx(
        ours.decision_function(GRID), abs=1e-3
    )


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("kernel", KERNELS)
def test_any_additions_and_removals_equal_a_batch_fit(kernel, seed):
    X, y, options = problem(seed)
    rng, held = np.random.default_rng(seed), np.arange(len(y)) == seed % 2  # one class at first
    svm = ScoreSVM(kernel, **options).partial_fit(X[held], y[held])
    for _ in range(12):
        batch = ScoreSVM(kernel, **options).fit(X[held], y[held])
        assert svm.decision_function(GRID) == pytest.approx(batch.decision_function(GRID), abs=1e-9)
        chosen = rng.random(len(y)) < 0.3 if rng.random() < 0.8 else y == rng.choice([-1, 1])
        if rng.random() < 0.6:
            svm.partial_fit(X[chosen & ~held], y[chosen & ~held])
            held |= chosen
        elif (held & ~chosen).any():
            svm.remove(X[chosen & held], y[chosen & held])
            held &= ~chosen


def test_one_class_predicts_that_class():
    for label in (-1, 0, 1):
        assert ScoreSVM().fit([[0.0], [1.0]], [label] * 2).predict([[5.0]]) == [label]


def test_confidence_thresholds_are_the_worst_errors_or_the_margin():
    X, y, _ = problem(4)
    svm = ScoreSVM("rbf", class_weight="balanced").fit(
        X := np.r_[X, [[0.0], [0.0], [2.0], [2.0]]], y := np.r_[y, 1, -1, 1, -1]
    )
    values = svm.decision_function(X)
    assert svm.genuine_threshold_ == pytest.approx(values[y < 0].max())
    assert svm.impostor_threshold_ == pytest.approx(-values[y > 0].min())
    clean = ScoreSVM().fit([0, 1, 5, 6], [0, 0, 1, 1])
    assert (clean.genuine_threshold_, clean.impostor_threshold_) == (1, 1)
    assert clean.support_vectors_.ravel().tolist() == [1, 5]


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_support_vectors_alone_give_the_same_classifier(kernel):
    X, y, _ = problem(7)
    svm = ScoreSVM(kernel).fit(X, y)
    before = svm.decision_function(GRID)
    assert svm.keep_support_vectors().partial_fit([], []).decision_function(GRID) == pytest.approx(
        before, abs=1e-3
    )


def test_a_refused_change_leaves_the_classifier_as_it_was():
    svm = ScoreSVM().fit([0, 1, 5, 6], ["no", "no", "yes", "yes"])
    for change in (
        lambda: svm.remove([5], ["no"]),
        lambda: svm.partial_fit([np.nan], ["no"]),
        lambda: svm.partial_fit([1], ["maybe"]),
        lambda: ScoreSVM("rbf", gamma="scale").fit([1, 2], [0, 1]),
    ):
        with pytest.raises(InputError):
            change()
    assert svm.predict([2.9, 3.1]).tolist() == ["no", "yes"]


def test_works_inside_scikit_learn():
    assert (
        cross_val_score(
            ScoreSVM("rbf"), GRID, GRID[:, 0] > 1, cv=KFold(3, shuffle=True, random_state=0)
        ).mean()
        > 0.9
    )


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_real_matchers_scores(data, kernel):
    scores = pd.read_csv(data / "scores/bssr1/finger-right.csv", index_col=0).to_numpy()[:120, :120]
    X, y = ((scores - scores.mean()) / scores.std()).reshape(-1, 1), 2 * np.eye(120).ravel() - 1
    ours, theirs = ScoreSVM(kernel).fit(X, y), SVC(kernel=kernel, gamma=1, tol=1e-6).fit(X, y)
    assert ours.objective_ == pytest.approx(objectives(theirs, X, y)[0], rel=1e-5)
    assert np.array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize(
    "names", [("impostor", "genuine"), ("zero-effort", "client"), ("no", "yes")]
)
def test_text_labels_give_the_same_thresholds_as_numbers(names):
    X, y = [-3, -2, -1, 2.5, 0, 2, 3, 4], np.repeat([0, 1], 4)
    numbers, words = (ScoreSVM().fit(X, labels) for labels in (y, np.take(names, y)))
    assert numbers.genuine_threshold_ != pytest.approx(numbers.impostor_threshold_)
    assert words.genuine_threshold_ == pytest.approx(numbers.genuine_threshold_)
    assert words.impostor_threshold_ == pytest.approx(numbers.impostor_threshold_)


def test_weights_and_bad_input_are_treated_as_scikit_learn_treats_them():
    X, y, _ = problem(4)
    weights = np.arange(len(y)) % 3
    ours, theirs = (
        model.fit(X, y, weights) for model in (ScoreSVM(), SVC(kernel="linear", tol=1e-8))
    )
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)
    assert ours.score(X, y, sample_weight=weights) == theirs.score(X, y, sample_weight=weights)
    for model in ours, theirs:
        with pytest.raises(ValueError, match=r"finite|NaN"):
            model.predict([[np.nan]])
        with pytest.raises(ValueError, match="class_weight"):
            clone(model).set_params(class_weight={"genuine": 5}).fit(X, y)
        with pytest.raises(NotFittedError):
            clone(model).predict(X)
