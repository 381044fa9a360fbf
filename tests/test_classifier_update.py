from dataclasses import replace

import numpy as np
import pytest
from coupdate import error_rates
from coupdate.classifiers import fusion
from coupdate.classifiers.cells import Detail, excerpt_of
from coupdate.classifiers.cohort import normalised
from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.learners import Learner, co_train, enrol
from coupdate.classifiers.ledger import Ledger
from coupdate.classifiers.outcome import GAR, Bench, Outcome, with_interval
from coupdate.classifiers.protocols import PROTOCOLS, Output, Step, System, Training
from coupdate.classifiers.trials import Labelled, load_trials, make_folds
from coupdate.classifiers.verification import Verification
from coupdate.config.classifiers import Classifiers
from coupdate.config.file import read_config
from coupdate.evaluation.intervals import resampled_subjects
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from tests.populations import store_of, synthetic_trials, vectors, with_probes_changed
from tests.studies import ROOT

SETTINGS = Classifiers(confidence=0.3, confidence_sweep=[], steps=10)


def trials_of(folder, subjects=30, samples=8, views="ab"):
    rng, stores = np.random.default_rng(0), []
    for name in views:
        points = vectors(rng, subjects, samples, noise=0.55).reshape(subjects * samples, -1)
        stores.append(
            store_of(folder / name, -cdist(points, points), np.arange(len(points)) // samples, True)
        )
    return load_trials(stores, False, 1)


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return trials_of(tmp_path_factory.mktemp("scores"))


def bench_of(trials):
    return Bench(Training(trials, SETTINGS, 1), np.ones((2, trials.subjects)))


def row_of(bench, protocol, view="fusion"):
    return next(row for row in Outcome(bench, PROTOCOLS.get(protocol)).rows if row["view"] == view)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_scrambling_the_tested_probes_labels_changes_no_model(protocol):
    trials = synthetic_trials([2.5, 3], subjects=25, probes=6)  # so small that nothing is thinned
    rows = next(make_folds(trials, SETTINGS, 1)).probe_rows
    labels = trials.probes.subject.copy()
    labels[rows] = np.random.default_rng(0).permutation(labels[rows])
    grid = trials.probes._replace(subject=labels)
    trainings = [
        Training(t, SETTINGS, 1) for t in (trials, replace(trials, probes=grid, for_fusion=grid))
    ]
    systems = [System(each, each.folds[0], PROTOCOLS[protocol], 0.3) for each in trainings]
    scores = trials.probes.scores[:, rows[0]]
    for one, other in zip(*(system.steps() for system in systems), strict=True):
        assert np.array_equal(one.pseudo_labels, other.pseudo_labels)
        assert one.model["fusion"].answer(scores) == pytest.approx(
            other.model["fusion"].answer(scores)
        )
    updates = [[learner.updates for learner in system.learners] for system in systems]
    assert updates[0] == updates[1] and all(updates[0]) == (
        "online" in protocol or "co_" in protocol
    )


@pytest.mark.parametrize(
    "samples", [2, 5], ids=["one genuine score a subject", "two gallery samples"]
)
def test_folds_learn_from_different_subjects_and_none_from_those_it_tests(tmp_path, samples):
    trials, tested_rows, learnt = trials_of(tmp_path, 12, samples), [], set()
    assert (trials.for_classifiers is trials.probes) == (samples == 2)
    training = Training(trials, SETTINGS, 1)
    for fold in training.folds:
        at_once = fold.labelled(0, fold.enrolled).scores[0]
        in_turn = np.hstack(
            [fold.labelled(rank, rank + 1).scores[0] for rank in range(fold.enrolled)]
        )
        assert sorted(at_once) == sorted(in_turn)
        labelled = {*at_once, *training.among(fold, fold.enrolled).scores[0]}
        assert not labelled & set(trials.probes.scores[0, fold.probe_rows].ravel())
        tested_rows += fold.probe_rows.tolist()
        learnt.add(frozenset(at_once))
    assert sorted(tested_rows) == list(range(len(trials.probes.subject))) and len(learnt) == 5


def learners(count=2):
    """Their boundaries are at 0, and their worst errors near -1 and 1."""
    scores = np.array([-4, -3, -2, 1, -1, 2, 3, 4.0])
    return [Learner(scores, np.arange(8) >= 4, SETTINGS) for _ in range(count)]


def test_online_learning_takes_the_errors_alone():
    pair = learners()
    enrol(pair, Labelled(np.array([[3, -3, -0.5], [3, -3, 0.5]]), np.array([True, False, True])))
    assert [learner.updates for learner in pair] == [1, 0]


@pytest.mark.parametrize(("disagree", "agreed"), [(True, 0), (False, 1)])
def test_a_confident_classifier_teaches_an_unsure_one(disagree, agreed):
    scores = np.array([[3, 0.5, 3, 3, 0.5], [-0.5, -3, 0.5, -3, -0.5]])
    labels = co_train(learners(), scores, Classifiers(require_disagreement=disagree))
    assert labels.tolist() == [[0, -1, 0, 0, 0], [1, 0, agreed, 0, 0]]


def test_of_three_classifiers_the_surest_teaches():
    labels = co_train(learners(3), np.array([[2, 4], [-4, -2], [0.5, -0.5]]), Classifiers())
    assert labels.tolist() == [[0, 0], [0, 0], [-1, 1]]


def test_an_update_that_would_reverse_a_classifier_is_refused():
    learner = learners()[0]
    assert not learner.learn(np.repeat([9.0, -9.0], 50), np.repeat([-1, 1], 50))
    assert learner.updates == 0 and learner.respond(np.array([3.0])) > 0


def test_fusions_on_merged_points_agree_with_scikit_learn_on_all():
    trials = synthetic_trials([3, 2], subjects=30, probes=4)
    cells = excerpt_of(trials.probes, trials.gallery_subject)
    z = fusion.standardiser(cells)(cells.scores)
    for ours, theirs, features in [
        (fusion.svm_fusion, SVC(kernel="linear", tol=1e-6), fusion.with_knots(z).T),
        (fusion.logistic_fusion, LogisticRegression(tol=1e-9), z.T),
    ]:
        expected = theirs.fit(features, cells.genuine).decision_function(features)
        found, near = ours(cells)(cells.scores), abs(expected) < 2
        assert abs(found - expected)[near].mean() < 0.06
        assert np.mean((found > 0) == (expected > 0)) > 0.999


def test_the_likelihood_ratio_is_that_of_the_closed_form():
    trials = synthetic_trials([3, 2], subjects=150, probes=10, variety=0)
    fuse = fusion.likelihood_ratio_fusion(excerpt_of(trials.probes, trials.gallery_subject))
    points = np.array([[1.0, 2, 3], [2, 0, 2]])
    expected = [3, 2] @ points - (3**2 + 2**2) / 2 - np.log(149)
    assert fuse(points) == pytest.approx(expected, abs=0.4)


@pytest.mark.parametrize("weights", [(1, 0), (1, 1), (0.2, 1)])
def test_the_excerpt_and_its_resamples_give_the_rates_of_all_the_scores(weights):
    trials = synthetic_trials([4, 3], subjects=200, probes=4)
    cells = excerpt_of(trials.probes, trials.gallery_subject, Detail(5000, 0, 1000))
    assert len(cells.row) < 10_000
    drawn = np.vstack([np.ones(200, int), resampled_subjects(200, np.random.default_rng(0))[:3]])
    values, genuine = (
        np.tensordot(weights, trials.probes.scores.astype(float), 1),
        trials.genuine(slice(None)),
    )
    visitors, accounts = (
        drawn[:, trials.probes.subject, None],
        drawn[:, None, trials.gallery_subject],
    )
    expected = [
        1
        - error_rates(
            values[genuine].repeat((v * genuine)[genuine]),
            values[~genuine].repeat((v * a)[~genuine]),
        ).frr_at(1e-4)
        for v, a in zip(visitors, accounts, strict=True)
    ]
    found = Verification(cells, drawn).rates(weights @ cells.scores)
    assert found[0] == expected[0] and found == pytest.approx(
        expected, abs=0.015
    )  # one impostor more or less


def test_a_model_whose_scale_drifts_is_judged_on_its_own_and_the_drift_is_shown_apart():
    bench = bench_of(synthetic_trials([4, 3]))
    ledger = Ledger(bench.marker)
    for fold in bench.training.folds:
        models = [{"f": Output(lambda s, k=k: (1 + k) * s.sum(axis=0) + 3 * k)} for k in range(4)]
        ledger.record(fold, map(Step, models, np.array_split(fold.probe_rows, 4)))
    still = bench.whole.rates(bench.marker.cells.scores.sum(axis=0))
    for book in ledger.tested, ledger.first, ledger.last:
        assert bench.whole.rates(book["f"]) == pytest.approx(still)
    assert ledger.errors(ledger.at_first_threshold["f"], bench.whole.drawn)[0] > 0.1


def test_the_interval_covers_the_true_rate():
    """Subjects differ in their genuine scores, and pairs of them in their impostor scores."""
    likeness, covered = 0.5, 0
    truth = norm.sf(norm.isf(1e-4) * np.hypot(1, likeness), 5, np.hypot(1, 1))
    for seed in range(100):
        trials = synthetic_trials([5, 5], 50, 10, seed, likeness=likeness)
        cells = excerpt_of(trials.probes, trials.gallery_subject)
        drawn = np.vstack([np.ones(50), resampled_subjects(50, np.random.default_rng(seed))])
        row = with_interval(Verification(cells, drawn).rates(cells.scores[0]), 50)
        covered += row[f"{GAR}_low"] <= truth <= row[f"{GAR}_high"]
    assert covered >= 88


def test_cohort_normalisation_against_a_plain_loop(trials):
    found, (scores, visitors) = normalised(trials).probes.scores, trials.probes
    for row, column in np.random.default_rng(0).integers(0, scores.shape[1:], (300, 2)):
        others = set(range(30)) - {visitors[row], trials.gallery_subject[column]}
        best = [scores[:, row, trials.gallery_subject == other].max(axis=1) for other in others]
        expected = scores[:, row, column] - np.sort(best, axis=0)[-5:].mean(axis=0)
        assert found[:, row, column] == pytest.approx(expected, abs=1e-5)


def test_the_fusion_does_not_lose_to_a_view_when_the_other_flatters_at_enrolment():
    trials = synthetic_trials([1.5, 5], 80, 10, at_enrolment=[12, 6])
    best = row_of(bench := bench_of(trials), "raw", "b")[GAR]
    assert row_of(bench, "batch")[GAR] > best - 0.005
    from_enrolment = bench_of(replace(trials, for_fusion=trials.for_classifiers))
    assert row_of(from_enrolment, "batch")[GAR] < best - 0.1


@pytest.mark.parametrize("seed", range(3))
def test_reweighting_wins_back_what_a_noisy_view_lost_and_otherwise_keeps_still(seed):
    trials = synthetic_trials([4, 5.5], 80, 8, seed)
    clean = row_of(bench_of(trials), "reweighting")
    assert clean["gar_last"] > clean["gar_first"] - 0.005 and clean["updates"] <= 0.2
    noisy = row_of(bench_of(with_probes_changed(trials, 0, noise=5)), "reweighting")
    lost = clean["gar_first"] - noisy["gar_first"]
    assert lost > 0.5 and noisy["gar_last"] - noisy["gar_first"] > 0.8 * lost


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_only_linear_classifiers_rank_as_the_raw_score(trials, kernel):
    settings = SETTINGS.model_copy(update={"kernel": kernel, "folds": 2})
    table = run_protocols(trials, settings, 1)["classifiers"]
    assert set(table["protocol"]) == {"raw", *PROTOCOLS}
    rates = table[(table["view"] == "a") & ~table["protocol"].str.contains("cohort")][GAR]
    assert (rates.nunique() == 1) == (kernel == "linear")


@pytest.mark.slow
def test_fusion_of_all_four_matchers_of_bssr1(workspace, data):
    config = read_config(ROOT / "config/bssr1.yaml") | {"name": "study", "data": str(data)}
    config["systems"] = {name: config["systems"][name] for name in ("face_finger", "all_four")}
    assert workspace.run(config | {"classifiers": {"confidence_sweep": []}}, "classifiers").jobs
    table = workspace.table("classifiers")
    rates = table.set_index(["system", "view", "protocol"])[GAR].sort_index()
    assert rates["face_finger", "finger-right", "batch"] == pytest.approx(0.853, abs=5e-4)
    assert rates["face_finger", "sum_fusion", "raw"] == pytest.approx(0.913, abs=0.005)
    assert (
        rates["face_finger", "fusion"].min() >= 0.9805
        and rates["all_four", "fusion"].min() >= 0.986
    )
    assert (table["gar_first"] - table["gar_last"]).max() <= 0.005
