"""Rates, risks and their bounds, from the evidence."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from coupdate.decision.bounds import (
    NORMAL_BOUND,
    TWO_SIDED,
    lower,
    resampled,
    upper,
    upper_for_pairs,
)
from coupdate.decision.counting import LEARNT, takeovers
from coupdate.decision.evidence import EQUAL_FAR, LAXER, SHIPPED, STEP, STRICTER, Evidence

THRESHOLD_VARIANCE = 0.004
"""Of FAR over `far`, from setting a threshold on only so many probes and rounds."""


def far_of(evidence: Evidence) -> float:
    """The mean over accounts of the share of impostors accepted at the policy's own thresholds."""
    return float((evidence.false_accepts.sum(axis=1, dtype=float) / evidence.probes).mean())


def threshold_noise(evidence: Evidence) -> np.ndarray:
    """Replicates of what FRR would gain or lose if the threshold were set on other subjects."""
    if not (far := far_of(evidence)):
        return np.zeros(1)
    steepness = (evidence.frr(STRICTER) - evidence.frr(LAXER)).mean() / (2 * np.log(STEP))
    return steepness * np.log((evidence.far_replicates[0] / far).clip(min=0.01))


def over_folds(evidence: Evidence, values: np.ndarray, low: float, high: float) -> list[float]:
    """The shipped policy is one more choice like the folds'. So where they chose differently, an
    interval has to hold each fold's own mean."""
    if len(set(evidence.options)) > 1:
        means = [float(values[accounts].mean()) for accounts in evidence.folds]
        return [min(low, *means), max(high, *means)]
    return [low, high]


def least_far_bound(evidence: Evidence) -> float:
    """The shipped threshold aims at `far` and misses it by chance, however the folds came out."""
    variance = 2 / len(evidence.probes) + THRESHOLD_VARIANCE
    return float(evidence.context.settings.far * (1 + NORMAL_BOUND * np.sqrt(variance)))


def rates(evidence: Evidence, is_fitted: bool = True) -> dict[str, Any]:
    """At the policy's own thresholds, but for `frr`, which is at exactly the FAR asked for."""
    frr, noise = evidence.frr(SHIPPED), threshold_noise(evidence)
    low = lower(resampled(frr, 0) + noise, TWO_SIDED)
    high = upper(resampled(frr, 1) + noise, TWO_SIDED)
    return {
        "frr": float(evidence.frr(EQUAL_FAR).mean()),
        "shipped_frr": float(frr.mean()),
        "shipped_frr_interval": over_folds(evidence, frr, max(low, 0.0), min(high, 1.0)),
        "shipped_frr_by_login": float(evidence.rejected[SHIPPED].sum() / evidence.tried.sum()),
        "shipped_far": far_of(evidence),
        "shipped_far_low": lower(evidence.far_replicates[0]),
        "shipped_far_high": max(
            upper(evidence.far_replicates[1]), is_fitted * least_far_bound(evidence)
        ),
        "highest_far": float((evidence.periods[:, 0] / evidence.periods[:, 1]).max()),
    }


def change(
    evidence: Evidence, baseline: Evidence, at: int = EQUAL_FAR, captures: np.ndarray | None = None
) -> tuple[float, float, float]:
    """In FRR, with its 95% interval; over all logins, or those of a mask."""
    changes = evidence.frr(at, captures) - baseline.frr(at, captures)
    changes = changes[~np.isnan(changes)]
    noise = threshold_noise(evidence) - threshold_noise(baseline) if captures is None else 0
    one_error = 1 / np.mean(logins_of(evidence))
    low = lower(resampled(changes, max(changes.min() - one_error, -1)) + noise, TWO_SIDED)
    high = upper(resampled(changes, min(changes.max() + one_error, 1)) + noise, TWO_SIDED)
    return (
        float(changes.mean()),
        max(low, -float(np.nanmean(baseline.frr(at, captures))) - one_error),
        high,
    )


def logins_of(evidence: Evidence) -> np.ndarray:
    """int [subject]: how many samples each has after the enrolment."""
    return evidence.context.data.counts - evidence.context.traffic.templates


def risks(
    evidence: Evidence, without: Evidence, accounts: np.ndarray | slice = slice(None)
) -> dict[str, float]:
    """`without` is the same policy with updating off. A bound is the higher of two: with accounts
    counted equally, and by their logins, so that the idle do not dilute the risk of the busy."""
    found, logins = {}, logins_of(evidence)[accounts]
    measures: dict[str, Iterable[np.ndarray]] = {
        "contaminated": [evidence.contaminated],
        "takeover": takeovers(evidence.attacks, without.attacks),
    }
    for name, variants in measures.items():
        each = [values[accounts] for values in variants]
        found[name] = max(float(values.mean()) for values in each)
        found[f"{name}_by_login"] = max(
            float(np.average(values, weights=logins)) for values in each
        )
        found[f"{name}_low"] = max(
            lower(resampled(values, min(values.min(), 0))) for values in each
        )
        found[f"{name}_high"] = max(upper(resampled(v, 1, w)) for v in each for w in (None, logins))
    paired = upper_for_pairs(found["takeover"], len(logins))
    found["takeover_high"] = max(found["takeover_high"], paired)
    learnt = evidence.attacks[LEARNT][:, accounts]
    return found | {"look_alike_contaminated": float(learnt.mean(axis=1).max())}
