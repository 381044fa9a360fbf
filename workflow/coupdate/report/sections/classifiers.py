"""Classifier update: online learning and co-training of SVMs on the scores."""

from collections.abc import Iterator
from functools import partial

import numpy as np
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
    points,
    whole,
)
from coupdate.report.plotting import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    as_percent,
    finish,
    panels,
)
from coupdate.report.results import Results, select
from coupdate.wording import percent

COLOURS = {
    "raw": "black",
    "batch": SKY,
    "online": ORANGE,
    "co_training_1": GREEN,
    "co_training_2": PINK,
    "online_co_training": RED,
}
MEASURES = {"hter": "mean of FAR and FRR at the boundary", "frr_at_far_1e-4": "FRR at FAR 0.01%"}


def blocks(results: Results) -> Iterator[Block]:
    yield from not_built(results.lacking("classifiers"))
    if (table := results.rows("classifiers")).empty:
        return
    yield Text(
        "A rising function of one score cannot change that score's ROC. So updating a linear "
        "classifier can only move its own boundary, and through that the fusion. The raw score "
        "is shown beside each."
    )
    for system, rows in table.groupby("system", sort=False):
        about, effects = (
            results.rows("view_correlation", system=system).iloc[0],
            results.rows("classifier_effects", system=system),
        )
        yield Heading(system)
        yield Text(_did_it_help(effects), "notice")
        yield Text(
            f"{about['split']} The views' scores correlate by {about['genuine']:.2f} for genuine"
            f" pairs and {about['impostor']:.2f} for impostors."
        )
        yield Picture(
            f"classifiers_{system}",
            partial(_draw_rocs, results.rows("classifier_roc", system=system), rows),
            "Higher is better. Dots mark where each classifier's own boundary lies. Curves that "
            "coincide hide one another.",
        )
        yield Table(
            f"classifiers_{system}",
            rows,
            labels("protocol", "view")
            | {
                "gar_at_far_1e-4": ("Verified at FAR 0.01%", percent),
                "far": ("FAR", percent),
                "frr": ("FRR", percent),
                "train_seconds": ("Training (s)", number),
                "updates": ("Updates", whole),
                "genuine_label_precision": ("Genuine labels right", percent),
                "impostor_label_precision": ("Impostor labels right", percent),
            },
            "FAR and FRR are at each classifier's own boundary. Time and updates are for one fold.",
        )
        yield Table(
            f"effects_{system}",
            effects.replace({"measure": MEASURES}),
            labels("protocol", "baseline", "view", "measure")
            | {"change": ("Change, points", points)}
            | labels("verdict"),
            "Paired changes in error, with 95% intervals over subjects",
            folded=True,
        )
        yield Picture(
            f"co_training_{system}",
            partial(
                _draw_co_training,
                results.rows("pseudo_labels", system=system, protocol="co_training_2"),
                results.rows("confidence_sweep", system=system),
            ),
            "co_training_2. Left: how many pseudo-labels so far were right, for each class. Then"
            " the confidence thresholds from cautious (scaled up) to bold: bolder ones update more,"
            " on worse labels.",
        )


def _did_it_help(effects: pd.DataFrame) -> str:
    rows = select(effects, protocol="co_training_2").dropna()
    rows = rows[(rows["view"] == "fusion") == (rows["measure"] != "hter")]
    verdicts = set(rows["verdict"]) - {"no clear change"}
    summary = {
        frozenset(): "Co-training made no clear difference.",
        frozenset(["better"]): "Co-training helped.",
        frozenset(["worse"]): "Co-training did harm.",
    }.get(frozenset(verdicts), "Co-training helped in part and did harm in part.")
    changes = [
        f"{row.view}'s {MEASURES[row.measure]}, {points(row.change)} ({points(row.change_low)} to"
        f" {points(row.change_high)})"
        for row in rows.itertuples()
    ]
    return f"{summary} Against batch training, in points with 95% intervals: {'; '.join(changes)}."


def _draw_rocs(curves: pd.DataFrame, table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 3, height=2.9)
    for ax, view in zip(axes, select(curves, protocol="batch")["view"].unique(), strict=True):
        for (protocol, name), rows in curves[curves["far"] > 0].groupby(
            ["protocol", "view"], sort=False
        ):
            if name == view:
                ax.plot(
                    rows["far"],
                    1 - rows["frr"],
                    color=COLOURS[protocol],
                    label=protocol,
                    linewidth=2.5 if protocol == "raw" else 1,
                )
                own = select(table, protocol=protocol, view=view)
                ax.plot(
                    own["far"].where(own["far"] > 0),
                    1 - own["frr"],
                    "o",
                    color=COLOURS[protocol],
                    markersize=4,
                    zorder=5,
                )
            elif view == "fusion" and name in ("sum_fusion", "logistic_fusion"):
                ax.plot(
                    rows["far"],
                    1 - rows["frr"],
                    "--" if name == "sum_fusion" else ":",
                    color=GREY,
                    label=name,
                )
        ax.set(title=view, xscale="log", xticks=[1e-4, 1e-2, 1])
        as_percent(ax.xaxis, ax.yaxis)
    axes[0].set_ylabel("Verification rate")
    return finish(figure, "FAR")


def _draw_co_training(pseudo_labels: pd.DataFrame, sweep: pd.DataFrame) -> Figure:
    figure, ((precision, updates, errors),) = panels(1, 3, height=2.1)
    for view, colour in zip(pseudo_labels["view"].unique(), (BLUE, ORANGE), strict=True):
        for label, line in ("genuine", "-"), ("impostor", "--"):
            rows = select(pseudo_labels, view=view, label=label)
            precision.plot(
                rows["progress"],
                rows["precision"],
                line,
                color=colour,
                label=f"{view}, {label} labels",
            )
        rows = select(sweep, view=view)
        steps = np.arange(len(rows))
        updates.plot(steps, rows["updates"], "o-", color=colour)
        errors.plot(steps, (rows["far"] + rows["frr"]) / 2, "o-", color=colour)
    precision.set(
        title="Pseudo-label precision", xlabel="Probes seen", xlim=(0, 1), ylim=(-0.03, 1.03)
    )
    for ax, title in (updates, "Updates"), (errors, "Mean of FAR and FRR at the boundary"):
        ax.set(title=title, xlabel="Scale of the confidence thresholds")
        ax.set_xticks(steps, [f"{scale:g}" for scale in rows["confidence"]])
    as_percent(precision.xaxis, precision.yaxis, errors.yaxis)
    return finish(figure, from_zero=[updates, errors])
