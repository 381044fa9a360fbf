import json

import numpy as np
import pandas as pd
import pytest
from coupdate.audit.facts import read_facts
from coupdate.audit.findings import audit
from coupdate.samples.sample import Sample
from coupdate.scores.store import About, Pairs, Store, samples_table, write_store

from tests.studies import QUICK

SUBJECTS, EACH = 30, 8


def people(seed, noise=1.0):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(SUBJECTS, 1, 128)) + noise * rng.normal(size=(SUBJECTS, EACH, 128))
    return vectors.reshape(-1, 128), [f"p{k // EACH:02}" for k in range(SUBJECTS * EACH)], rng


def stored(folder, vectors, subjects, symmetric=True):
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    samples = [Sample(f"s{k}", name, str(k % 4)) for k, name in enumerate(subjects)]
    others = ~np.eye(len(units), dtype=bool)
    one, other = np.array(np.nonzero(np.triu(others) if symmetric else others), np.int32)
    pairs = Pairs(one, other, (units @ units.T)[one, other].astype(np.float32))
    write_store(folder, samples_table(samples, {}, {}), About(symmetric), [pairs])
    return Store(folder)


def found(*arguments):
    table = audit(stored(*arguments)).get("audit", pd.DataFrame(columns=["finding"]))
    return {
        kind: set(rows["sample"].where(rows["sample"] != "", rows["subject"]))
        for kind, rows in table.groupby("finding")
    }


@pytest.mark.parametrize("noise", [0.3, 1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_clean_data_have_no_findings(tmp_path, seed, noise):
    assert found(tmp_path, *people(seed, noise)[:2]) == {}


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_each_fault_is_found_beside_the_others(tmp_path, seed, symmetric):
    vectors, subjects, rng = people(seed)
    subjects[11], vectors[50] = "p20", rng.normal(size=128)
    vectors[71] = vectors[70] + 0.05 * rng.normal(size=128)
    subjects[100:104] = ["twin"] * 4
    assert found(tmp_path, vectors, subjects, symmetric) == {
        "wrong_subject": {"s11"},
        "no_subject": {"s50"},
        "near_copy": {"s71"},
        "same_person": {"twin"},
    }


def test_a_changed_model_and_a_view_near_chance(tmp_path):
    vectors, subjects, rng = people(0)
    assert list(found(tmp_path, rng.permutation(vectors), subjects)) == ["near_chance"]
    vectors[3::4] = vectors[3::4] @ np.linalg.qr(rng.normal(size=(128, 128)))[0]
    assert found(tmp_path, vectors, subjects) == {"isolated": {f"s{k}" for k in range(3, 240, 4)}}


def test_the_nearest_strangers_are_those_of_brute_force(tmp_path):
    vectors, subjects, _ = people(1)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = np.where(np.equal.outer(subjects, subjects), -2, units @ units.T)
    nearest = read_facts(stored(tmp_path, vectors, subjects, False)).nearest
    assert (nearest == np.argsort(-scores, axis=1)[:, :3]).all()


@pytest.mark.slow
def test_findings_reach_the_user_and_exclude_gives_the_rates_promised(workspace):
    vectors, subjects, _ = people(0)
    subjects[11], subjects[130] = "p20", "p05"
    ids = pd.DataFrame({"subject": subjects, "file": [f"img{k}.jpg" for k in range(240)]})
    ids.join(pd.DataFrame(vectors).add_prefix("e")).to_csv(workspace.path / "v.csv", index=False)
    config = QUICK | {"views": {"v": {"features": "v.csv"}}}
    config["decision"] = {"folds": 2, "galleries": ["best"], "normalisations": ["none"], "runs": 2}
    said = workspace.run(config, "audit", "decision").text
    assert "2 sample(s) seem to belong with another subject" in said
    assert set(workspace.table("audit")["sample"]) == {"img11.jpg", "img130.jpg"}
    (verdict,) = json.loads((workspace.results / "decision.json").read_text())
    assert "could change this verdict" in verdict["doubt"] and verdict["doubt"] in said

    (cost,) = workspace.table("audit_costs").itertuples()
    (workspace.path / "out.csv").write_text((workspace.results / "tables/audit.csv").read_text())
    config["views"] = {"v": {"features": "v.csv", "exclude": "out.csv"}}
    assert "2 sample(s) or subject(s) were excluded" in workspace.run(config, "matchers").text
    (rates,) = workspace.table("matchers").itertuples()
    assert (rates.eer, rates.zero_far) == pytest.approx(
        (cost.eer_without, cost.zero_far_without), abs=1e-5
    )
    assert cost.zero_far > 0.5 > 0.1 > rates.zero_far
