"""What the models predict, beside what the simulation did."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from coupdate.report.blocks import (
    Block,
    Heading,
    Picture,
    Table,
    Text,
    labels,
    not_built,
    number,
    whole,
)
from coupdate.report.plotting import Colours, as_percent, curve, finish, panels, policy_colour
from coupdate.report.results import Results, select
from coupdate.report.sections.simulations import SUBMITTED
from coupdate.wording import percent, share

LINES = {"paper": ":", "refined": "--"}


def blocks(results: Results) -> Iterator[Block]:
    """Each model's errors and curves, and how many attempts it takes to reach a target FRR."""
    lacking = results.lacking("models")
    unsimulated = lacking.keys() & results.lacking("simulations").keys()
    yield from not_built(lacking | dict.fromkeys(unsimulated, "The models need a simulation."))
    if len(errors := results.rows("model_error")):
        yield Text(
            "A model predicts the simulation from the subjects' graphs alone. The paper's uses each"
            " graph's mean degree. The refined one follows which samples a gallery accepts."
        )
        yield from _errors(errors, results.top_fraction)
        for system in errors["system"].unique():
            yield from _figures(results, system)
    if len(design := results.rows("design")):
        yield Heading("How many attempts does a given FRR take?")
        yield Table(
            "design",
            _answers(design),
            labels("system", "policy", "view")
            | {"limit_frr": ("FRR in the limit", percent)}
            | {
                share(target): (f"To reach {share(target)}", str)
                for target in design["target_frr"].unique()
            },
            "By the refined models, for the mean over subjects, with attempts drawn with"
            " replacement.",
        )


def _answers(design: pd.DataFrame) -> pd.DataFrame:
    def in_words(row: Any) -> str:
        if row.answer != "reached":
            return row.answer
        needed = f"{row.attempts:,.0f} attempts, gallery {row.gallery_size:.1f}"
        return needed if row.attempts else "from the start"

    cells = list(map(in_words, design.itertuples()))
    worded = design.assign(cell=cells, target=design["target_frr"].map(share))
    keys = ["system", "policy", "view", "limit_frr"]
    return worded.pivot_table("cell", keys, "target", aggfunc="first", sort=False).reset_index()


def _errors(errors: pd.DataFrame, top: float) -> Iterator[Block]:
    yield Table(
        "model_error",
        select(errors, fraction=top),
        labels("system", "policy", "view", "model")
        | {
            "max_size_error": ("Gallery size", number),
            "max_frr_error": ("FRR", percent),
            "unseen_size_error": ("Size, other subjects", number),
            "unseen_frr_error": ("FRR, other subjects", percent),
        },
        "The paper's Table 2: the largest gap between a model and the simulated mean, with"
        f" thresholds from {share(top)} of the data. Part of a small gap is the simulation's own"
        " noise. The last two columns estimate on half the subjects and predict the other half.",
    )
    if "impostors_predicted" in errors and len(lax := errors[errors["fraction"] < top]):
        yield Table(
            "model_intrusion",
            lax.sort_values(["system", "policy", "view", "model"], kind="stable"),
            labels("system", "policy", "view", "model", "fraction")
            | {
                "impostors_simulated": ("Impostors", number),
                "impostors_predicted": ("Predicted", number),
                "far_simulated": ("FAR", percent),
                "far_predicted": ("Predicted", percent),
                "parts_at": ("Parts at", whole),
            },
            "Impostors and FAR at the end, and after how many samples each model is off by one"
            " sample or five points of FRR (n/a: never)",
            folded=True,
        )


def _figures(results: Results, system: str) -> Iterator[Block]:
    simulated, predicted = (
        results.rows(name, system=system) for name in ("update_curves", "model_curves")
    )
    top = results.top_fraction
    yield Heading(results.title(system))
    if results.pairing(system) == "as_captured" and len(results.systems[system]["views"]) > 1:
        yield Text(
            "Both models of co-update assume independent views, and these are drawn together.",
            "notice",
        )
    yield Picture(
        f"model_{system}",
        partial(_draw_fit, select(simulated, fraction=top), select(predicted, fraction=top)),
        f"Predicted and simulated gallery size and FRR in {system}.",
        "The paper's Fig. 6. A good model's line stays on the simulated one; the bands hold 90% of"
        " the runs.",
    )
    policy = predicted["policy"].iloc[0]
    if len(lax := select(predicted[predicted["fraction"] < 1], policy=policy)):
        yield Picture(
            f"intrusion_{system}",
            partial(_draw_intrusion, select(simulated, policy=policy), lax, results.colours),
            f"Genuine and impostor templates under {policy}-update in {system}.",
            "The paper's Fig. 7. Each column has thresholds from a different share of the data. The"
            " paper's model has no impostors.",
        )


def _draw_intrusion(simulated: pd.DataFrame, predicted: pd.DataFrame, colours: Colours) -> Figure:
    """Genuine and impostor members have rows of their own, or the impostors would not show."""
    views, fractions = predicted["view"].unique(), predicted["fraction"].unique()
    simulated = simulated.assign(
        genuine_size=simulated["gallery_size"] - simulated["impostors_in_gallery"]
    )
    figure, axes = panels(2, len(fractions), height=1.8, sharex=True, sharey="row")
    for column, fraction in zip(axes.T, fractions, strict=True):
        column[0].set_title(f"{share(fraction)} of the data")
        for ax, measure in zip(column, ("genuine_size", "impostors_in_gallery"), strict=True):
            for view in views:
                curve(
                    ax,
                    select(simulated, view=view, fraction=fraction),
                    measure,
                    f"{view}, simulated",
                    color=colours[view],
                    linewidth=2,
                )
                for model, rows in select(predicted, view=view, fraction=fraction).groupby("model"):
                    curve(
                        ax,
                        rows,
                        measure,
                        f"{model} model",
                        color="black",
                        linestyle=LINES[model],
                        linewidth=0.8,
                    )
    axes[0, 0].set_ylabel("Genuine in gallery")
    axes[1, 0].set_ylabel("Impostors in gallery")
    return finish(figure, SUBMITTED, list(axes[:, 0]))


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
