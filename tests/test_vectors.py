import numpy as np
import pandas as pd
import pytest
from coupdate import InputError, make_matcher
from coupdate.config.views import FeatureView
from coupdate.samples.vectors import read_vectors
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

VALUES = np.random.default_rng(0).random((6, 9)).round(4).astype(np.float32)
WHO = pd.DataFrame({"subject": ["007", "007", "7", "7", "NA", "NA"], "rep": [1, 2] * 3})
TABLE = WHO.join(pd.DataFrame(VALUES).add_prefix("v"))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("cosine", 1 - cdist(VALUES, VALUES, "cosine")),
        ("euclidean", -cdist(VALUES, VALUES)),
        ("manhattan", -cdist(VALUES, VALUES, "cityblock")),
        ("chi_square", additive_chi2_kernel(VALUES)),
    ],
)
def test_metrics_agree_with_peers(metric, expected):
    matcher = make_matcher("vectors", metric=metric)
    features = matcher.extract([*VALUES, np.full(9, np.nan)])
    scores = matcher.compare(features, features)
    assert scores[:-1, :-1] == pytest.approx(expected, abs=1e-5)
    assert np.isnan(scores[-1]).all()


@pytest.mark.parametrize("threads", ["1", "3"])
def test_blocks_and_mirroring_change_no_score(monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    matcher = make_matcher("vectors", metric="manhattan")
    matcher.comparisons_per_second = 1000  # so that even these few are worth many blocks
    vectors = np.random.default_rng(1).random((41, 5))
    vectors[17] = np.nan
    features = matcher.extract(vectors)
    mirrored = matcher.compare(features, features)
    assert mirrored == pytest.approx(-cdist(vectors, vectors, "cityblock"), abs=1e-5, nan_ok=True)
    assert np.array_equal(mirrored, matcher.compare(features, features[:]), equal_nan=True)


@pytest.mark.parametrize(
    ("name", "write", "view"),
    [
        ("a.csv", lambda path: TABLE.to_csv(path), {}),
        ("a.csv", lambda path: TABLE.to_csv(path, sep=";", decimal=",", index=False), {}),
        ("a.parquet", lambda path: TABLE.to_parquet(path), {}),
        ("a.parquet", lambda path: WHO.assign(embedding=list(VALUES)).to_parquet(path), {}),
        ("a.npy", lambda path: np.save(path, VALUES), {"manifest": "who.csv"}),
        ("a.npz", lambda path: np.savez(path, VALUES), {"manifest": "who.csv"}),
    ],
)
def test_every_container_gives_the_same_vectors(tmp_path, monkeypatch, name, write, view):
    monkeypatch.chdir(tmp_path)
    WHO.to_csv("who.csv", index=False)
    write(name)
    vectors = read_vectors(FeatureView(features=name, sample="rep", **view))
    assert np.array_equal(vectors.values, VALUES)
    assert [sample.sample for sample in vectors.samples] == list(
        WHO["subject"] + "/" + WHO["rep"].astype(str)
    )


@pytest.mark.parametrize(
    ("table", "view", "message"),
    [
        (TABLE, {}, "the columns 'rep' are named unlike the others"),
        (TABLE.assign(camera="left"), {"sample": "rep"}, "list it under 'ignore'"),
        (TABLE.assign(rep=1), {"sample": "rep"}, "line 3: the sample '007/1' is in line 2"),
        (TABLE.assign(v3=np.inf), {"sample": "rep"}, "line 2: 'v3' is infinite"),
    ],
)
def test_faults(tmp_path, table, view, message):
    table.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_vectors(FeatureView(features=str(tmp_path / "a.csv"), **view))


def test_standardised_vectors_through_the_workflow(workspace):
    TABLE.to_csv(workspace.path / "a.csv", index=False)
    view = {"features": "a.csv", "sample": "rep", "metric": "euclidean", "standardise": True}
    assert workspace.run({"views": {"a": view}}, "scores").jobs
    expected = -cdist(VALUES, VALUES, "seuclidean", V=VALUES.var(axis=0))[np.triu_indices(6, 1)]
    assert pd.read_parquet(workspace.results / "scores/a")["score"].to_numpy() == pytest.approx(
        expected
    )
