import base64
import os
import re
import shutil
import subprocess

import pandas as pd
from coupdate.report.export import to_csv, to_latex
from coupdate.report.sections.matchers import det_curve
from matplotlib.figure import Figure

from tests.studies import FACE, QUICK

HOSTILE = ["<script>", "=1+1 $\\frac{$", "s003"]


def test_spreadsheets_and_latex_get_text_as_text():
    table = pd.DataFrame({"subject": ["=cmd()", "-12", "@a"], "score": [-1.5, 2, 3]})
    assert to_csv(table) == "subject,score\n'=cmd(),-1.5\n-12,2.0\n'@a,3.0\n"
    assert r"\textbackslash{}input\{x\} & 5\% \\" in to_latex(
        ["a", "b"], [[r"\input{x}", "5%"]], [False, True]
    )


def test_errors_too_rare_for_the_usual_axes_are_still_drawn():
    ax = Figure().subplots()
    det_curve(ax, pd.DataFrame({"far": [0, 2e-7, 4e-7], "frr": [0.3, 0.1, 0]}), "a")
    assert (ax.lines[0].get_label(), list(ax.lines[0].get_xdata())) == ("a", [2e-7])


def test_the_page_is_self_contained_and_shows_ids_as_text(workspace):
    workspace.images()
    folder = workspace.path / "images/face"
    for number, name in enumerate(HOSTILE, start=1):
        (folder / f"s00{number}").rename(folder / name)
    (folder / "<script>/9_9.png").write_text("not an image")
    config = QUICK | {"views": {"a": FACE}, "report": {"subjects": HOSTILE[:2]}}
    assert workspace.run(config).jobs
    path, figure = workspace.results / "report.html", workspace.results / "figures/clusters_a.pdf"
    page = path.read_text()
    assert "<script" not in page and "&lt;script&gt;/9_9.png" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert "url(" not in page and "@import" not in page
    assert "not enough data" in page
    csv = re.search(r'download="matchers.csv" href="data:text/csv;base64,([^"]*)"', page).group(1)
    assert base64.b64decode(csv).decode() == (workspace.results / "tables/matchers.csv").read_text()
    assert set(workspace.table("claims")["verdict"]) <= {"held", "not held", "not testable here"}

    if browser := shutil.which("chromium"):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            f"--user-data-dir={workspace.path / 'browser'}",
        ]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        dom = subprocess.run(
            [browser, *flags, "--dump-dom", path.as_uri()],
            capture_output=True,
            text=True,
            timeout=60,
        ).stdout
        assert "<td>&lt;script&gt;/9_9.png</td>" in dom

    assert b"/Subtype /Image" not in figure.read_bytes()  # nobody's face, unless asked
    assert workspace.run(config | {"report": config["report"] | {"thumbnails": True}}).jobs
    assert b"/Subtype /Image" in figure.read_bytes()
