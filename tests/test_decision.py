import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from coupdate.config.decision import Decision
from coupdate.config.file import read_config
from coupdate.config.simulation import Traffic
from coupdate.decision.options import STATIC
from coupdate.decision.search import assess_on
from coupdate.decision.verdict import cohorts, decide
from coupdate.errors import Unsupported
from coupdate.scores.store import About

from tests.populations import known_truth, make_population, population_of
from tests.studies import ROOT

TRAFFIC, QUICK = Traffic(order="time"), Decision(runs=4, caps=[5])
DISTANCES = About(True, slope=-1)


def answer(population, seed=1, settings=QUICK, traffic=TRAFFIC):
    return decide(population, [DISTANCES] * len(population.views), traffic, settings, seed)


def verdicts(truth, seeds):
    return Counter(answer(known_truth(truth, seed), seed).entry["verdict"] for seed in seeds)


@pytest.mark.slow
@pytest.mark.parametrize("truth", ["flawless", "no identity", "probe quality"])
def test_where_updating_cannot_help_it_is_seldom_enabled(truth):
    assert verdicts(truth, range(100))["enable"] <= 5


@pytest.mark.slow
def test_under_strong_drift_it_is_mostly_enabled():
    assert verdicts("drift", range(100))["enable"] >= 80


def test_four_subjects_are_not_enough():
    with pytest.raises(Unsupported, match="needs 16 subjects"):
        answer(known_truth("drift", 0, subjects=4))


def test_drawing_the_template_again_is_no_gain():
    entry = answer(known_truth("flawless", 0), traffic=Traffic(rounds=10)).entry
    assert (entry["verdict"], entry["policy"], entry["static_frr"]) == (
        "do_not_enable",
        "static",
        0,
    )


@pytest.mark.parametrize("scope", ["global", "subject"])
def test_the_confirming_subjects_genuine_scores_cannot_affect_the_choice(scope):
    population, settings = (
        make_population(0, 20, 16, noise=0.4, drift=0.25),
        Decision(runs=4, caps=[5], scope=scope),
    )
    scores = population.scores.copy()
    for subject in cohorts(population, TRAFFIC, settings, 1)[1].subjects:
        span = population.spans[subject]
        scores[:, span, span] = np.random.default_rng(subject).normal(-4, 2, (2, 16, 16))
    one, other = (
        answer(each, settings=settings) for each in (population, population_of(scores, 20))
    )
    assert one.entry["candidate"] == other.entry["candidate"]
    assert one.tables["decision_search"].equals(other.tables["decision_search"])
    assert one.entry["frr"] != other.entry["frr"]


def test_static_frr_at_the_far_against_brute_force():
    population = make_population(0, 20, 16, views=1)
    cohort = cohorts(population, TRAFFIC, Decision(far=0.05, runs=2), 1)[0]
    inside = cohort.inside[population.subject_of]
    rows = {s: population.scores[0, population.spans[s].start] for s in cohort.subjects}
    genuine = np.concatenate([row[population.spans[s]][1:] for s, row in rows.items()])
    impostor = np.concatenate(
        [row[inside & (population.subject_of != s)] for s, row in rows.items()]
    )
    found = assess_on(cohort, STATIC)
    assert (impostor > found.thresholds[0]).mean() == pytest.approx(0.05, abs=1.5 / len(impostor))
    assert found.mean_frr == pytest.approx((genuine <= found.thresholds[0]).mean(), abs=0.01)
    assert found.subject_frr.mean() == pytest.approx(found.mean_frr)


def test_the_deployed_thresholds_do_what_the_entry_says():
    """A deployer's own loop over distances, knowing only decision.json."""
    population = known_truth("drift", 3)
    entry = json.loads(
        json.dumps(answer(population, settings=Decision(runs=4, caps=[])).entry, allow_nan=False)
    )
    limits, rejected = entry["thresholds"]["a"], []
    assert entry["verdict"] == "enable" and limits["passes_when"] == "distance < threshold"
    for member, span in zip(population.members, population.spans, strict=True):
        own = {
            k: v["subjects"][member.name] if isinstance(v, dict) else v for k, v in limits.items()
        }
        distances, gallery = -population.scores[0, span, span], [0]
        for probe in range(1, len(distances)):
            rejected.append(not distances[gallery, probe].min() < own["accept"])
            if distances[gallery, probe].min() < own["update"] and distances[0, probe] < own.get(
                "anchor", np.inf
            ):
                gallery.append(probe)
    assert np.mean(rejected) == pytest.approx(entry["frr"], abs=0.03)
    assert np.mean(rejected) < entry["static_frr"] / 2


def test_limits_are_kept():
    lax = Decision(runs=4, caps=[], update_far=[0.3], anchor_far=0.5)
    entry = answer(known_truth("drift", 0), settings=lax).entry
    assert entry["contaminated"] > 0.05 and entry["verdict"] == "do_not_enable"


def test_scoring_one_sample_twice_is_no_gain(workspace):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(20, 1, 8)) + rng.normal(0, 0.6, (20, 8, 8))
    subjects = pd.Index(np.repeat(np.arange(20), 8), name="subject")
    pd.DataFrame(vectors.reshape(-1, 8), subjects).add_prefix("x").to_csv(workspace.path / "a.csv")
    config = {
        "views": {name: {"features": "a.csv"} for name in "ab"},
        "systems": {"M": {"views": ["a", "b"]}},
        "decision": {"runs": 2, "caps": [], "update_far": [0]},
    }
    assert workspace.run(config, "decision").jobs
    frr = workspace.table("decision_options").set_index("option")["frr"]
    assert frr["plain_fusion"] == pytest.approx(frr["static"], abs=0.005) and frr["static"] > 0.1


def test_the_tutorials_commands_end_in_a_verdict(workspace):
    commands = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    outcome = workspace.call(["bash", "-ec", "\n".join(commands)])
    assert outcome.jobs["write_verdicts"] == 1
    (entry,) = json.loads((workspace.path / "results/tutorial/decision.json").read_text())
    assert entry["verdict"] == "enable" and entry["frr_change_interval"][1] < 0


@pytest.mark.slow
def test_keystroke_templates_go_stale_and_supervision_helps(workspace, data):
    config = read_config(ROOT / "config/keystrokes.yaml") | {"name": "study", "data": str(data)}
    assert workspace.run(config | {"decision": {"runs": 3, "caps": []}}, "decision", cores=2).jobs
    eer = workspace.table("decision_timeline").pivot(index="period", columns="option", values="eer")
    assert eer["static"][8] > eer["static"][2] > eer["supervised"][2] > eer["supervised"][8]
    assert (workspace.results / "scores/typing/scores.parquet").stat().st_size < 4.5 * 208_069_800
