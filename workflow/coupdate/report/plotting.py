"""The look that all figures share."""

from collections.abc import Sequence
from math import floor, log10
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, NullFormatter

from coupdate.report.blocks import Picture

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#666666",
)  # fmt: skip
VIEW_COLOURS = [BLUE, ORANGE, GREEN, RED, PINK, SKY, "#7a5c00", "#40004b"]
POLICY_COLOURS = {"static": GREY, "self": ORANGE, "co": BLUE, "supervised": GREEN, "fused": PINK}
WIDTH = 9.6
STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titley": 1,  # or each drawing would search for its place
    "grid.color": "#e8e8e8",
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a subject may be called $x$
    "pdf.fonttype": 42,
}
PERCENT = "{:.4g}%"

Colours = dict[str, str]
"""Of each view, in every figure that tells views apart by colour."""


def panels(
    rows: int, columns: int, height: float = 2.5, **sharing: Any
) -> tuple[Figure, np.ndarray]:
    """A new figure that fits the page, and its axes as an array [row, column]."""
    size = min(WIDTH, 1.4 + 4.4 * columns), 0.5 + height * rows
    figure = Figure(size, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def as_percent(*axes: Axis) -> None:
    """Label the ticks of axes that hold fractions as percentages. Set their limits first."""
    for axis in axes:
        formatter = FuncFormatter(lambda rate, _: PERCENT.format(100 * rate))
        low, high = axis.get_view_interval()
        axis.set_major_formatter(formatter)
        # A logarithmic axis that spans little may have no major tick to label.
        axis.set_minor_formatter(formatter if 0 < high < 3 * low else NullFormatter())


def rates_from_zero(axis: XAxis | YAxis, rates: pd.Series, finest: float = 0) -> None:
    """A logarithmic scale of rates that has a place for 0, a step below the least other one."""
    least = min(-1, floor(log10(max(finest, rates[rates > 0].min())))) if rates.any() else -2
    exponents = np.arange(0, least - 1, -1 if least > -6 else -2)[::-1]
    getattr(axis.axes, f"set_{axis.axis_name}scale")("symlog", linthresh=10.0**least)
    axis.set_ticks([0, *10.0**exponents])
    axis.set_ticks([], minor=True)
    axis.axes.set(**{f"{axis.axis_name}lim": (-0.1 * 10.0**least, 1.1)})
    as_percent(axis)


def det_line(ax: Axes, points: pd.DataFrame, *style: str, **named: Any) -> None:
    """FRR against FAR. Where one of them is 0, only the best such point is drawn."""
    far, frr = points["far"], points["frr"]
    is_worse = (far == 0) & (frr > frr[far == 0].min()) | (frr == 0) & (far > far[frr == 0].min())
    best = points[~is_worse]
    ax.plot(best["far"], best["frr"], *style, marker="o" if len(best) == 1 else "", **named)


def key(ax: Axes, label: str, **style: Any) -> None:
    """An entry of the legend that explains a style of line."""
    ax.plot([], [], label=label, color="black", linewidth=1, **style)


def policy_colour(policy: str) -> str:
    """The colour that a policy has in every figure; red for one that has none of its own."""
    return POLICY_COLOURS.get(policy, RED)


def curve(ax: Axes, rows: pd.DataFrame, measure: str, label: str | None, **style: Any) -> None:
    """A measure against the samples submitted, with its band where the table has one."""
    (line,) = ax.plot(rows["submitted"], rows[measure], label=label, **style)
    if f"{measure}_low" in rows:
        band = rows[f"{measure}_low"], rows[f"{measure}_high"]
        ax.fill_between(rows["submitted"], *band, color=line.get_color(), alpha=0.18, linewidth=0)


def finish(figure: Figure, x_label: str = "", from_zero: Sequence[Axes] = ()) -> Figure:
    """One legend for all panels, and the label of the x axes."""
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, names = ax.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
        if x_label and ax.get_subplotspec().is_last_row():  # type: ignore[union-attr]
            ax.set_xlabel(x_label)
    for ax in from_zero:
        ax.set_ylim(bottom=0)
    if entries:
        columns = min(
            len(entries), int(figure.get_figwidth() / (0.55 + 0.065 * max(map(len, entries))))
        )
        place: Any = "outside upper center"
        figure.legend(entries.values(), entries, loc=place, ncols=columns)
    return figure


def save(picture: Picture, folder: Path) -> float:
    """Write it as PNG and PDF. Returns its width in inches."""
    with mpl.rc_context(STYLE):
        figure = picture.draw()
        figure.savefig(folder / f"{picture.name}.png", dpi=130, metadata={"Software": None})
        figure.set_layout_engine("none")  # laid out once is enough
        figure.savefig(folder / f"{picture.name}.pdf", metadata={"CreationDate": None})
    return round(figure.get_figwidth(), 2)
