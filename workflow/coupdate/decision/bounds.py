"""Intervals and bounds from one value for each account.

Accounts are weighted at random, beside one imagined account that is as bad as can be. For values
that are 0 or 1 this gives Clopper and Pearson's exact bound. The weights are positive and always
the same, so no bound falls when an error is added.
"""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from coupdate.seeds import generator

REPLICATES = 2000
ONE_SIDED, TWO_SIDED = 0.05, 0.025
NORMAL_BOUND = NormalDist().inv_cdf(1 - ONE_SIDED)


@lru_cache(maxsize=4)
def random_weights(count: int, purpose: str = "accounts") -> np.ndarray:
    """[replicate, count + 1]."""
    return generator(0, "bounds", purpose).standard_exponential((REPLICATES, count + 1), np.float32)


def resampled(values: np.ndarray, imagined: float, weights: np.ndarray | None = None) -> np.ndarray:
    """Replicates of the mean of the values and the imagined one."""
    weights = np.ones(len(values)) if weights is None else weights.astype(float)
    weights = np.append(weights, weights @ weights / weights.sum())
    drawn = random_weights(len(values))
    return drawn @ np.float32(weights * np.append(values, imagined)) / (drawn @ np.float32(weights))


def upper(replicates: np.ndarray, tail: float = ONE_SIDED) -> float:
    """The value that only the share `tail` of the replicates exceed."""
    return float(np.quantile(replicates, 1 - tail))


def lower(replicates: np.ndarray, tail: float = ONE_SIDED) -> float:
    """The value that only the share `tail` of the replicates fall below."""
    return float(np.quantile(replicates, tail))


def upper_for_pairs(share: float, count: int) -> float:
    """A bound for what may befall accounts two at a time, as it does a pair of look-alikes."""
    share = max(share, 0)
    return min(1, share + NORMAL_BOUND * (2 * share * (1 - share) / count) ** 0.5)


def resampled_far(errors: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """[2, replicate], from false accepts [account, impostor] and each account's probes. Impostors
    differ as much as accounts do, so both are weighted. The imagined account has no false accept
    in the first row, and is like the worst one in the second."""
    rates = errors / probes.astype(np.float32)[:, None]
    accounts = random_weights(len(rates))
    impostors = random_weights(rates.shape[1], "impostors")[:, :-1]
    total = (accounts[:, :-1] @ rates * impostors).sum(axis=1) / impostors.mean(axis=1)
    worst = max(rates.sum(axis=1).max(), 1 / probes.mean())
    return np.array([total, total + accounts[:, -1] * worst]) / accounts.sum(axis=1)


def subjects_to_settle(
    value: float, bound: float, limit: float, subjects: int, rare: bool
) -> float:
    """How many would bring the bound within the limit, if the value stayed. For `rare` events part
    of the gap closes as 1 / n; the rest closes as its square root."""
    room, gap = limit - value, bound - value
    if room <= 0:
        return np.inf
    quick = min(gap, -np.log(ONE_SIDED) / subjects) if rare else 0
    slow = gap - quick
    return subjects * ((slow + np.sqrt(slow**2 + 4 * quick * room)) / (2 * room)) ** 2
