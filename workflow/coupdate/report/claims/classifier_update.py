"""The claims of the paper on co-training online SVMs."""

from collections.abc import Callable

import pandas as pd

from coupdate.report.blocks import points
from coupdate.report.claims.verdicts import Claim, Finding, lacks
from coupdate.report.results import Results
from coupdate.wording import percent

PAPERS_GAIN, PAPERS_PRECISION, PAPERS_CORRELATION = 0.0054, 0.9886, 0.58
COMPARABLE = 0.01
GAR = "gar_at_far_1e-4"


def _on_classifiers(test: Callable[[pd.DataFrame], Finding]) -> Callable[[Results, str], Finding]:
    """For a test of the system's rows of the classifiers' table, indexed by protocol and view."""

    def judged(results: Results, system: str) -> Finding:
        if (rows := results.rows("classifiers", system=system)).empty:
            return lacks("two views of the same subjects")
        return test(rows.set_index(["protocol", "view"]))

    return judged


def _change(protocol: str, held: Callable[[pd.Series], bool]) -> Callable[[Results, str], Finding]:
    """For a test of the fusion's change in FRR at FAR 0.01%, against batch training."""

    def judged(results: Results, system: str) -> Finding:
        where = {
            "protocol": protocol,
            "baseline": "batch",
            "view": "fusion",
            "measure": "frr_at_far_1e-4",
        }
        if (rows := results.rows("classifier_effects", system=system, **where).dropna()).empty:
            return lacks("two views, and 10,000 impostor scores")
        row = rows.iloc[0]
        interval = f"{points(row['change_low'])} to {points(row['change_high'])}"
        return Finding(
            held(row),
            f"the fusion's FRR at FAR 0.01% changes by {points(row['change'])} points ({interval})",
        )

    return judged


def _fusion_wins(rows: pd.DataFrame) -> Finding:
    rates = rows.loc["online_co_training"][GAR]
    if rates.isna().any():
        return lacks("10,000 impostor scores")
    single = rates.drop("fusion").max()
    return Finding(
        rates["fusion"] > single, f"{percent(rates['fusion'])} against {percent(single)}"
    )


def _quicker(protocol: str) -> Callable[[pd.DataFrame], Finding]:
    """Timings vary from run to run, so this goes by the points that the solver was given."""

    def test(rows: pd.DataFrame) -> Finding:
        ours, batch = (rows["points_solved"][name, "fusion"] for name in (protocol, "batch"))
        return Finding(
            ours < batch,
            f"its fits went through {ours:,.0f} points, and batch training's {batch:,.0f}",
        )

    return test


def _labels_are_right(rows: pd.DataFrame) -> Finding:
    row = rows.loc["online_co_training", "fusion"]
    if pd.isna(overall := row["pseudo_label_precision"]):
        return lacks("at least one pseudo-label")
    each = [
        f"{kind} {percent(row[f'{kind}_label_precision'])}"
        for kind in ("genuine", "impostor")
        if pd.notna(row[f"{kind}_label_precision"])
    ]
    return Finding(
        overall >= PAPERS_PRECISION - COMPARABLE, f"{percent(overall)} in all; {', '.join(each)}"
    )


def _weakly_correlated(results: Results, system: str) -> Finding:
    if (
        results.systems[system]["chimeric"]
        or (rows := results.rows("view_correlation", system=system)).empty
    ):
        return lacks("two views of the same people")
    genuine, impostor = rows[["genuine", "impostor"]].iloc[0]
    return Finding(
        max(genuine, impostor) <= PAPERS_CORRELATION,
        f"genuine {genuine:.2f}, impostor {impostor:.2f} (the paper: 0.58 and 0.46)",
    )


def _bolder_updates_more(results: Results, system: str) -> Finding:
    if len(rows := results.rows("confidence_sweep", system=system, view="fusion")) < 2:
        return lacks("two views, and a sweep")
    first, last = rows["updates"].iloc[[0, -1]]
    return Finding(
        last > first, f"{first:,.0f} updates when most cautious, {last:,.0f} when boldest"
    )


CLAIMS = [
    Claim(
        "Online learning verifies within a point of batch training",
        _change("online", lambda row: row["change_high"] < COMPARABLE),
    ),
    Claim(
        "Co-training verifies more than batch training",
        _change("co_training_2", lambda row: row["change_high"] < 0),
    ),
    Claim(
        "Both together gain at least 0.54 points",
        _change(
            "online_co_training",
            lambda row: row["change_high"] < 0 and row["change"] <= -PAPERS_GAIN,
        ),
    ),
    Claim("Fusion beats either view", _on_classifiers(_fusion_wins)),
    Claim("Online learning costs less training than batch", _on_classifiers(_quicker("online"))),
    Claim(
        "So does online learning with co-training", _on_classifiers(_quicker("online_co_training"))
    ),
    Claim("About 99% of pseudo-labels are right", _on_classifiers(_labels_are_right)),
    Claim("Lower confidence thresholds give more updates", _bolder_updates_more),
    Claim("The views are as weakly correlated as in the paper (assumed)", _weakly_correlated),
]
