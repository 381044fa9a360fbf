"""What each update policy does to galleries and error rates."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from coupdate.report.blocks import Block, Heading, Picture, Table, Text, labels, not_built, number
from coupdate.report.plotting import as_percent, curve, finish, key, panels, policy_colour
from coupdate.report.results import Results, select
from coupdate.wording import percent, share

SUBMITTED = "Samples submitted"


def blocks(results: Results) -> Iterator[Block]:
    """Each system's curves and final figures under each policy, and how well a review does."""
    said = set(results.lacking("decision").values())
    yield from not_built(
        {
            system: "The verdict says why." if reason in said else reason
            for system, reason in results.lacking("simulations").items()
        }
    )
    if (curves := results.rows("update_curves")).empty:
        return
    yield Text(_protocol(results.config["simulation"]))
    for system, rows in curves.groupby("system", sort=False):
        yield Heading(results.title(system))
        yield Picture(
            f"update_{system}",
            partial(_draw_policies, select(rows, fraction=results.top_fraction)),
            f"Gallery size, FRR and FAR in {system} under each policy.",
            f"Means over subjects, with thresholds from {share(results.top_fraction)} of the data;"
            " bands hold 90% of the runs. Updating helps where FRR falls below static."
            + (
                " Both views' samples are of one capture."
                if results.systems[system]["same_samples"]
                and len(results.systems[system]["views"]) > 1
                else ""
            ),
        )
        if len(updating := rows[rows["policy"] != "static"]):
            yield Picture(
                f"risk_{system}",
                partial(_draw_risk, updating),
                f"FAR and ROC error area in {system}, with thresholds from each share of the data.",
                "The lower row is the paper's Fig. 8. The error area is the chance that an impostor"
                " outscores the owner, so lower is better.",
            )
        yield Table(
            f"outcome_{system}",
            at_the_end(rows),
            labels("policy", "view", "fraction")
            | {
                "gallery_size": ("Gallery", number),
                "impostors_in_gallery": ("Impostors in it", number),
                "impostor_share": ("Share of admitted", percent),
                "contaminated": ("Accounts contaminated", percent),
                "frr": ("FRR", percent),
                "frr_held_out": ("Held-out FRR", percent),
                "far": ("FAR", percent),
            }
            | (
                {"reviewed": ("Reviewed", number)} if results.config["simulation"]["review"] else {}
            ),
            f"{system} after the last round, at every fraction",
            folded=True,
        )
    yield from _review(results)


def at_the_end(curves: pd.DataFrame) -> pd.DataFrame:
    """The rows of each system's last round, sorted by system, policy and view."""
    last = curves["submitted"] == curves.groupby("system")["submitted"].transform("max")
    return curves[last].sort_values(["system", "policy", "view"], kind="stable")


def _protocol(settings: dict[str, Any]) -> str:
    order = "in time order" if settings["order"] == "time" else "drawn with replacement"
    return (
        f"Each subject enrols {settings['templates']} sample(s) a view. Attempts then come"
        f" {order}, {settings['per_round']} a round, and {share(settings['impostor_rate'])} of them"
        " are an impostor's. Static learns nothing, self-update keeps what a view accepts, and"
        " co-update keeps what the other view accepts. The views take turns, so a co-updated"
        " gallery is offered only half the samples. All policies meet the same"
        f" {settings['runs']} streams a subject."
    )


def _review(results: Results) -> Iterator[Block]:
    quality = results.rows("review_quality")
    if len(quality):
        yield Heading("Supervision")
        yield Table(
            "review_quality",
            quality[quality["fraction"] == quality["fraction"].min()],
            labels("system", "policy", "view", "fraction")
            | {
                "precision": ("Precision", percent),
                "random_precision": ("Random list's", percent),
                "recall": ("Recall", percent),
                "random_recall": ("Random list's", percent),
            },
            f"A supervisor looks at the {quality['listed'].iloc[0]} most suspect members of every "
            "gallery, ranked without labels. Precision is the share of those that are impostors; "
            "recall is the share of the impostors found. The list is in tables/review_list.csv, "
            "and who vouched for each sample in tables/admissions.csv.",
        )


def _draw_policies(curves: pd.DataFrame) -> Figure:
    views = curves.groupby("view", sort=False)
    figure, axes = panels(views.ngroups, 3, height=2.1, sharex=True)
    for (size, frr, far), (view, own) in zip(axes, views, strict=True):
        for policy, rows in own.groupby("policy", sort=False):
            colour = policy_colour(policy)
            curve(size, rows, "gallery_size", policy, color=colour)
            curve(frr, rows, "frr", None, color=colour)
            curve(frr, rows, "frr_held_out", None, color=colour, linestyle="--", linewidth=1)
            curve(far, rows, "far", None, color=colour)
        size.set_title(f"{view}: gallery size")
        frr.set_title(f"{view}: FRR")
        far.set_title(f"{view}: FAR")
        if not own["far"].any():
            far.set_ylim(0, 0.001)
            far.text(0.5, 0.5, "No impostor is accepted", ha="center", transform=far.transAxes)
        as_percent(frr.yaxis, far.yaxis)
    key(axes[-1, -1], "FRR on samples never submitted", linestyle="--")
    return finish(figure, SUBMITTED, list(axes.flat))


def _draw_risk(curves: pd.DataFrame) -> Figure:
    groups = curves.groupby(["policy", "view"], sort=False)
    figure, axes = panels(2, groups.ngroups, height=2, sharex=True)
    for (far, area), ((policy, view), own) in zip(axes.T, groups, strict=True):
        fractions = own.groupby("fraction")
        colours = colormaps["plasma"](np.linspace(0.85, 0, fractions.ngroups))
        for (fraction, rows), colour in zip(fractions, colours, strict=True):
            curve(far, rows, "far", f"{share(fraction)} of the data", color=colour)
            curve(area, rows, "roc_error_area", None, color=colour)
        far.set_title(f"{policy}, {view}")
        if (own["roc_error_area"] > 0).all():
            area.set_yscale("log")
            wide = own["roc_error_area"].max() > 300 * own["roc_error_area"].min()
            area.yaxis.set_major_locator(LogLocator(subs=[1] if wide else [1, 2, 5]))
        as_percent(far.yaxis, area.yaxis)
    axes[0, 0].set_ylabel("FAR")
    axes[1, 0].set_ylabel("ROC error area")
    return finish(figure, SUBMITTED, list(axes[0]))
