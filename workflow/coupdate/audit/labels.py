"""Samples that are filed under the wrong subject, and subjects who are one person."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from coupdate.audit.facts import Facts, Finding

OUTLIER_SPREADS = 5
MOST_UNMATCHED_SHARE = 0.03
"""Where more of the samples than this match no one, the matcher is weak, and that is no sign of
a wrong label."""
MOST_CONFUSED_SHARE = 0.25
"""Likewise, for samples that match a stranger as well as their own subject."""


def misplaced(facts: Facts) -> Iterator[Finding]:
    """Samples that match another subject in place of their own, or that match no one."""
    own, strangers = facts.own["median"].to_numpy(), facts.nearest_scores[:, 1]
    if not np.isfinite(strangers).any():
        return
    typical, rare = np.nanmedian(own), _rare_impostor(facts)
    others = facts.subjects[facts.nearest]
    fits_other = (others[:, 0] == others[:, 1]) & (strangers > rare)
    fits_other &= (own <= rare) & (strangers - own > _separation(facts) / 2)
    fits_other &= (strangers > typical - _separation(facts) / 2) & _stands_out(strangers)
    for row in np.flatnonzero(fits_other):
        detail = f"It matches the samples of {others[row, 0]}, and not those of its own subject."
        yield facts.about(row, "wrong_subject", detail)

    # Of just two samples, nothing says which is the stray.
    stray = (own <= rare) & (facts.own["size"].to_numpy() > 1)
    if (own <= rare)[~fits_other].mean() <= MOST_UNMATCHED_SHARE:
        fits_one = facts.own["max"].to_numpy() > typical - _separation(facts) / 3
        for row in np.flatnonzero(stray & ~fits_other & ~fits_one):
            yield facts.about(row, "no_subject", "It matches no other sample of its subject.")


def same_people(facts: Facts) -> Iterator[Finding]:
    """Two subjects, most of whose samples match the other's about as well as their own."""
    own, strangers = facts.own["median"].to_numpy(), facts.nearest_scores[:, 0]
    as_own = (strangers > own - _separation(facts) / 10) & (strangers > _rare_impostor(facts))
    as_own &= own > np.nanmedian(own) - _separation(facts) / 2
    if as_own.mean() > MOST_CONFUSED_SHARE:
        return
    others, sizes = facts.subjects[facts.nearest[as_own, 0]], Counter(facts.subjects)
    links = Counter(zip(facts.subjects[as_own], others, strict=True))
    for (one, other), count in links.items():
        if one < other and 2 * count > sizes[one] > 1 and 2 * links[other, one] > sizes[other] > 1:
            detail = f"Their samples match those of {one} as well as their own."
            rows = tuple(np.flatnonzero(facts.subjects == other).tolist())
            yield Finding("same_person", other, "", detail, rows)


def _stands_out(scores: np.ndarray) -> np.ndarray:
    """Every sample has some best stranger. Is this one far better than they usually are?"""
    low, middle = np.quantile(scores[np.isfinite(scores)], [0.16, 0.5])
    return scores > middle + OUTLIER_SPREADS * (middle - low)


def _separation(facts: Facts) -> float:
    """How far a typical genuine score is above a typical impostor's."""
    return float(facts.own["median"].median() - facts.rates.threshold_at(0.5))


def _rare_impostor(facts: Facts) -> float:
    """A score that few impostors reach, even if some of them are wrongly labelled."""
    return float(facts.rates.threshold_at(np.clip(0.5 / len(set(facts.subjects)), 0.01, 0.1)))
