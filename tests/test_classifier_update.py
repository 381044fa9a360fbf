from dataclasses import replace

import numpy as np
import pytest
from coupdate import error_rates
from coupdate.classifiers import ledger
from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.fusion import KNOT, Standardiser, Training, logistic_fusion, svm_fusion
from coupdate.classifiers.learners import Learner, co_train, enrol
from coupdate.classifiers.protocols import PROTOCOLS, System
from coupdate.classifiers.trials import Labelled, load_trials, make_folds
from coupdate.config.classifiers import Classifiers
from coupdate.config.file import read_config
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from tests.populations import store_of, vectors
from tests.studies import ROOT

SETTINGS = Classifiers(confidence=0.3, confidence_sweep=[], steps=10)


def trials_of(folder, subjects=30, samples=8):
    rng, stores = np.random.default_rng(0), []
    for name in "ab":
        points = vectors(rng, subjects, samples, noise=0.55).reshape(subjects * samples, -1)
        stores.append(
            store_of(folder / name, -cdist(points, points), np.arange(len(points)) // samples, True)
        )
    return load_trials(stores, False, 1)


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return trials_of(tmp_path_factory.mktemp("scores"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_scrambling_the_probes_labels_changes_no_update(trials, protocol):
    fold = next(make_folds(trials, SETTINGS, 1))
    labels = np.random.default_rng(0).permutation(trials.probes.subject)
    scrambled = replace(fold, trials=replace(trials, probes=trials.probes._replace(subject=labels)))
    systems = [System(each, PROTOCOLS[protocol], SETTINGS) for each in (fold, scrambled)]
    for one, other in zip(*(system.steps(np.empty((2, 0))) for system in systems), strict=True):
        assert np.array_equal(one.pseudo_labels, other.pseudo_labels)
        assert np.array_equal(one.responses["fusion"], other.responses["fusion"])
    updates = [[learner.updates for learner in system.learners] for system in systems]
    assert updates[0] == updates[1] and all(updates[0]) == (protocol != "batch")


@pytest.mark.parametrize(
    "samples", [2, 5], ids=["one genuine score a subject", "two gallery samples"]
)
def test_no_score_is_both_learnt_with_its_label_and_tested(tmp_path, samples):
    trials, tested_rows = trials_of(tmp_path, 12, samples), []
    assert (trials.enrolments is None) == (samples == 2)
    for fold in make_folds(trials, SETTINGS, 1):
        at_once = fold.labelled(0, fold.enrolled).scores[0]
        in_turn = np.hstack(
            [fold.labelled(rank, rank + 1).scores[0] for rank in range(fold.enrolled)]
        )
        assert sorted(at_once) == sorted(in_turn)
        assert not set(at_once) & set(trials.probes.scores[0, fold.probe_rows].ravel())
        tested_rows += fold.probe_rows.tolist()
    assert sorted(tested_rows) == list(range(len(trials.probes.subject)))


def learners():
    """Their boundaries are at 0, and their worst errors near -1 and 1."""
    scores = np.array([-4, -3, -2, 1, -1, 2, 3, 4.0])
    return [Learner(scores, np.arange(8) >= 4, SETTINGS) for _ in range(2)]


def test_online_learning_takes_the_errors_alone():
    pair = learners()
    enrol(pair, Labelled(np.array([[3, -3, -0.5], [3, -3, 0.5]]), np.array([True, False, True])))
    assert [learner.updates for learner in pair] == [1, 0]


@pytest.mark.parametrize(("disagree", "agreed"), [(True, 0), (False, 1)])
def test_a_confident_classifier_teaches_an_unsure_one(disagree, agreed):
    pair = learners()
    scores = np.array([[3, 0.5, 3, 3, 0.5], [-0.5, -3, 0.5, -3, -0.5]])
    responses = np.array([learner.respond(own) for learner, own in zip(pair, scores, strict=True)])
    labels = co_train(pair, scores, responses, Classifiers(require_disagreement=disagree))
    assert labels.tolist() == [[0, -1, 0, 0, 0], [1, 0, agreed, 0, 0]]


def test_an_update_that_would_reverse_a_classifier_is_refused():
    learner = learners()[0]
    assert not learner.learn(np.repeat([9.0, -9.0], 50), np.repeat([-1, 1], 50))
    assert learner.updates == 0 and learner.respond(np.array([3.0])) > 0


def test_fusions_agree_with_scikit_learn(trials):
    labelled = next(make_folds(trials, SETTINGS, 1)).labelled(0, 20)
    training = Training.of(labelled)
    z = Standardiser.of(training.scores, training)(labelled.scores)
    features = np.vstack([z, (z - KNOT).clip(min=0)]).T
    expected = (
        SVC(kernel="linear", tol=1e-7).fit(features, labelled.genuine).decision_function(features)
    )
    assert svm_fusion(training.scores, training)(labelled.scores) == pytest.approx(
        expected, abs=0.01
    )
    expected = LogisticRegression(tol=1e-9).fit(z.T, labelled.genuine).decision_function(z.T)
    assert logistic_fusion(training)(labelled.scores) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("digits", [1, 9])
def test_thinning_the_impostors_leaves_the_tail_exact(monkeypatch, digits):
    monkeypatch.setattr(ledger, "THINNED", 5000)
    rng = np.random.default_rng(0)
    genuine = rng.random(200_000) < 0.005
    values, ranking = (
        (rng.standard_normal(len(genuine)) + 3 * genuine).round(digits),
        ledger.Ranking(len(genuine)),
    )
    for part in np.array_split(np.arange(len(values)), 37):
        ranking.add(values[part], genuine[part], part)
    exact = error_rates(values[genuine], values[~genuine])
    assert ranking.rates().frr_at(1e-4) == exact.frr_at(1e-4)
    assert ranking.rates().eer == pytest.approx(exact.eer, abs=0.005)


def test_linear_classifiers_rank_as_the_raw_score_and_rbf_ones_are_run_too(trials):
    for kernel in "linear", "rbf":
        table = run_protocols(trials, SETTINGS.model_copy(update={"kernel": kernel}), 1)[
            "classifiers"
        ]
        assert set(table["protocol"]) == {"raw", *PROTOCOLS}
        rates = table[table["view"] == "a"]["gar_at_far_1e-4"]
        assert (rates.nunique() == 1) == (kernel == "linear")


def test_fusion_on_bssr1(workspace, data):
    config = read_config(ROOT / "config/bssr1.yaml") | {"name": "study", "data": str(data)}
    config |= {
        "systems": {"M": config["systems"]["face_finger"]},
        "classifiers": {"confidence_sweep": []},
    }
    assert workspace.run(config, "classifiers").jobs
    rates = workspace.table("classifiers").set_index(["view", "protocol"])["gar_at_far_1e-4"]
    assert rates["finger-right"].tolist() == pytest.approx([0.853] * 6, abs=5e-4)
    assert rates["sum_fusion", "raw"] == pytest.approx(0.913, abs=0.005)
    assert rates["fusion"].min() >= 0.96
