import json
import re
from dataclasses import replace

import coupdate
import numpy as np
import pandas as pd
import pytest
from coupdate import InputError, Policy
from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic
from coupdate.decision import bounds
from coupdate.decision.data import Data
from coupdate.decision.judgement import judge
from coupdate.decision.loading import vector_view
from coupdate.decision.thresholds import Tail
from coupdate.decision.training import Context
from coupdate.decision.verdict import Choice, folds
from scipy.stats import beta

from tests import trials
from tests.service import drifting, serve
from tests.studies import ROOT

QUICK = {"templates": 1, "folds": 2, "galleries": ["best"], "normalisations": ["none"]}
QUICK |= {"caps": [5], "keep": ["oldest"]}
LIFTED = QUICK | trials.LIFTED


def decide(people, **settings):
    return coupdate.decide(people.vectors, people.subjects, **settings)


@pytest.mark.parametrize(("errors", "count"), [(0, 59), (1, 20), (7, 150)])
def test_a_bound_on_a_share_is_clopper_and_pearsons(errors, count):
    found = bounds.upper(bounds.resampled(np.arange(count) < errors, 1))
    assert found == pytest.approx(beta.ppf(0.95, errors + 1, count - errors), rel=0.06)


@pytest.mark.parametrize("seed", range(30))
def test_no_bound_falls_when_an_error_is_added(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(16, 80)
    values = rng.choice([-1, 0, 0.05, 0.9], count, p=rng.dirichlet([0.3, 3, 0.5, 0.5]))
    errors, logins = rng.poisson(rng.exponential(0.1), (count, 12)), rng.integers(1, 300, count)

    def every_bound():
        shares = [bounds.resampled(values, 1, weights) for weights in (None, logins)]
        replicates = *shares, *bounds.resampled_far(errors.astype("f4"), 100.0 * logins)
        return np.array([[bounds.lower(each), bounds.upper(each)] for each in replicates])

    for _ in range(10):
        before, account = every_bound(), rng.integers(count)
        values[account] = min(values[account] + rng.choice([0.05, 1]), 1)
        errors[account, rng.integers(12)] += 1
        assert (every_bound() >= before - 1e-7).all()


def context_of(people):
    matcher, rows = coupdate.make_matcher("vectors"), np.arange(len(people.subjects))
    described = {"name": "vectors", "options": {}}
    views = [
        vector_view("v", described, matcher, vectors, (usable,))
        for vectors, usable in (matcher.prepared(view, rows) for view in people.views)
    ]
    starts = np.append([own[0] for own in people.histories], len(rows))
    data = Data(views, [f"s{k}" for k in range(len(starts) - 1)], starts, rows)
    return Context(data, Traffic(order="time"), Decision(far=0.05, update_far=[0.05, 0.001]), 3)


@pytest.mark.parametrize("views", [1, 2])
def test_a_subjects_scores_cannot_affect_the_settings_on_which_it_is_tested(views):
    people = drifting(views, 30, 8, size=8, noise=0.5, views=views)
    training, tested = list(folds(context_of(people)))[views]

    def fitted(redrawn):
        rows, rng = np.isin(people.subjects, redrawn)[:, None], np.random.default_rng(0)
        views = [np.where(rows, 9 * rng.normal(size=v.shape), v) for v in people.views]
        choice = Choice(context_of(replace(people, views=views)), training)
        courses = [(name, option, repr(levels)) for name, option, levels in choice.courses()]
        tried = [(option, repr(trial.levels)) for option, trial in choice.search.trials.items()]
        return courses, tried, [choice.policy(trial).to_bytes() for trial in choice.chosen.values()]

    assert fitted([]) == fitted(tested) != fitted(training[:1])


def test_every_subject_is_tested_once():
    context = context_of(drifting(0, 23, uneven=True))
    assert sorted(np.concatenate([tested for _, tested in folds(context)])) == list(range(23))


def test_a_threshold_lets_through_its_share_and_lies_on_no_score():
    scores = np.random.default_rng(0).normal(size=10_000).round(2).astype("f4")
    for far in 0.2, 0.01, 0.001, 0:
        threshold = np.float32(Tail(scores, far).threshold(far))
        highest_rejected = scores[scores <= threshold].max()
        assert (scores > threshold).mean() <= far < (scores >= highest_rejected).mean()
        assert threshold not in scores
    assert Tail(scores, 1e-8).threshold(1e-8) > scores.max()


FINE = {"static_frr": 0.3, "frr_change": -0.2, "frr_change_interval": [-0.3, -0.1]}
FINE |= {"shipped_far": 0.01, "highest_far": 0.012, "shipped_far_high": 0.02}
FINE |= {
    f"{risk}{end}": 0.0
    for risk in ("contaminated", "takeover")
    for end in ("", "_by_login", "_low", "_high")
}


@pytest.mark.parametrize(
    ("figures", "verdict"),
    [
        ({}, "enable"),
        ({"contaminated": 0.1 + 0.2 - 0.25, "contaminated_high": 0.1 + 0.2 - 0.25}, "enable"),
        ({"contaminated_high": 0.11}, "not_enough_data"),
        ({"takeover": 0.02, "takeover_high": 0.06}, "not_enough_data"),
        ({"shipped_far_high": 0.04}, "not_enough_data"),
        ({"frr_change_interval": [-0.3, -0.004]}, "not_enough_data"),
        ({"frr_change": 0, "frr_change_interval": [-0.004, 0.004]}, "do_not_enable"),
        ({"contaminated_by_login": 0.06, "contaminated_high": 0.1}, "not_enough_data"),
        ({"takeover": 0.06, "takeover_low": 0.02, "takeover_high": 0.1}, "not_enough_data"),
        ({"takeover": 0.1, "takeover_low": 0.06, "takeover_high": 0.2}, "do_not_enable"),
        ({"highest_far": 0.04}, "do_not_enable"),
    ],
)
def test_enable_needs_every_bound_within_its_limit(figures, verdict):
    assert judge(FINE | figures, Decision(), 50)["verdict"] == verdict


def test_too_few_subjects_are_told_how_many_more_and_which_limit_holds():
    summary = decide(drifting(0, 30, 60, size=64, drift=0.6), **QUICK).summary
    assert (summary["verdict"], summary["policy"]) == ("not_enough_data", "static")
    assert 25 <= summary["more_subjects"] <= 40  # 59 without an intrusion show 5%
    assert summary["supported_limits"]["max_contamination"] == pytest.approx(0.095, abs=0.01)
    assert [each["limit"] for each in summary["looser_limits"]] == [0.2, 1]
    few = decide(drifting(0, 8), **QUICK)
    assert few.policy is None and "needs 16 subjects" in few.summary["reason"]


def test_one_login_each_cannot_show_a_gain():
    decision = decide(drifting(0, 99, 2), **QUICK)
    assert decision.verdict == "not_enough_data" and decision.policy is not None


@pytest.mark.parametrize("views", [1, 2])
def test_nothing_rejected_is_learnt_whatever_is_asked(views):
    people = drifting(1, 40, 10, size=8, noise=0.5, views=views)
    policy = decide(people, **LIFTED, update_far=[0.3], policies=["self"]).candidate
    assert views == 2 or policy.levels.thresholds[1] >= policy.levels.thresholds[0]
    account, rows = policy.enrol([people.sample(0)]), range(1, len(people.subjects))
    outcomes = [policy.attempt(account, people.sample(row)) for row in rows]
    assert {(each.accepted, each.learnt) for each in outcomes} - {(True, False)} == {
        (True, True),
        (False, False),
    }


def test_a_second_factor_lets_near_misses_be_learnt():
    people = drifting(0, 60, size=8, drift=0.6, noise=0.3)
    plain, confirmed = (decide(people, **LIFTED, second_factor=flag) for flag in (False, True))
    assert (plain.summary["policy"], confirmed.summary["policy"]) == ("self", "confirmed")
    fresh = drifting(1, 100, size=8, drift=0.6, noise=0.3)
    assert serve(confirmed.policy, fresh, 0)["frr"] < 0.8 * serve(plain.policy, fresh, 0)["frr"]


def test_a_quality_gate_is_chosen_where_poor_samples_would_push_good_ones_out():
    people, rng = drifting(0, 80, 24, drift=0.2), np.random.default_rng(0)
    poor = (rng.random(1920) < 0.28) & (np.diff(people.subjects, prepend=-1) == 0)
    people.views[0][poor] += rng.normal(0, 1.8, (poor.sum(), 32))
    asked = LIFTED | {"caps": [2], "update_far": [0.01], "quality": rng.random(1920) - poor}
    decision = decide(people, **asked)
    assert decision.summary["candidate"]["thresholds"]["vectors"]["least_quality"] < 0.1
    account = decision.candidate.enrol(people.vectors[:1])
    learnt = [decision.candidate.attempt(account, people.vectors[0], q).learnt for q in (-1, 1)]
    assert learnt == [False, True]
    with pytest.raises(InputError, match="quality gate"):
        decision.candidate.attempt(account, people.vectors[0])


def test_updating_gets_no_credit_for_normalisation():
    """Each probe has an offset of its own, which a cohort removes and no template can."""
    people, rng = drifting(0, 80, 8, size=16, drift=0, noise=0.05), np.random.default_rng(0)
    is_login = np.diff(people.subjects, prepend=-1) == 0
    people.views[0] = np.hstack(
        [people.vectors, rng.normal(0, 0.5, (640, 200)) * (is_login * rng.random(640))[:, None]]
    )
    summary = decide(
        people, **LIFTED | {"normalisations": ["none", "cohort"]}, metric="euclidean"
    ).summary
    assert summary["plain_frr"] > 0.2 and summary["static_frr"] < 0.01
    assert (summary["verdict"], summary["normalisation"]) == ("do_not_enable", "cohort")
    assert summary["reason"].startswith("Normalising the scores, with no updating, does as well")


def test_two_views_are_judged_by_their_sum():
    shape = {"subjects": 80, "samples": 8, "size": 24, "drift": 0.15, "noise": 0.55}
    both = drifting(0, **shape, views=2)
    assert decide(replace(both, views=both.views[:1]), **LIFTED).summary["static_frr"] > 0.01
    summary = decide(both, **LIFTED | {"normalisations": ["none", "cohort"]}).summary
    assert summary["verdict"] == "do_not_enable" and summary["simpler"][0] == "fusion"
    assert (summary["normalisation"], summary["shipped_frr"]) == (
        "none",
        pytest.approx(0, abs=0.005),
    )


def test_the_users_own_policy_is_judged_at_its_own_thresholds():
    people = drifting(0, 40, 12, drift=0.45, noise=0.5)
    current = {"gallery": "average", "rate": 0.1, "accept": 0.6, "update": 0.5}
    found = decide(people, **QUICK, impostor_rate=0, current=current).summary["current"]
    units = people.vectors / np.linalg.norm(people.vectors, axis=1, keepdims=True)
    updated, static = [], []
    for mean, *logins in units.reshape(40, 12, -1):
        static += [mean @ x <= 0.6 for x in logins]
        for x in logins:
            updated.append(mean @ x <= 0.6)
            if mean @ x > 0.5:
                mean = 0.9 * mean + 0.1 * x
                mean /= np.linalg.norm(mean)
    assert (found["shipped_frr"], found["static_frr"]) == pytest.approx(
        (np.mean(updated), np.mean(static))
    )
    assert found["shipped_far"] < 0.001 and found["shipped_frr"] > 0.01


def test_dates_say_when_to_enrol_again_and_groups_who_is_worse_off():
    people = drifting(0, 60, 20, drift=0.5, noise=0.2)
    steps, rng = np.tile(np.arange(20), 60), np.random.default_rng(0)
    steady = people.subjects < 15  # noisy, and never changing: they fall out of a small gallery
    first = people.vectors[::20].repeat(20, axis=0)
    people.views[0][steady] = (first + (steps > 0)[:, None] * rng.normal(0, 1.6, first.shape))[
        steady
    ]
    order, asked = rng.permutation(1200), LIFTED | {"caps": [2], "anchor_far": 0}
    asked |= {"keep": ["oldest"], "update_far": [0.01]}
    found = [
        coupdate.decide(
            people.vectors[order],
            people.subjects[order],
            times[order],
            **asked,
            groups=np.where(steady, "steady", "ageing")[order],
        )
        for times in (np.datetime64("2024-01-01") + 7 * steps, 1_700_000_000 + steps)
    ]
    weekly, by_second = (each.summary["re_enrol_after_days"]["static"] for each in found)
    assert 14 <= weekly <= 133 and by_second == pytest.approx(weekly / 7 / 86_400)
    change = found[0].tables["decision_groups"].set_index("group")["change"]
    assert change["ageing"] < 0 < change["steady"] and found[0].summary["worse_groups"] == [
        "steady"
    ]
    assert "makes the group steady worse" in found[0].summary["reason"]


def test_an_anchor_stops_the_stepping_impostor():
    stepping = decide(
        drifting(0, 40, drift=0.2, noise=0.3), **LIFTED, update_far=[0.01], anchor_far=1e-8
    ).summary["stepping"]
    assert stepping["without_anchor"] > 0.9 and stepping["without_updating"] < 0.1
    assert stepping["with_anchor"] < stepping["without_anchor"] - 0.3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"subjects": [1, 2]}, "a value for each of the 320 rows"),
        ({"vectors": np.ones(320)}, "a row for each sample"),
        ({"times": ["1/2/2024"] * 320}, "year first"),
        ({"metric": "cosin"}, "metric"),
        ({"max_contaminaton": 1}, "Did you mean 'max_contamination'"),
        ({"policies": ["confirmed"]}, "second_factor"),
        ({"current": {"accept": 0.5, "rate": 0.1}}, "has no 'rate'"),
    ],
)
def test_bad_arguments_are_named(change, message):
    people = drifting(0, 20)
    with pytest.raises(InputError, match=message):
        coupdate.decide(**{"vectors": people.vectors, "subjects": people.subjects} | QUICK | change)


@pytest.mark.slow
def test_stated_figures_hold_on_fresh_subjects():
    """A few of the populations of benchmarks/decisions.py."""
    table = trials.outcomes(trials.noisy(0.01, "cohort"), range(8), probes=2)
    assert min(trials.coverage(table).values()) >= 0.75
    assert 0.7 <= table["fresh_far"].median() / 0.01 <= 1.2
    assert (trials.outcomes(trials.strong_drift, range(3), 0)["verdict"] == "enable").all()
    for study in trials.cannot_help, trials.contaminating, trials.with_twins:
        assert "enable" not in set(trials.outcomes(study, range(3), 0)["verdict"])


@pytest.mark.slow
def test_ageing_faces_are_followed_on_subjects_who_had_no_part_in_the_policy(data):
    table = pd.read_csv(data / "features/fgnet_dlib.csv").sort_values(
        ["subject", "age"], kind="stable"
    )
    people = replace(
        drifting(0),
        views=[table.filter(regex=r"^f\d").to_numpy()],
        subjects=pd.factorize(table["subject"])[0],
    )
    policy = decide(
        people.only(range(0, 82, 2)), metric="euclidean", templates=2, **trials.LIFTED
    ).policy
    found = serve(policy, people.only(range(1, 82, 2)), probes=30)
    assert found["frr"] < 0.3 and found["far"] < 0.02


def study_of_scores(workspace, names, scores, wanted=True):
    probe, reference = np.nonzero(np.triu(np.ones(scores.shape, bool), 1) & wanted)
    columns = {
        "probe": names[probe],
        "reference": names[reference],
        "score": scores[probe, reference],
    }
    pd.DataFrame(columns).to_parquet(workspace.path / "v.parquet")
    view = {"scores": "v.parquet", "pattern": "{subject}_{sample}", "higher_is": "similar"}
    settings = {key: QUICK[key] for key in ("folds", "galleries", "caps", "keep")} | trials.LIFTED
    return {"views": {"v": view | {"symmetric": True}}, "decision": settings | {"order": "time"}}


def named_cosines(people):
    units = people.vectors / np.linalg.norm(people.vectors, axis=1, keepdims=True)
    return np.array([f"s{s}_{k}" for k, s in enumerate(people.subjects)]), units, units @ units.T


def verdict_of(workspace):
    return json.loads((workspace.results / "decision.json").read_text())[0]


def test_the_rates_of_saturated_scores_are_those_of_the_shipped_rule(workspace):
    names, _, cosines = named_cosines(drifting(1, 20, 10))
    scores = np.round(1 / (1 + np.exp(-25 * (cosines - 0.1))), 2)
    config = study_of_scores(workspace, names, scores)
    config["decision"]["normalisations"] = ["none"]
    assert workspace.run(config, "decision").jobs
    entry = verdict_of(workspace)
    assert entry["thresholds"]["v"]["accept"] >= 1 and entry["verdict"] != "enable"
    assert (entry["shipped_frr"], entry["shipped_far"]) == (1, 0)


@pytest.mark.slow
def test_a_score_file_is_asked_only_for_the_pairs_that_the_verdict_needs(workspace):
    people = drifting(0, 30, 130, drift=0.15, noise=0.5)
    names, units, cosines = named_cosines(people)
    have = people.subjects[:, None] == people.subjects
    have[0] = True
    assert workspace.run(study_of_scores(workspace, names, cosines, have), "scores").jobs
    asked = pd.read_csv(workspace.results / "missing_pairs/v.csv")
    probe, reference = (pd.Index(names).get_indexer(asked[side]) for side in ("probe", "reference"))
    have[probe, reference] = have[reference, probe] = True
    assert np.triu(have, 1).sum() < 0.8 * len(names) ** 2 / 2
    config = study_of_scores(workspace, names, cosines, have)
    config["decision"]["normalisations"] = ["cohort"]
    assert workspace.run(config, "decision").jobs
    entry, path = verdict_of(workspace), workspace.results / "policies/v.policy"
    assert entry["verdict"] == "enable"

    with pytest.raises(InputError, match="cohort"):
        Policy.load(path)
    policy = Policy.load(
        path, coupdate.make_matcher("vectors"), dict(zip(names, units, strict=True))
    )
    fresh = drifting(1, 40, 130, drift=0.15, noise=0.5)
    found = serve(policy, replace(fresh, views=[named_cosines(fresh)[1]]), probes=1)
    assert (
        found["frr"] <= entry["shipped_frr_interval"][1]
        and 0.003 < found["far"] <= entry["shipped_far_high"]
    )


@pytest.mark.slow
def test_past_the_limit_on_pairs_there_is_still_a_verdict_and_no_matrix(workspace):
    workspace.images(subjects=17, traits=["thumb"])
    workspace.vectors(subjects=17, samples=6)
    views = {"prints": {"images": "images/thumb", "pattern": "{subject}/{session}_{sample}.png"}}
    config = {"views": views | {"v": {"features": "v.csv"}}, "decision": {"folds": 2, "far": 0.05}}
    assert workspace.run(config, "decision").jobs["score_tile"] == 2  # the vectors, for the audit
    before = (workspace.results / "decision.json").read_text()

    config |= {"name": "large", "cache": "other", "limits": {"pairs": 100}}
    assert "Or build only the target `decision`" in workspace.run(config).error
    assert not workspace.run(config, "decision").jobs.keys() & {"score_tile", "write_scores"}
    assert (workspace.path / "results/large/decision.json").read_text() == before
    policy = Policy.load(workspace.path / "results/large/policies/prints.policy")
    images = [coupdate.load_image(workspace.path / f"images/thumb/s001/1_{k}.png") for k in (1, 2)]
    first, second = coupdate.make_matcher("minutiae").extract(images)
    assert policy.attempt(policy.enrol([first], subject="s001"), second).accepted


def test_the_tutorial_ends_in_a_running_policy(workspace):
    blocks = [
        re.findall(rf"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
        for page, language in (("tutorial", "bash"), ("deploying", "python"))
    ]
    outcome = workspace.call(["bash", "-ec", "\n".join(blocks[0])])
    assert outcome.code == 0 and "face: turn on self-update" in outcome.text, outcome.text
    outcome = workspace.call(["python", "-c", "\n".join(blocks[1])])
    assert (
        outcome.code == 0 and "owner: True" in outcome.text and "stranger: False" in outcome.text
    ), outcome.text
