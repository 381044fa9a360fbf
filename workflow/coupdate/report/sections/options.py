"""The evidence behind the verdict."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from coupdate.decision.wording import NAMES, VerdictEntry
from coupdate.report.blocks import Block, Heading, Picture, Table, Text, labels, movement, whole
from coupdate.report.plotting import BLUE, GREEN, GREY, as_percent, finish, panels
from coupdate.report.results import Results
from coupdate.report.sections.deploying import thresholds_table
from coupdate.wording import percent, share

OPTIONS = {
    "static": "No updating, scored in the best way found",
    "updating_off": "The best updating policy, with updating off",
    "plain": "No updating, the matcher's plain scores",
    "plain_fusion": "No updating, the two views' plain scores added",
    "limits_0.2": "Updating, with risk limits of 20%",
    "limits_1.0": "Updating, with no risk limits",
    "supervised": "Every genuine sample learnt (a yardstick)",
    "more_enrolment": "Three times the enrolment",
    "re_enrolment": "Enrolling again three times",
    "current": "Your current policy",
    "current_static": "Your current policy, with updating off",
}
CHANGE = {"change": ("FRR with it", movement)}
RISKS = {"contaminated": ("Contamination", percent), "takeover": ("Takeover", percent)}


def blocks(results: Results) -> Iterator[Block]:
    """For each system, the options compared, their risks, and the breakdowns of the best one."""
    for entry in (entry for entry in results.verdicts if "candidate" in entry):
        system = entry["system"]
        yield Heading(results.title(system))
        yield from _options(entry, results.rows("decision_options", system=system))
        yield from _attacks(entry)
        yield Picture(
            f"timeline_{system}",
            partial(_draw_timeline, results.rows("decision_timeline", system=system)),
            f"EER, FRR and FAR of {system} over each account's history.",
            "FRR and FAR are at fixed thresholds.",
        )
        if len(ages := results.rows("decision_ageing", system=system)):
            yield Picture(
                f"ageing_{system}",
                partial(_draw_ages, ages),
                f"FRR of {system} at fixed thresholds by the age of the enrolment.",
                _when_to_re_enrol(entry),
            )
        if len(groups := results.rows("decision_groups", system=system)):
            columns = {"accounts": ("Accounts", whole), "static_frr": ("FRR, no updating", percent)}
            columns |= (
                {"frr": ("FRR, updated", percent)} | CHANGE | {"far": ("FAR", percent)} | RISKS
            )
            caption = (
                "Each group under the best updating policy. Risks are of the accounts mostly in it."
            )
            yield Table(f"groups_{system}", groups, labels("group") | columns, caption)
        columns = {"static_frr": ("FRR, no updating", percent), "frr": ("FRR, updated", percent)}
        yield Table(
            f"subjects_{system}",
            results.rows("decision_subjects", system=system),
            labels("subject") | columns | CHANGE | {"contaminated": ("Runs contaminated", percent)},
            "Each subject under the best updating policy, those who lose most first",
            folded=True,
        )


def _options(entry: VerdictEntry, rows: pd.DataFrame) -> Iterator[Block]:
    candidate, attempts = entry["candidate"], entry["attempts"]
    order = "time" if entry["order"] == "time" else "random"
    if entry["verdict"] != "enable":
        yield Text(
            f"It {candidate['settings']}.", lead="The best updating policy, which is refused."
        )
        caption = "The refused policy's thresholds, which are not to be deployed"
        yield thresholds_table(f"refused_{entry['system']}", candidate, caption, folded=True)
    names = OPTIONS | {
        candidate[
            "policy"
        ]: f"The best updating policy: {NAMES.get(candidate['policy'], candidate['policy'])}"
    }
    yield Table(
        f"options_{entry['system']}",
        rows.assign(option=rows["option"].map(names)),
        labels("option") | {"frr": (f"FRR at FAR {share(entry['far'])}", percent)} | CHANGE | RISKS,
        f"Each of {entry['subjects']:,} subjects was tested with settings chosen on others, in"
        f" {entry['folds']} folds, with samples in {order} order. FRR rests on"
        f" {attempts['logins']:,} logins, FAR on {attempts['far']:,} impostor probes, contamination"
        f" on {attempts['impostor']:,} impostor attempts, and takeover on"
        f" {attempts['look_alike']:,} attempts by look-alikes. Changes are from the better way of"
        " not updating. Brackets are 95% intervals or, for risks, 95% bounds.",
    )
    if current := entry.get("current"):
        yield Text(
            f"At your thresholds FRR is {percent(current['shipped_frr'])}, against"
            f" {percent(current['static_frr'])} with updating off, and FAR is"
            f" {percent(current['shipped_far'])}. Judged as ours is, it gets {current['verdict']}."
            f" {current['reason']}",
            lead="Your current policy.",
        )


def _attacks(entry: VerdictEntry) -> Iterator[Block]:
    text = (
        f"Counted by login, contamination is {percent(entry['contaminated_by_login'])} and takeover"
        f" {percent(entry['takeover_by_login'])}. A look-alike who keeps trying is learnt by"
        f" {percent(entry['look_alike_contaminated'])} of accounts."
    )
    if stepping := entry["stepping"]:
        text += (
            " The worst case is an impostor who has an enrolled sample, and steps from it to their"
            f" own in {stepping['attempts_each']} attempts. Of {stepping['accounts']} accounts they"
            f" take {percent(stepping['without_anchor'])}; with an anchor,"
            f" {percent(stepping['with_anchor'])}; with no updating,"
            f" {percent(stepping['without_updating'])}."
        )
    yield Text(text, lead="Risks of the best updating policy.")


def _when_to_re_enrol(entry: VerdictEntry) -> str:
    said = [
        f"{lead}, the odds of a rejection "
        + (
            "never clearly double."
            if days is None
            else f"have doubled after {days:,.3g} days: enrol again by then."
        )
        for lead, days in zip(
            ("With no updating", "With updating"),
            entry["re_enrol_after_days"].values(),
            strict=True,
        )
    ]
    return " ".join(["The bands are 95% intervals.", *said])


def _style(option: str) -> dict[str, str]:
    styles = {"static": (GREY, "no updating"), "supervised": (GREEN, "every genuine sample learnt")}
    colour, label = styles.get(option, (BLUE, "the best updating policy"))
    return {"color": colour, "label": label}


def _draw_timeline(timeline: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 3, height=2.2)
    for ax, measure in zip(axes, ("eer", "frr", "far"), strict=True):
        for option, rows in timeline.groupby("option", sort=False):
            if measure == "eer" or option != "supervised":  # it has no threshold of its own
                ax.plot(rows["period"], rows[measure], ".-", **_style(str(option)))
        ax.set_title(measure.upper())
        as_percent(ax.yaxis)
    return finish(figure, "Eighth of the history", list(axes))


def _draw_ages(ages: pd.DataFrame) -> Figure:
    figure, ((ax,),) = panels(1, 1, height=2.4)
    for option, rows in ages.groupby("option", sort=False):
        days, style = (rows["days_from"] + rows["days_to"]) / 2, _style(str(option))
        ax.plot(days, rows["frr"], ".-", **style)
        ax.fill_between(
            days, rows["frr_low"], rows["frr_high"], color=style["color"], alpha=0.15, linewidth=0
        )
    ax.set_ylabel("FRR")
    as_percent(ax.yaxis)
    return finish(figure, "Days since enrolment", [ax])
