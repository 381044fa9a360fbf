"""How zeroFAR thresholds depend on the share of the data they are estimated from."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from coupdate.report.blocks import Block, Picture, Text
from coupdate.report.plotting import Colours, finish, panels
from coupdate.report.results import Results
from coupdate.wording import share


def blocks(results: Results) -> Iterator[Block]:
    """Box plots of the subjects' thresholds, or a notice if the scores name no subjects."""
    table = results.rows("thresholds")
    if table.empty:
        yield Text(
            "Not possible. Per-subject thresholds need scores that name their subjects.", "notice"
        )
        return
    yield Picture(
        "thresholds",
        partial(_draw, table.dropna(), results.colours),
        "The subjects' own zeroFAR thresholds, by the share of the data that they come from.",
        "Each box spans the middle half, in the matcher's units. These are inputs to the paper's"
        " simulation, and not thresholds to deploy.",
    )


def _draw(table: pd.DataFrame, colours: Colours) -> Figure:
    views = table.groupby("view", sort=False)
    columns = 3 if views.ngroups > 4 else views.ngroups
    figure, axes = panels(ceil(views.ngroups / columns), columns)
    for ax, (view, rows) in zip(axes.flat, views, strict=False):
        fractions = rows.groupby("fraction")["native_threshold"]
        ax.boxplot(
            [values for _, values in fractions],
            tick_labels=[share(fraction) for fraction, _ in fractions],
            medianprops={"color": colours[view], "linewidth": 2},
            flierprops={"markersize": 2},
        )
        ax.set(title=view, xlabel="Share of samples used")
    for ax in axes[:, 0]:
        ax.set_ylabel("zeroFAR threshold")
    for ax in axes.flat[views.ngroups :]:
        ax.set_axis_off()
    return finish(figure)
