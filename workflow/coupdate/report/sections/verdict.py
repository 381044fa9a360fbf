"""The answer: should updating be turned on?"""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from coupdate.decision.wording import NAMES, headline
from coupdate.report.blocks import Block, Picture, Text, points
from coupdate.report.plotting import GREY, RED, as_percent, finish, panels, policy_colour
from coupdate.report.results import Results, select
from coupdate.wording import percent, share

MARKERS = {"supervised": "*", "more_enrolment": "s", "re_enrolment": "^", "plain_fusion": "P"}


def blocks(results: Results) -> Iterator[Block]:
    for entry in results.verdicts:
        yield Text(_grounds(entry), entry["verdict"], lead=headline(entry))
    if len(options := results.rows("decision_options")):
        limit = results.config["decision"]["max_contamination"]
        yield Picture(
            "decision",
            partial(_draw, options, results.rows("decision_search"), limit),
            "Higher is better, and further left is safer. Small dots are the settings tried on half"
            " the subjects; the very worst are drawn at the lower edge. Large marks, with 95%"
            " intervals, are each policy's best and the simpler alternatives, on the other half."
            " decision.json has the thresholds to deploy.",
        )


def _grounds(entry: dict[str, Any]) -> str:
    if "candidate" not in entry:
        return entry["reason"]
    candidate, (low, high) = entry["candidate"], entry["frr_change_interval"]
    best = f"{entry['reason']} The best was {NAMES.get(candidate['policy'], candidate['policy'])}:"
    return (
        f"{'Settings:' if entry['verdict'] == 'enable' else best} {candidate['settings']}. At FAR"
        f" {share(entry['far'])}, FRR goes from {percent(entry['static_frr'])} to"
        f" {percent(entry['frr'])} ({points(low)} to {points(high)} points), and"
        f" {percent(entry['contaminated'])} of accounts admit an impostor."
    )


def _draw(options: pd.DataFrame, tried: pd.DataFrame, limit: float) -> Figure:
    systems = options.groupby("system", sort=False)
    columns = min(systems.ngroups, 4)
    figure, axes = panels(ceil(systems.ngroups / columns), columns, height=2.3)
    figure.set_figwidth(max(figure.get_figwidth(), 8))
    for ax, (system, rows) in zip(axes.flat, systems, strict=False):
        # A ruinous setting would squash the rest.
        worst = max(1.2 * rows["change_high"].max(), -rows["change_low"].min(), 0.001)
        for name, dots in select(tried, system=system).groupby("option"):
            ax.plot(
                dots["contaminated"],
                -dots["change"].clip(upper=worst),
                ".",
                color=policy_colour(name),
                alpha=0.35,
                markersize=4,
            )
        for row in rows[rows["option"] != "static"].itertuples():
            colour = "black" if row.option in MARKERS else policy_colour(row.option)
            style = {
                "color": colour,
                "markerfacecolor": "white" if row.option in MARKERS else colour,
            }
            # The alternatives admit no one, and stand side by side left of zero to stay legible.
            x = (
                -0.002 * (1 + list(MARKERS).index(row.option))
                if row.option in MARKERS
                else row.contaminated
            )
            ax.plot([x, x], [-row.change_low, -row.change_high], color=colour, linewidth=0.8)
            ax.plot(
                x,
                -row.change,
                MARKERS.get(row.option, "o"),
                label=row.option.replace("_", "-" if row.option == "re_enrolment" else " "),
                **style,
            )
        ax.axvline(limit, color=RED, linestyle="--", linewidth=0.8, label="your limit")
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set_xscale("symlog", linthresh=0.01, linscale=0.8)
        ax.set(
            title=system,
            xlim=(-0.01, 1.1),
            xticks=[0, 0.01, 0.1, 1],
            xlabel="Accounts contaminated",
        )
        as_percent(ax.xaxis, ax.yaxis)
    for ax in axes[:, 0]:
        ax.set_ylabel("Fall in FRR")
    for ax in axes.flat[systems.ngroups :]:
        ax.set_axis_off()
    return finish(figure)
