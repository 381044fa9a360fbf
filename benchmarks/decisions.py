"""Verdicts on synthetic populations, and how their figures hold on fresh subjects."""

from benchmarks.common import show
from tests import trials

SEEDS = range(100)
STUDIES = {
    "Updating cannot help": (trials.cannot_help, 0),
    "Strong drift, a good matcher": (trials.strong_drift, 3),
    "Contamination just past its limit": (trials.contaminating, 1),
    "Takeover just past its limit": (trials.with_twins, 1),
    **{
        f"Noisy, FAR {far:g}, {normalisation}": (trials.noisy(far, normalisation), probes)
        for far, probes in ((0.01, 4), (1e-4, 25))
        for normalisation in ("none", "cohort")
    },
}
COLUMNS = ["Enabled", "Fresh FAR / far", "Fresh contamination", "Fresh takeover"]
COLUMNS += [f"{name} covered" for name in ("FRR", "FAR", "Contamination", "Takeover")]


def row(name, seeds=SEEDS):
    study, probes = STUDIES[name]
    table = trials.outcomes(study, seeds, probes)
    cells = [name, (table["verdict"] == "enable").mean()]
    if probes:
        cells.append((table["fresh_far"] / table["far"]).median())
        cells += [table["fresh_contaminated"].mean(), table["fresh_takeover"].mean()]
        cells += trials.coverage(table).values()
    return cells


def main():
    show([f"{len(SEEDS)} populations", *COLUMNS], map(row, STUDIES))
