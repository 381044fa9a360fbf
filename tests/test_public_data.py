"""Figures computed elsewhere, reproduced through the workflow."""

import numpy as np
import pytest

from tests.studies import QUICK

COLUMNS = ["zero_far", "frr_at_far_1e-3", "frr_at_far_1e-4"]
CROSSMATCH = {"scores": "nbis/crossmatch/bozorth3.csv", "pattern": "{subject}_{sample}"}
SCORE_FILES = {
    "face-C": (
        {"scores": "scores/bssr1/face-C.csv", "format": "matrix"},
        0.0445,
        [0.5687, 0.1605, 0.2573],
    ),
    "face-G": (
        {"scores": "scores/bssr1/face-G.csv", "format": "matrix"},
        0.058,
        [0.4062, 0.2224, 0.3172],
    ),
    "left": (
        {"scores": "scores/bssr1/finger-left.csv", "format": "matrix"},
        0.0851,
        [0.3617, 0.1683, 0.2302],
    ),
    "right": (
        {"scores": "scores/bssr1/finger-right.csv", "format": "matrix"},
        0.0504,
        [0.2147, 0.1006, 0.1470],
    ),
    "bozorth3": (CROSSMATCH, 0.0069, [0.0371, 0.0091, 0.0214]),
    "pyeer": (
        {
            "scores": "scores/pyeer/exp1_true.txt",
            "impostor_scores": "scores/pyeer/exp1_false.txt",
            "format": "lists",
        },
        0.081,
        [0.3190, 0.2914, np.nan],
    ),
    "bob4": (
        {"scores": "scores/bob/dev-4col.txt", "format": "bob"},
        0.067,
        [0.4667, np.nan, np.nan],
    ),
    "bob5": (
        {"scores": "scores/bob/dev-5col.txt", "format": "bob"},
        0.067,
        [0.4667, np.nan, np.nan],
    ),
}


@pytest.mark.slow
def test_score_files_give_the_expected_rates_and_the_analyses_they_support(workspace, data):
    views = {name: view | {"higher_is": "similar"} for name, (view, _, _) in SCORE_FILES.items()}
    views["labelled"] = {
        "scores": "scores/bob/dev-1.txt",
        "format": "lists",
        "higher_is": "similar",
    }
    assert workspace.run(QUICK | {"data": str(data), "views": views}).jobs
    table = workspace.table("matchers").set_index("view")
    for name, (_, eer, rates) in SCORE_FILES.items():
        assert table["eer"][name] == pytest.approx(eer, abs=0.002), name
        assert table.loc[name, COLUMNS].tolist() == pytest.approx(rates, abs=5e-5, nan_ok=True), (
            name
        )
    assert table.loc["bob4", ["genuine", "impostor"]].tolist() == [390, 520]
    assert table.loc["labelled", ["genuine", "impostor", "failed_samples"]].tolist() == [
        451,
        495,
        54,
    ]

    curves = workspace.table("update_curves")
    assert set(curves["system"]) == {"bozorth3"}
    assert curves.query("policy == 'self'")["gallery_size"].iloc[-1] > 5
    page = (workspace.results / "report.html").read_text()
    assert "missing_pairs/face-G.csv" in page and "set failure_score" in page
    assert (workspace.results / "missing_pairs" / "face-G.csv").exists()


def test_eigenfaces_on_orl(workspace, data):
    view = {
        "images": "faces/orl",
        "pattern": "s{subject}/{sample}.pgm",
        "matcher": "pca",
        "components": 50,
    }
    assert workspace.run({"data": str(data), "views": {"face": view}}, "matchers").jobs
    row = workspace.table("matchers").iloc[0]
    assert row["eer"] == pytest.approx(0.126, abs=0.002)
    # 78 of the 78,000 impostors are a FAR of exactly 1e-3. With 77 the FRR would be 0.5522.
    assert row[COLUMNS].tolist() == pytest.approx([0.8067, 0.5506, 0.7294], abs=5e-5)


@pytest.mark.slow
def test_nbis_on_crossmatch(workspace, data):
    pytest.importorskip("nbis")
    view = {"images": "fingers/crossmatch", "pattern": "{subject}_{sample}.png", "matcher": "nbis"}
    views = {"finger": view | {"samples_per_subject": 3}}
    assert workspace.run({"data": str(data), "views": views}, "matchers", cores=2).jobs
    assert workspace.table("matchers")["eer"][0] < 0.03  # NBIS's own, on all the prints, is 0.7%
