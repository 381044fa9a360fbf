"""The answer: should updating be turned on?"""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coupdate.decision.wording import NAMES, VerdictEntry, headline
from coupdate.report.blocks import Block, Card, Cards, Picture, Terms, Text, movement
from coupdate.report.plotting import BLUE, GREEN, GREY, ORANGE, RED, as_percent, finish, panels
from coupdate.report.results import Results, select
from coupdate.wording import percent, share

YARDSTICKS = {
    "supervised": ("every genuine sample learnt", GREEN, "-"),
    "more_enrolment": ("three times the enrolment", GREY, "--"),
    "re_enrolment": ("enrolling again", GREY, ":"),
}
MEANINGS = {
    "self": "an account learns the samples that match it well",
    "co": "each view learns the samples that the other matches well",
    "fused": "an account learns what both views together match well",
    "confirmed": "an account also learns near misses that a second factor confirms",
}
GLOSSARY = {
    "FRR": "False reject rate: the share of the owners' attempts that are turned away.",
    "FAR": "False accept rate: the share of impostors' attempts that get in.",
    "EER": "Equal error rate: the FRR at the threshold where it equals the FAR.",
    "zeroFAR": "The FRR at a threshold that no impostor in the data passes.",
    "View": "One way of scoring samples, such as a face matcher. A system has one view or more.",
    "Gallery": "What an account holds: the samples enrolled and learnt, called its templates.",
    "Self-update": "A view learns samples that it matches well. In co-update, the other view"
    " vouches for them. In fused update, both do together.",
    "Cohort": "Other people's samples. A score is lowered by how well the sample matches them.",
    "Whitening": "Rescaling features so that one person's samples vary equally in all directions.",
    "Anchor": "A least score against the enrolment, without which a sample is not learnt.",
    "Contamination": "The share of accounts that ever learn a random impostor's sample.",
    "Takeover": "The share of accounts that, through updating, come to accept a look-alike who"
    " keeps trying.",
}


def blocks(results: Results) -> Iterator[Block]:
    """A card with each system's verdict, a figure of gain against risk, and the glossary."""
    limits = results.config["decision"]
    yield Text(
        "Should accounts learn from the samples that they accept? FRR is the share of owners'"
        " attempts that are rejected, and FAR the share of impostors' that are accepted. Ranges and"
        " bounds hold with 95% confidence."
    )
    yield Cards(
        [
            Card(headline(entry), entry["verdict"], _facts(results, entry, limits))
            for entry in results.verdicts
        ]
    )
    if len(options := results.rows("decision_options")):
        enabled = {entry["system"] for entry in results.verdicts if entry["verdict"] == "enable"}
        yield Picture(
            "decision",
            partial(_draw, options, enabled, limits),
            "How far each policy lowers FRR, against its risk.",
            "Higher is better, and further left is safer. Risk is the higher of contamination and"
            " takeover, each as a share of its limit. The bars reach the risk's bound and span the"
            " gain's range. The level lines are courses that need a person's help.",
        )
    yield Terms(GLOSSARY, "The words used on this page")


def _facts(results: Results, entry: VerdictEntry, limits: dict[str, Any]) -> dict[str, str]:
    facts = {"System": results.describe(entry["system"]), "Why": entry["reason"]}
    if entry["doubt"]:
        facts["Data"] = entry["doubt"]
    if "candidate" not in entry:
        return facts
    policy, is_enabled = entry["candidate"]["policy"], entry["verdict"] == "enable"
    name = NAMES.get(policy, policy)
    course = (
        f"{name.capitalize()} ({MEANINGS.get(policy, 'your own')})" if is_enabled else "No updating"
    )
    risks = (
        f"{percent(entry[key])} {what} (at most {percent(entry[f'{key}_high'])}; limit"
        f" {share(limits[limit])})"
        for what, key, limit in (
            ("of accounts learn an impostor", "contaminated", "max_contamination"),
            ("fall to a look-alike", "takeover", "max_takeover"),
        )
    )
    return facts | {
        "Run": f"{course}, at the thresholds below. FRR"
        f" is then {percent(entry['shipped_frr'])} and FAR {percent(entry['shipped_far'])} (at most"
        f" {percent(entry['shipped_far_high'])}).",
        "Gain": f"With {name}{'' if is_enabled else ', the best tried'}, FRR at FAR"
        f" {share(entry['far'])} {movement(entry['frr_change'], *entry['frr_change_interval'])},"
        f" from {percent(entry['static_frr'])} to {percent(entry['frr'])}.",
        "Risk": f"With it, {', and '.join(risks)}.",
    }


def _draw(options: pd.DataFrame, enabled: set[str], limits: dict[str, Any]) -> Figure:
    systems = options.groupby("system", sort=False)
    columns = ceil(systems.ngroups / ceil(systems.ngroups / 3))
    figure, axes = panels(
        ceil(systems.ngroups / columns), columns, height=2.3 if columns > 1 else 3.2
    )
    allowed = [max(limits[key], 1e-3) for key in ("max_contamination", "max_takeover")]
    for ax, (system, rows) in zip(axes.flat, systems, strict=False):
        for option, (label, colour, style) in YARDSTICKS.items():
            change = select(rows, option=option)["change"].iloc[0]
            ax.axhline(-100 * change, color=colour, linestyle=style, linewidth=1, label=label)
        for _, row in rows[rows["option"].str.startswith("limits")].iterrows():
            _mark(ax, row, allowed, "best within looser limits", "D", ORANGE)
        for _, row in select(rows, option="current").iterrows():
            _mark(ax, row, allowed, "your current policy", "s", RED)
        if system in enabled:
            _mark(ax, rows.iloc[0], allowed, "recommended", "*", GREEN)
        else:
            _mark(ax, rows.iloc[0], allowed, "best updating policy, refused", "o", BLUE)
            _point(ax, 0, 0, "recommended", "*", GREEN)
            ax.annotate("no updating", (0, 0), (9, 6), textcoords="offset points", color=GREEN)
        ax.axvline(1, color=RED, linestyle="--", linewidth=0.8, label="your risk limit")
        low, high = ax.get_ylim()
        ax.set(
            title=system,
            xlabel="Risk, as a share of its limit",
            xlim=(0, max(1.3, ax.get_xlim()[1])),
            ylim=(min(low, -0.15 * high, -0.1), max(high, 0.5)),
        )
        as_percent(ax.xaxis)
    for ax in axes[:, 0]:
        ax.set_ylabel("FRR falls by, points")
    for ax in axes.flat[systems.ngroups :]:
        ax.set_axis_off()
    return finish(figure)


def _mark(
    ax: Axes, row: pd.Series, allowed: list[float], label: str, marker: str, colour: str
) -> None:
    risk, bound = (
        max(0, row[f"contaminated{end}"] / allowed[0], row[f"takeover{end}"] / allowed[1])
        for end in ("", "_high")
    )
    gain, *gains = -100 * row[["change", "change_low", "change_high"]]
    ax.plot([risk, bound], [gain, gain], "-|", color=colour, linewidth=1.2, markevery=[1])
    ax.plot([risk, risk], gains, "-_", color=colour, linewidth=1.2, clip_on=False, zorder=4)
    _point(ax, risk, gain, label, marker, colour)


def _point(ax: Axes, risk: float, gain: float, label: str, marker: str, colour: str) -> None:
    size = 14 if marker == "*" else 5
    ax.plot(risk, gain, marker, color=colour, markersize=size, label=label, clip_on=False, zorder=5)
