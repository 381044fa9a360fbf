from functools import partial

import numpy as np
import pytest
from coupdate import InputError, error_rates
from coupdate.evaluation import summary
from coupdate.evaluation.excerpt import Excerpt
from coupdate.evaluation.rates import ErrorRates, condensed
from coupdate.evaluation.summary import evaluate
from coupdate.evaluation.thresholds import subsets, zero_far_thresholds
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score, roc_curve

from tests.populations import store_of, vectors


@pytest.mark.parametrize("seed", range(40))
def test_rates_agree_with_scikit_learn_whole_or_in_blocks(seed):
    rng = np.random.default_rng(seed)
    digits = rng.integers(0, 4)
    genuine = rng.normal(rng.uniform(-1, 5), 1, rng.integers(1, 60)).round(digits)
    impostor = rng.normal(0, 1, rng.integers(100, 300)).round(digits)
    labels, scores = np.r_[np.ones(len(genuine)), np.zeros(len(impostor))], np.r_[genuine, impostor]
    far, gar, _ = roc_curve(labels, scores, drop_intermediate=False)
    whole = error_rates(genuine, impostor)
    for rates in whole, ErrorRates(whole.genuine, condensed(genuine, np.array_split(impostor, 4))):
        assert rates.eer == pytest.approx(np.interp(0, far + gar - 1, far))
        assert rates.roc_error_area == pytest.approx(1 - roc_auc_score(labels, scores))
        for limit in (0, 0.01, 0.07, 0.5):
            assert rates.frr_at(limit) == pytest.approx(1 - gar[far <= limit].max())
        curve = set(zip(far.round(9), gar.round(9), strict=True))
        assert {(round(a, 9), round(1 - r, 9)) for a, r in zip(*whole.det(), strict=True)} <= curve


def test_one_impostor_above_every_genuine_score_makes_zero_far_one():
    assert error_rates([5, 6, 7, 8], [1, 2, 3, 9]).zero_far == 1


def test_ties_are_one_step():
    assert error_rates([5] * 5 + [9] * 5, [5] * 15 + [1] * 985).frr_at(0.01) == 0.5


def test_nan_is_a_counted_failure():
    rates = error_rates([3, 4, np.nan], [1, 2])
    assert (rates.eer, rates.failures) == (0, 1)


def test_too_few_scores_are_said_to_be():
    with pytest.warns(UserWarning, match="too few"):
        assert np.isnan(error_rates([3], [1, 2]).frr_at(1e-4))
    with pytest.raises(InputError):
        error_rates([], [1])


def scored(seed, subjects=8, samples=6, **shape):
    points = vectors(np.random.default_rng(seed), subjects, samples, **shape).reshape(
        subjects * samples, -1
    )
    return -cdist(points, points).astype(np.float32), np.repeat(np.arange(subjects), samples)


@pytest.mark.parametrize("symmetric", [True, False])
def test_thresholds_are_the_highest_impostor_score_in_nested_subsets(tmp_path, symmetric):
    scores, subjects = scored(0)
    if not symmetric:
        scores += np.random.default_rng(0).random(scores.shape, np.float32)
    store, smaller = store_of(tmp_path / "v", scores, subjects, symmetric), False
    for fraction, each in ((0.2, 2), (0.5, 3), (1, 6)):
        chosen = subsets(store, fraction, 3, seed=1)
        assert (chosen >= smaller).all() and (chosen.reshape(3, 8, 6).sum(axis=2) == each).all()
        smaller = chosen
        for row in zero_far_thresholds(store, fraction, 3, seed=1).itertuples():
            own, seen = subjects == int(row.subject), chosen[row.repeat]
            assert row.threshold == scores[np.ix_(seen & ~own, seen & own)].max()


def test_the_table_does_not_depend_on_row_order(tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "Excerpt", partial(Excerpt, tail_size=50, body_size=200))
    scores, subjects = scored(1)
    one, other = (
        evaluate(store_of(tmp_path / "v", scores, subjects, True, seed), 1) for seed in (0, 1)
    )
    assert one["matchers"].equals(other["matchers"])


def test_intervals_cover_the_populations_eer(tmp_path):
    scores, subjects = scored(99, subjects=400)
    same = subjects[:, None] == subjects
    truth = error_rates(scores[same & ~np.eye(len(same), dtype=bool)], scores[~same]).eer
    rows = [
        evaluate(store_of(tmp_path / "v", *scored(seed, subjects=25), True), seed)["matchers"].iloc[
            0
        ]
        for seed in range(30)
    ]
    assert sum(row["eer_low"] <= truth <= row["eer_high"] for row in rows) >= 26
    assert np.mean([row["eer_high"] - row["eer_low"] for row in rows]) < 6 * np.std(
        [row["eer"] for row in rows]
    )


def test_no_errors_give_an_upper_bound(tmp_path):
    row = evaluate(store_of(tmp_path / "v", *scored(0, noise=0.01, drift=0), True), 1)[
        "matchers"
    ].iloc[0]
    assert row["eer"] == row["eer_low"] == 0
    assert (1 - row["eer_high"]) ** 8 == pytest.approx(0.05)
