"""The answer: should updating be turned on?"""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from coupdate.decision.wording import NAMES, headline
from coupdate.report.blocks import Block, Picture, Text
from coupdate.report.plotting import BLUE, GREEN, GREY, ORANGE, RED, as_percent, finish, panels
from coupdate.report.results import Results, select
from coupdate.wording import percent, share

YARDSTICKS = {
    "supervised": ("every genuine sample learnt", GREEN, "-"),
    "more_enrolment": ("three times the enrolment", GREY, "--"),
    "re_enrolment": ("enrolling again", GREY, ":"),
}


def blocks(results: Results) -> Iterator[Block]:
    limits = results.config["decision"]
    for entry in results.verdicts:
        grounds = f"{_grounds(entry, limits)} {entry['doubt']}"
        yield Text(grounds.strip(), entry["verdict"], lead=headline(entry))
    if len(options := results.rows("decision_options")):
        enabled = {entry["system"] for entry in results.verdicts if entry["verdict"] == "enable"}
        yield Picture(
            "decision",
            partial(_draw, options, enabled, limits),
            "Higher is better, and further left is safer. A policy's risk is the higher of its"
            " contamination and its takeover, each as a share of its limit; the line to the right"
            " ends at the 95% bound. The vertical line is the 95% interval of the gain. The level"
            " lines are what supervised courses would gain.",
        )


def _grounds(entry: dict[str, Any], limits: dict[str, Any]) -> str:
    if "candidate" not in entry:
        return entry["reason"]
    candidate, is_enabled = entry["candidate"], entry["verdict"] == "enable"
    name = NAMES.get(candidate["policy"], candidate["policy"])
    risks = (
        f"{verb} {percent(entry[key])} of accounts (at most {percent(entry[f'{key}_high'])};"
        f" limit {share(limits[limit])})"
        for verb, key, limit in (
            ("learns an impostor in", "contaminated", "max_contamination"),
            ("lets a look-alike take over", "takeover", "max_takeover"),
        )
    )
    return (
        f"{entry['reason']} At FAR {share(entry['far'])}, {'' if is_enabled else 'the best '}{name}"
        f" takes FRR from {percent(entry['static_frr'])} to {percent(entry['frr'])}. It"
        f" {', and '.join(risks)}. What to run{'' if is_enabled else ', with no updating,'} has FRR"
        f" {percent(entry['shipped_frr'])} and FAR {percent(entry['shipped_far'])} at its"
        " thresholds."
    )


def _draw(options: pd.DataFrame, enabled: set[str], limits: dict[str, Any]) -> Figure:
    systems = options.groupby("system", sort=False)
    columns = ceil(systems.ngroups / ceil(systems.ngroups / 4))
    figure, axes = panels(ceil(systems.ngroups / columns), columns, height=2.3)
    figure.set_figwidth(max(figure.get_figwidth(), 8))
    allowed = [max(limits[key], 1e-3) for key in ("max_contamination", "max_takeover")]
    for ax, (system, rows) in zip(axes.flat, systems, strict=False):
        for option, (label, colour, style) in YARDSTICKS.items():
            change = select(rows, option=option)["change"].iloc[0]
            ax.axhline(-change, color=colour, linestyle=style, linewidth=1, label=label)
        marks = [(rows.iloc[0], "best within your limits", "o", BLUE)]
        if system in enabled:
            marks = [(rows.iloc[0], "recommended", "*", GREEN)]
        looser = rows[rows["option"].str.startswith("limits")]
        marks += [(row, "best within looser limits", "D", ORANGE) for _, row in looser.iterrows()]
        marks += [
            (row, "your current policy", "s", RED)
            for _, row in select(rows, option="current").iterrows()
        ]
        for row, label, marker, colour in reversed(marks):
            risk, bound = (
                max(row[f"contaminated{end}"] / allowed[0], row[f"takeover{end}"] / allowed[1])
                for end in ("", "_high")
            )
            ax.plot([risk, bound], [-row["change"]] * 2, color=colour, linewidth=1)
            ax.plot(
                [risk, risk], [-row["change_low"], -row["change_high"]], color=colour, linewidth=1
            )
            size = 12 if marker == "*" else 5
            ax.plot(
                risk,
                -row["change"],
                marker,
                color=colour,
                markersize=size,
                label=label,
                clip_on=False,
            )
        ax.axvline(1, color=RED, linestyle="--", linewidth=0.8, label="your limit")
        ax.axhline(0, color="black", linewidth=0.6)
        ax.set(
            title=system,
            xlabel="Risk, as a share of its limit",
            xlim=(0, max(1.3, ax.get_xlim()[1])),
        )
        as_percent(ax.xaxis, ax.yaxis)
    for ax in axes[:, 0]:
        ax.set_ylabel("Fall in FRR")
    for ax in axes.flat[systems.ngroups :]:
        ax.set_axis_off()
    return finish(figure)
