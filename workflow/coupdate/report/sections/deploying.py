"""The thresholds to deploy, and the lines that run the policy."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from coupdate.report.blocks import Block, Heading, Table, Text, labels
from coupdate.report.results import Results
from coupdate.wording import percent

THRESHOLDS = {
    "accept": "To be accepted",
    "update": "To be learnt",
    "anchor": "Against the enrolment",
    "fusion_scale": "Fusion scale",
    "growth": "Growth",
    "least_quality": "Least quality",
}
NOTES = {
    "fusion_scale": "Each view's margin over its threshold is divided by its fusion scale. The"
    " attempt passes if the two add up to more than 0.",
    "growth": "Growth is how much stricter the thresholds get as templates are added.",
}
CODE = """import coupdate

policy = coupdate.Policy.load("results/{study}/policies/{system}.policy"{matcher})
account = policy.enrol(first_samples)
outcome = policy.attempt(account, sample)  # outcome.accepted is the answer
account = outcome.account  # store it with account.to_bytes()"""


def blocks(results: Results) -> Iterator[Block]:
    """The policy and thresholds of each system that has them, and one example of code."""
    entries = [entry for entry in results.verdicts if "candidate" in entry]
    for entry in entries:
        low, high = entry["shipped_frr_interval"]
        samples = "1 sample" if entry["templates"] == 1 else f"{entry['templates']} samples"
        nothing = " It learns nothing." if entry["policy"] == "static" else ""
        yield Heading(results.title(entry["system"]))
        yield Text(
            f"The policy enrols {samples} and {entry['settings']}."
            f"{nothing} At these thresholds FRR"
            f" is {percent(entry['shipped_frr'])} ({percent(low)} to {percent(high)}) for the"
            f" average account, and {percent(entry['shipped_frr_by_login'])} over all logins."
        )
        yield thresholds_table(f"deploy_{entry['system']}", entry, "The thresholds to deploy.")
    if entries:
        system = next((e for e in entries if e["verdict"] == "enable"), entries[0])["system"]
        views = [results.config["views"][view] for view in results.systems[system]["views"]]
        matcher = ", matcher=yours" if any("scores" in view for view in views) else ""
        yield Heading("Running a policy")
        yield Text(
            "Each system's policy file holds its thresholds and applies them. A sample is a vector"
            " or your matcher's features; with two views, it is a pair of them."
        )
        yield Text(
            CODE.format(study=results.config["name"], system=system, matcher=matcher), "code"
        )


def thresholds_table(name: str, entry: dict[str, Any], caption: str, folded: bool = False) -> Table:
    """With every digit, since they are there to be copied."""
    rows = pd.DataFrame([{"view": view, **each} for view, each in entry["thresholds"].items()])
    columns = {key: (heading, repr) for key, heading in THRESHOLDS.items() if key in rows}
    notes = [] if folded else [note for key, note in NOTES.items() if key in rows]
    headings = labels("view") | {"passes_when": ("Passes when", str)} | columns
    return Table(name, rows, headings, " ".join([caption, *notes]), folded)
