"""The evidence by period, by subject, by group and by the age of the enrolment."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from coupdate.decision.bounds import TWO_SIDED, lower, resampled, upper
from coupdate.decision.counting import TAKEN
from coupdate.decision.evidence import EQUAL_FAR, SHIPPED, Evidence
from coupdate.decision.figures import change, risks

DAY = 86_400
AGE_BINS = 8
LEAST_ACCOUNTS = 5
"""For a group or an age to be judged."""
MOST_GROUPS = 50


def timeline(evidence: Evidence) -> pd.DataFrame:
    """FAR, FRR and EER in each period of the accounts' histories, numbered from 1."""
    with np.errstate(invalid="ignore"):
        rates = evidence.periods[:, ::2] / evidence.periods[:, 1::2]
    periods = pd.RangeIndex(1, 1 + len(rates), name="period")
    return pd.DataFrame(rates, periods, ["far", "frr", "eer"]).reset_index()


def by_subject(updated: Evidence, static: Evidence) -> pd.DataFrame:
    """Each subject's risks and FRR with and without updating, those who lose most first."""
    before, after = static.frr(EQUAL_FAR), updated.frr(EQUAL_FAR)
    columns = {"subject": updated.context.data.names, "static_frr": before, "frr": after}
    columns |= {"change": after - before, "contaminated": updated.contaminated}
    table = pd.DataFrame(columns | {"taken_over": updated.attacks[TAKEN].any(axis=0)})
    return table.sort_values("change", ascending=False, kind="stable")


def by_group(updated: Evidence, static: Evidence, alone: Evidence) -> Iterator[dict[str, Any]]:
    """FRR is of a group's logins. Risks are of the accounts whose samples are mostly in it."""
    data = updated.context.data
    if data.groups is None:
        return
    codes, names = pd.factorize(data.groups, sort=True)
    shares = pd.crosstab(data.subject_of, codes).to_numpy()
    for code in np.sort(np.argsort(-shares.sum(axis=0), kind="stable")[:MOST_GROUPS]):
        logins, accounts = codes == code, shares.argmax(axis=1) == code
        frr = updated.frr(EQUAL_FAR, logins)
        if not (count := int((~np.isnan(frr)).sum())):
            continue
        value, low, high = change(updated, static, captures=logins)
        row = {
            "group": str(names[code]),
            "accounts": count,
            "logins": int((logins & (updated.tried > 0)).sum()),
        }
        row |= {"static_frr": np.nanmean(static.frr(EQUAL_FAR, logins)), "frr": np.nanmean(frr)}
        row |= {"change": value, "change_low": low, "change_high": high}
        if accounts.any():
            row["far"] = updated.false_accepts[accounts].sum() / updated.probes[accounts].sum()
            row |= risks(updated, alone, accounts)
        yield row


def by_age(courses: dict[str, Evidence]) -> Iterator[dict[str, Any]]:
    """FRR at the shipped thresholds, against the days since the last sample of the enrolment."""
    context = next(iter(courses.values())).context
    data, templates = context.data, context.traffic.templates
    times = np.fmin(*(data.views[view].source.captures["time"] for view in (0, -1)))
    days = (times - times[data.starts[:-1] + templates - 1][data.subject_of]) / DAY
    known = (next(iter(courses.values())).tried > 0) & (days >= 0)
    if context.traffic.order != "time" or not known.any():
        return
    edges = np.unique(np.quantile(days[known], np.linspace(0, 1, AGE_BINS + 1)))
    for start, stop in pairwise([*edges[:-1], np.inf] if len(edges) > 1 else [edges[0], np.inf]):
        logins = known & (days >= start) & (days < stop)
        for name, evidence in courses.items() if logins.any() else []:
            frr = (each := evidence.frr(SHIPPED, logins))[~np.isnan(each)]
            yield {
                "option": name,
                "days_from": float(days[logins].min()),
                "days_to": float(days[logins].max()),
                "frr": frr.mean(),
                "frr_low": lower(resampled(frr, 0), TWO_SIDED),
                "frr_high": upper(resampled(frr, 1), TWO_SIDED),
                "accounts": len(frr),
                "logins": int(logins.sum()),
            }


def days_to_re_enrol(ages: pd.DataFrame) -> float | None:
    """The age from which the odds of a rejection are twice those of the youngest enrolments, and
    FRR is clearly higher. None if that is never reached."""
    first = ages["frr"].iloc[0]
    doubled = (ages["frr"] >= 2 * first / (1 + first)) & (ages["frr_low"] > first)
    stale = ages[doubled & (ages["accounts"] >= LEAST_ACCOUNTS)]
    return float(stale["days_from"].iloc[0]) if len(stale) else None
