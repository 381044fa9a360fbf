"""The claims of Bhatt and others, on co-training online SVMs."""

from collections.abc import Callable

import pandas as pd

from coupdate.report.blocks import movement
from coupdate.report.claims.verdicts import (
    HELD,
    INCONCLUSIVE,
    NO_ROOM,
    NOT_HELD,
    Claim,
    Finding,
    above_zero,
    lacks,
    outright,
)
from coupdate.report.results import Results
from coupdate.wording import percent

CITATION = (
    'Bhatt and others, "On co-training online biometric classifiers", International Joint'
    " Conference on Biometrics (IJCB), 2011, doi:10.1109/IJCB.2011.6117519"
)
PROTOCOLS = ["batch", "online", "co_training_1", "co_training_2", "online_co_training"]
PAPERS_GAIN, PAPERS_PRECISION, PAPERS_CORRELATION, PAPERS_COST = 0.0054, 0.9886, 0.58, 0.5
COMPARABLE = 0.01
LEAST_PSEUDO_LABELS = 20
SEVERAL_VIEWS = "two views or more"
ENOUGH_SCORES = f"{SEVERAL_VIEWS}, and 10,000 impostor scores"

Test = Callable[[Results, str], Finding]


def _effects(results: Results, system: str, **where: str) -> pd.DataFrame:
    where |= {"system": system, "view": "fusion", "measure": "frr_at_far_1e-4"}
    return results.rows("classifier_effects", **where).dropna()


def _gain_of(row: pd.Series, least: float) -> Finding:
    """Whether the fusion's FRR falls by more than `least`."""
    evidence = f"FRR at FAR 0.01% {movement(row['change'], row['change_low'], row['change_high'])}"
    if least >= 0 and row["baseline_error"] < max(least, NO_ROOM) and row["change_low"] <= 0:
        return above_zero(0, 0, evidence, has_room=False)
    return above_zero(-row["change_high"] - least, -row["change_low"] - least, evidence)


def _gains_on_batch(protocol: str, least: float) -> Test:
    def test(results: Results, system: str) -> Finding:
        rows = _effects(results, system, protocol=protocol, baseline="batch")
        return _gain_of(rows.iloc[0], least) if len(rows) else lacks(ENOUGH_SCORES)

    return test


def _fusion_wins(results: Results, system: str) -> Finding:
    """Held or not held if most of the paper's protocols clearly say so, and none the opposite."""
    if (rows := _effects(results, system, baseline="best view")).empty:
        return lacks(ENOUGH_SCORES)
    findings = [_gain_of(rows.set_index("protocol").loc[name], 0) for name in PROTOCOLS]
    wins, losses = (sum(each.verdict == kind for each in findings) for kind in (HELD, NOT_HELD))
    is_clear = max(wins, losses) > len(PROTOCOLS) / 2 and not min(wins, losses)
    return Finding(
        (HELD if wins else NOT_HELD) if is_clear else INCONCLUSIVE,
        f"batch, against the best view: {findings[0].evidence}. Of {len(PROTOCOLS)} protocols,"
        f" {wins} clearly gain and {losses} clearly lose",
    )


def _learns_from_less(protocol: str) -> Test:
    """Seconds vary with the solver and from run to run, so this counts the scores trained on."""

    def test(results: Results, system: str) -> Finding:
        if (rows := results.rows("classifiers", system=system, view="fusion")).empty:
            return lacks(SEVERAL_VIEWS)
        ours, batch = rows.set_index("protocol")["scores_learnt"][[protocol, "batch"]]
        evidence = f"it trains on {ours:,.0f} scores, and batch on {batch:,.0f}"
        return outright(ours <= PAPERS_COST * batch, evidence)

    return test


def _labels_are_right(results: Results, system: str) -> Finding:
    where = {"system": system, "protocol": "online_co_training", "view": "fusion"}
    if (rows := results.rows("classifiers", **where)).empty:
        return lacks(SEVERAL_VIEWS)
    row = rows.iloc[0]
    if row["pseudo_labels"] < LEAST_PSEUDO_LABELS:
        return above_zero(0, 0, f"{row['pseudo_labels']:.0f} pseudo-labels were given")
    each = [
        f"{kind} {percent(row[f'{kind}_label_precision'])}"
        for kind in ("genuine", "impostor")
        if pd.notna(row[f"{kind}_label_precision"])
    ]
    overall = row["pseudo_label_precision"]
    evidence = f"{percent(overall)} in all; {', '.join(each)}"
    return outright(overall >= PAPERS_PRECISION - COMPARABLE, evidence)


def _weakly_correlated(results: Results, system: str) -> Finding:
    rows = results.rows("view_correlation", system=system)
    if results.systems[system]["chimeric"] or rows.empty:
        return lacks(f"{SEVERAL_VIEWS} of the same people")
    genuine, impostor = rows[["genuine", "impostor"]].iloc[0]
    return outright(
        max(genuine, impostor) <= PAPERS_CORRELATION,
        f"genuine {genuine:.2f}, impostor {impostor:.2f} (the paper: 0.58 and 0.46)",
    )


def _bolder_updates_more(results: Results, system: str) -> Finding:
    if len(rows := results.rows("confidence_sweep", system=system, view="fusion")) < 2:
        return lacks(f"{SEVERAL_VIEWS}, and a sweep")
    first, last = rows["updates"].iloc[[0, -1]]
    evidence = f"{first:,.0f} updates when most cautious, {last:,.0f} when boldest"
    return outright(last > first, evidence) if first or last else above_zero(0, 0, evidence, False)


CLAIMS = [
    Claim(
        "Online learning verifies within a point of batch training",
        _gains_on_batch("online", -COMPARABLE),
    ),
    Claim("Co-training verifies more than batch training", _gains_on_batch("co_training_2", 0)),
    Claim(
        "Both together gain at least 0.54 points",
        _gains_on_batch("online_co_training", PAPERS_GAIN),
    ),
    Claim("Fusion beats either view", _fusion_wins),
    Claim("Online learning takes at most half of batch's training", _learns_from_less("online")),
    Claim("So does online learning with co-training", _learns_from_less("online_co_training")),
    Claim("About 99% of pseudo-labels are right", _labels_are_right),
    Claim("Lower confidence thresholds give more updates", _bolder_updates_more),
    Claim("The views are as weakly correlated as in the paper (assumed)", _weakly_correlated),
]
