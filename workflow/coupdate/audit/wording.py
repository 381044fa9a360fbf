"""The audit's findings in words, from rows of its table of costs."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import Any

from coupdate.wording import percent

MEANINGS = {
    "wrong_subject": "seem to belong with another subject",
    "no_subject": "match no other sample of their subject",
    "same_person": "are of a subject who seems to be another one as well",
    "near_copy": "are all but copies of another",
    "isolated": "are of a session or group that matches nothing outside itself",
    "all": "are in doubt in all",
}
LEAST_RATE_CHANGE = 0.005
"""A change in a rate that could move a verdict."""


def sentence(cost: Mapping[str, Any]) -> str:
    """What one kind of finding means for a view, and how the rates change without its samples."""
    rates = {key: float(cost[key] or 0) for key in cost if key.startswith(("eer", "zero_far"))}
    if cost["finding"] == "near_chance":
        return (
            f"View {cost['view']} is near chance, with EER {percent(rates['eer'])}."
            " Check the labels, the columns and the matcher."
        )
    found = f"View {cost['view']}: {cost['samples']} sample(s) {MEANINGS[cost['finding']]}."
    if cost["eer_without"] == "" or isnan(rates["eer_without"]):
        return found
    return (
        f"{found} Without them EER goes from {percent(rates['eer'])} to"
        f" {percent(rates['eer_without'])}, and zeroFAR from {percent(rates['zero_far'])} to"
        f" {percent(rates['zero_far_without'])}."
    )


def doubt(costs: Iterable[Mapping[str, Any]]) -> str:
    """What a verdict adds when its views have findings that could change it."""
    views = dict.fromkeys(
        cost["view"]
        for cost in costs
        if cost["finding"] == "near_chance"
        or any(
            not abs(cost[r] - cost[f"{r}_without"]) < LEAST_RATE_CHANGE for r in ("eer", "zero_far")
        )
    )
    if not views:
        return ""
    return f"The audit's findings in {' and '.join(views)} could change this verdict."
