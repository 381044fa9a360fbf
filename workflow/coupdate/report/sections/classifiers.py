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
    Terms,
    Text,
    labels,
    movement,
    not_built,
    number,
    whole,
)
from coupdate.report.plotting import (
    Colours,
    as_percent,
    det_line,
    finish,
    key,
    panels,
    rates_from_zero,
)
from coupdate.report.results import Results, select
from coupdate.wording import percent

GAR = "gar_at_far_1e-4"
PROTOCOLS = {
    "raw": "No SVM: each view's own score, and three simpler ways to fuse them, as controls.",
    "batch": "Trained once, on all the subjects whose labels may be used.",
    "online": "Trained on a third of them. The rest enrol one by one, and errors are learnt.",
    "co_training_1": "Trained on a third. Then a sure view labels probes for an unsure one.",
    "co_training_2": "The same, but trained on all of them first.",
    "online_co_training": "Trained on a third, and then both ways of learning at once.",
    "reweighting": "As batch. The fusion is fitted again without labels, on clear evidence.",
    "cohort": "As batch, on scores less the probe's best scores against other people.",
    "cohort_reweighting": "Those two together. The last three are not the paper's.",
}
MEASURES = {"hter": "mean of FAR and FRR at the boundary", "frr_at_far_1e-4": "FRR at FAR 0.01%"}
FUSIONS_DRAWN = {
    ("raw", "sum_fusion"): ("sum of scores", ":"),
    ("batch", "fusion"): ("fusion, batch", "-"),
    ("online_co_training", "fusion"): ("fusion, online_co_training", "--"),
    ("cohort", "fusion"): ("fusion, cohort", "-."),
}


def blocks(results: Results) -> Iterator[Block]:
    """The protocols explained, and each system's error rates and curves under them."""
    yield from not_built(results.lacking("classifiers"))
    if (table := results.rows("classifiers")).empty:
        return
    yield Text(
        "Each view's score goes to a classifier, a support vector machine (SVM), and another SVM"
        " fuses their answers. Each subject is tested with classifiers that learnt only other"
        " subjects' labels. A linear SVM on one score can only move that score's threshold, so"
        " expect updates to change the errors at its boundary more than the rate at a fixed FAR."
    )
    yield Terms(PROTOCOLS)
    for system, rows in table.groupby("system", sort=False):
        yield Heading(results.title(system))
        yield from _system(results, system, rows)


def _system(results: Results, system: str, rows: pd.DataFrame) -> Iterator[Block]:
    effects = results.rows("classifier_effects", system=system)
    genuine, impostor = results.rows("view_correlation", system=system).iloc[0][-2:]
    yield Text(
        f"{_what_helped(effects, rows)} The closest two views' scores correlate by {genuine:.2f}"
        f" for genuine pairs and {impostor:.2f} for impostors.",
        "notice",
    )
    if rows[GAR].notna().any():
        yield Table(
            f"classifiers_{system}",
            rows[(rows["protocol"] == "raw") | (rows["view"] == "fusion")],
            labels("protocol", "view")
            | {
                GAR: ("Verified at FAR 0.01%", percent),
                "gar_first": ("First model", percent),
                "gar_last": ("Last model", percent),
                "gar_at_first_threshold": ("Verified, threshold frozen", percent),
                "far_at_first_threshold": ("FAR, threshold frozen", percent),
            },
            "The share of genuine comparisons accepted, with 95% intervals. Each state of a model"
            " has its own threshold. The last two columns keep the first model's, to show drift.",
        )
    yield Picture(
        f"classifiers_{system}",
        partial(_draw_rocs, results.rows("classifier_roc", system=system), results.colours),
        f"FRR against FAR for {system}'s views and fusions.",
        "Lower and further left is better. Curves that coincide hide one another.",
    )
    yield Table(
        f"boundaries_{system}",
        rows.dropna(subset="train_seconds"),
        labels("protocol", "view")
        | {
            "far": ("FAR", percent),
            "frr": ("FRR", percent),
            "train_seconds": ("Training (s)", number),
            "updates": ("Updates", whole),
            "genuine_label_precision": ("Genuine labels right", percent),
            "impostor_label_precision": ("Impostor labels right", percent),
        },
        "Errors at each classifier's own boundary, and what one fold's training took",
        folded=True,
    )
    yield Table(
        f"effects_{system}",
        effects.dropna().replace({"measure": MEASURES}),
        labels("protocol", "baseline", "view", "measure")
        | {"change": ("The error", movement)}
        | labels("verdict"),
        "Each protocol against its baseline, with 95% intervals over subjects",
        folded=True,
    )
    pseudo_labels = results.rows("pseudo_labels", system=system, protocol="co_training_2")
    sweep = results.rows("confidence_sweep", system=system)
    if sweep["updates"].any():
        yield Picture(
            f"co_training_{system}",
            partial(_draw_co_training, pseudo_labels, sweep, results.colours),
            f"The labels, updates and errors of co_training_2 on {system}, for each view.",
            "Left: the share of the labels so far, given by another view, that were right. In the"
            " other panels, a smaller scale lets a less confident view teach.",
        )


def _what_helped(effects: pd.DataFrame, table: pd.DataFrame) -> str:
    rows = select(effects, view="fusion", measure="frr_at_far_1e-4").dropna()
    if rows.empty:
        return "There are too few impostor scores for a FAR of 0.01%."
    changes = rows.set_index(["protocol", "baseline"])[["change", "change_low", "change_high"]]
    said = [
        f"{lead} {movement(*changes.loc[pair])}."
        for lead, pair in {
            "From the best view to the fusion, FRR at FAR 0.01%": ("batch", "best view"),
            "With co-training, the fusion's FRR": ("co_training_2", "batch"),
            "With a cohort, it": ("cohort", "batch"),
        }.items()
    ]
    drifted = select(table, protocol="co_training_2", view="fusion")[
        "far_at_first_threshold"
    ].item()
    return f"{' '.join(said)} Co-training with the threshold frozen gives FAR {percent(drifted)}."


def _draw_rocs(curves: pd.DataFrame, colours: Colours) -> Figure:
    figure, ((ax,),) = panels(1, 1, height=3)
    for (protocol, view), rows in curves.groupby(["protocol", "view"], sort=False):
        if (protocol, view) in FUSIONS_DRAWN:
            label, line = FUSIONS_DRAWN[protocol, view]
            det_line(ax, rows, line, color="black", linewidth=1, label=label)
        elif protocol == "raw" and view in colours:
            det_line(ax, rows, color=colours[view], linewidth=2, label=view)
    ax.set_ylabel("FRR")
    rates_from_zero(ax.xaxis, curves["far"])
    rates_from_zero(ax.yaxis, curves["frr"], finest=1e-3)
    return finish(figure, "FAR")


def _draw_co_training(pseudo_labels: pd.DataFrame, sweep: pd.DataFrame, colours: Colours) -> Figure:
    figure, ((precision, updates, errors),) = panels(1, 3, height=2.1)
    lines = {"genuine": ":", "impostor": "--"}
    for view in pseudo_labels["view"].unique():
        for label, line in lines.items():
            rows = select(pseudo_labels, view=view, label=label)
            precision.plot(rows["progress"], rows["precision"], line, color=colours[view])
        rows = select(sweep, view=view)
        steps = np.arange(len(rows))
        updates.plot(steps, rows["updates"], "o-", color=colours[view], label=view)
        errors.plot(steps, (rows["far"] + rows["frr"]) / 2, "o-", color=colours[view])
    for label, line in lines.items():
        key(errors, f"{label} labels (left)", linestyle=line)
    precision.set(title="Labels right", xlabel="Probes seen", xlim=(0, 1), ylim=(-0.03, 1.03))
    for ax, title in (updates, "Updates"), (errors, "Mean of FAR and FRR at the boundary"):
        ax.set(title=title, xlabel="Scale of the confidence thresholds")
        ax.set_xticks(steps, [f"{scale:g}" for scale in rows["confidence"]])
    as_percent(precision.xaxis, precision.yaxis, errors.yaxis)
    return finish(figure, from_zero=[updates, errors])
