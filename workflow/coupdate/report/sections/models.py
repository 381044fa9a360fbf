"""What the models predict, beside what the simulation did."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from coupdate.report.blocks import Block, Picture, Table, labels, not_built, number, percent, share
from coupdate.report.plotting import as_percent, curve, finish, panels, policy_colour
from coupdate.report.results import Results, select
from coupdate.report.sections.simulations import SUBMITTED

LINES = {"paper": ":", "refined": "--"}


def blocks(results: Results) -> Iterator[Block]:
    yield from not_built(results.lacking("models"))
    top = results.top_fraction
    if (errors := results.rows("model_error", fraction=top)).empty:
        return
    yield Table(
        "model_error",
        errors,
        labels("system", "policy", "view", "model")
        | {"max_size_error": ("Gallery size", number), "max_frr_error": ("FRR", percent)},
        f"The paper's Table 2: the largest gap between a model and the simulated mean, with thresholds from {share(top)} of the data.",
    )
    for system in errors["system"].unique():
        where = {"system": system, "fraction": top}
        yield Picture(
            f"model_{system}",
            partial(_draw_fit, results.rows("update_curves", **where), results.rows("model_curves", **where)),
            f"{system}, as in the paper's Fig. 6. A good model's line stays on the simulated one; "
            "the bands hold 90% of the runs.",
        )


def _draw_fit(simulated: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    views = predicted.groupby("view", sort=False)
    figure, axes = panels(views.ngroups, 2, height=2.3, sharex=True)
    for (size, frr), (view, own) in zip(axes, views, strict=True):
        for policy, models in own.groupby("policy", sort=False):
            rows, colour = select(simulated, view=view, policy=policy), policy_colour(policy)
            curve(size, rows, "gallery_size", f"{policy}, simulated", color=colour)
            curve(frr, rows, "frr", None, color=colour)
            for model, rows in models.groupby("model"):
                style = {"color": "black", "linestyle": LINES[model], "linewidth": 1}
                curve(size, rows, "genuine_size", f"{model} model", **style)
                curve(frr, rows, "frr", None, **style)
        size.set_title(f"{view}: gallery size")
        frr.set_title(f"{view}: FRR")
        as_percent(frr.yaxis)
    return finish(figure, SUBMITTED, list(axes.flat))
