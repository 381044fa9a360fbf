"""How well each view tells subjects apart, before any updating."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coupdate.report.blocks import Block, Picture, Table, labels, whole
from coupdate.report.plotting import as_percent, finish, panels
from coupdate.report.results import Results
from coupdate.wording import percent

LEAST_DRAWN = 1e-6
"""Lower rates would crowd the axes. They are drawn only where a view has no others."""


def blocks(results: Results) -> Iterator[Block]:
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
        "One sample against one, with 95% intervals from resampling subjects. zeroFAR is the FRR "
        "at the highest impostor score; new impostors can only raise it. n/a: too few impostor "
        "scores for that FAR."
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
        partial(_draw, results.rows("det")),
        "Each point of a DET curve is a threshold. Lower and further left is better; a curve "
        "ends where there are no errors left to count.",
    )


def det_curve(ax: Axes, points: pd.DataFrame, label: str, **style: object) -> None:
    lesser = points[["far", "frr"]].min(axis=1)
    seen = points[lesser >= LEAST_DRAWN if lesser.max() >= LEAST_DRAWN else lesser > 0]
    ax.set(xscale="log", yscale="log", xlabel="FAR", ylabel="FRR")
    ax.plot(seen["far"], seen["frr"], label=label if len(seen) else f"{label} (no errors)", **style)  # type: ignore[arg-type]
    if seen.empty and len(ax.lines) == 1:
        ax.update_datalim([(1e-4, 1e-3), (1, 1)])
    as_percent(ax.xaxis, ax.yaxis)


def _draw(det: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 1, height=3.6)
    for view, points in det.groupby("view", sort=False):
        det_curve(axes[0, 0], points, str(view))
    return finish(figure)
