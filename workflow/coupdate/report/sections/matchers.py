"""How well each view tells subjects apart, before any updating."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from coupdate.report.blocks import Block, Picture, Table, labels, whole
from coupdate.report.plotting import Colours, det_line, finish, panels, rates_from_zero
from coupdate.report.results import Results
from coupdate.wording import percent


def blocks(results: Results) -> Iterator[Block]:
    """A table of each view's error rates, and a figure of their DET curves."""
    table = results.rows("matchers")
    columns = labels("view") | {
        "genuine": ("Genuine", whole),
        "impostor": ("Impostor", whole),
        "eer": ("EER", percent),
        "zero_far": ("zeroFAR", percent),
        "frr_at_far_1e-3": ("FRR at FAR 0.1%", percent),
        "frr_at_far_1e-4": ("FRR at FAR 0.01%", percent),
    }
    caption = (
        "One sample against one, with 95% intervals. EER is the FRR where it equals FAR. zeroFAR"
        " is the FRR at the highest impostor score. n/a: too few impostor scores for that FAR."
    )
    if (table["failed_samples"] + table["failed_comparisons"]).any():
        columns |= {
            "failed_comparisons": ("Failed scores", whole),
            "zero_far_with_failures": ("zeroFAR, failures rejected", percent),
        }
        caption += " Failures have no score; the last column counts them as rejections."
    yield Table("matchers", table, columns, caption)
    yield Picture(
        "det",
        partial(draw_det, results.rows("det"), results.colours),
        "FRR against FAR for each view (DET curves).",
        "Each point of a curve is a threshold. Lower and further left is better.",
    )


def draw_det(det: pd.DataFrame, colours: Colours) -> Figure:
    """FRR against FAR with a line for each view, on logarithmic axes that have a place for 0."""
    figure, ((ax,),) = panels(1, 1, height=3.6)
    for view, points in det.groupby("view", sort=False):
        label = view if points[["far", "frr"]].any(axis=1).all() else f"{view} (no errors)"
        det_line(ax, points, color=colours[view], label=label)
    ax.set(xlabel="FAR", ylabel="FRR")
    rates_from_zero(ax.xaxis, det["far"])
    rates_from_zero(ax.yaxis, det["frr"], finest=1e-3)
    return finish(figure)
