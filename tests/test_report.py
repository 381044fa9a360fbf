import base64
import json
import os
import re
import shutil
import subprocess
import unicodedata
from html import escape, unescape

import numpy as np
import pandas as pd
import pytest
from coupdate.report.blocks import movement
from coupdate.report.export import to_csv, to_latex
from coupdate.report.sections.matchers import draw_det

from tests.populations import vectors
from tests.studies import FACE, QUICK, Workspace

HOSTILE = ["<script>", "=1+1 $\\frac{$", "s003"]


def test_spreadsheets_and_latex_get_text_as_text():
    table = pd.DataFrame({"subject": ["=cmd()", "-12", "@a"], "score": [-1.5, 2, 3]})
    assert to_csv(table) == "subject,score\n'=cmd(),-1.5\n-12,2.0\n'@a,3.0\n"
    assert r"\textbackslash{}input\{x\} & 5\% \\" in to_latex(
        ["a", "b"], [[r"\input{x}", "5%"]], [False, True]
    )


def test_points_without_false_accepts_are_drawn():
    points = pd.DataFrame({"view": "a", "far": [0, 0, 2e-7, 4e-7], "frr": [1, 0.3, 0.1, 0]})
    (ax,) = draw_det(points, {"a": "red"}).axes
    assert ax.lines[0].get_xydata().tolist() == [[0, 0.3], [2e-7, 0.1], [4e-7, 0]]
    assert ax.get_xlim()[0] < 0 and ax.get_ylim()[0] < 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ((0.0054, 0.001, 0.02), "rises by 0.54 points (0.10 to 2.0)"),
        ((-0.032, -0.051, -0.01), "falls by 3.2 points (1.0 to 5.1)"),
        ((-0.001, -0.009, 0.005), "falls by 0.10 points (0.90 lower to 0.50 higher)"),
        ((0, 0, 0), "is unchanged"),
    ],
)
def test_a_change_is_said_in_words(change, words):
    assert movement(*change) == words


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of a study that has every section."""
    place = Workspace(tmp_path_factory.mktemp("report"))
    for name, seed in {"a": 0, "a_view_with_a_very_long_name": 1}.items():
        points = vectors(np.random.default_rng(seed), 30, 10, drift=0.3).reshape(300, -1)
        table = pd.DataFrame(points).add_prefix("e").assign(subject=np.arange(300) // 10)
        table.assign(session=np.arange(300) % 10).to_csv(place.path / f"{name}.csv", index=False)
    views = {
        path.stem: {"features": path.name, "metric": "euclidean"}
        for path in place.path.glob("*.csv")
    }
    config = QUICK | {
        "views": views,
        "systems": {"both": {"views": sorted(views)}},
        "thresholds": {"fractions": [0.3, 1.0], "repeats": 1},
        "decision": {"folds": 2, "runs": 2, "galleries": ["best"]},
        "classifiers": {"folds": 2, "confidence_sweep": [0.5]},
    }
    assert place.run(config).jobs
    return place.results


@pytest.mark.slow
def test_the_page_has_every_threshold_and_its_tables_fit_on_paper(report):
    page = (report / "report.html").read_text()
    (entry,) = json.loads((report / "decision.json").read_text())
    for view in [*entry["thresholds"].values(), *entry["candidate"]["thresholds"].values()]:
        assert all(f">{escape(str(value))}</td>" in page for value in view.values())
    assert (
        page.index("What to run</h2>") < page.index("experiments</h1>") < page.index("Claims</h2>")
    )
    assert all(" " in text for text in re.findall(r'alt="([^"]*)"', page))
    assert "Didaci" in page and "doi:10.1109/IJCB.2011.6117519" in page
    assert_all_tables_are_printed(report, page)
    assert_latex_tables_fit(report, page)


def assert_all_tables_are_printed(folder, page):
    if not (shutil.which("chromium") and shutil.which("pdftotext")):
        pytest.skip("needs chromium and pdftotext")
    browse(folder, "--no-pdf-header-footer", f"--print-to-pdf={folder / 'report.pdf'}")
    text = subprocess.check_output(["pdftotext", "-raw", folder / "report.pdf", "-"], text=True)
    printed, rows = re.sub(r"\s", "", unicodedata.normalize("NFKC", text)), []
    for body in re.findall(r"<tbody>(.*?)</tbody>", page, re.DOTALL):
        last = re.findall(r"<td.*?>(.*?)</td>", body.rpartition("<tr>")[2], re.DOTALL)
        rows.append(unescape(re.sub(r"<.*?>|\s", "", "".join(last))))
    assert len(rows) > 15 and [row for row in rows if row not in printed] == []


def assert_latex_tables_fit(folder, page):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    tables = [base64.b64decode(t).decode() for t in re.findall(r'x-tex;base64,([^"]*)"', page)]
    start = (
        r"\documentclass[a4paper]{article}\usepackage{array, booktabs, longtable}\begin{document}"
    )
    (folder / "all.tex").write_text("\n\n".join([start, *tables, r"\end{document}"]))
    log = subprocess.check_output(
        ["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=folder, text=True
    )
    assert len(tables) > 15 and re.findall(r"Overfull.*", log) == []


def browse(folder, *options):
    flags = ["--headless", "--disable-gpu", "--disable-background-networking"]
    flags += ["--disable-component-update", f"--user-data-dir={folder.parent / 'browser'}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *flags, *options, (folder / "report.html").as_uri()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


@pytest.mark.slow
def test_the_page_is_self_contained_and_shows_ids_as_text(workspace):
    workspace.images()
    folder = workspace.path / "images/face"
    for number, name in enumerate(HOSTILE, start=1):
        (folder / f"s00{number}").rename(folder / name)
    (folder / "<script>/9_9.png").write_text("not an image")
    config = QUICK | {"views": {"a": FACE}, "report": {"subjects": HOSTILE[:2]}}
    assert workspace.run(config).jobs
    page = (workspace.results / "report.html").read_text()
    figure = workspace.results / "figures/clusters_a.pdf"
    assert "<script" not in page and "&lt;script&gt;/9_9.png" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert "url(" not in page and "@import" not in page
    assert "not enough data" in page
    csv = re.search(r'download="matchers.csv" href="data:text/csv;base64,([^"]*)"', page).group(1)
    assert base64.b64decode(csv).decode() == (workspace.results / "tables/matchers.csv").read_text()
    assert "not testable" not in page and "cannot be tested on these data" in page
    if shutil.which("chromium"):
        assert ">&lt;script&gt;/9_9.png</td>" in browse(workspace.results, "--dump-dom")

    assert b"/Subtype /Image" not in figure.read_bytes()  # nobody's face, unless asked
    assert workspace.run(config | {"report": config["report"] | {"thumbnails": True}}).jobs
    assert b"/Subtype /Image" in figure.read_bytes()
