"""Samples that are all but the same, as when one photo is saved twice."""

from collections.abc import Iterator

import numpy as np

from coupdate.audit.facts import Facts, Finding

LEAST_SAMPLES = 30
LONE_GAP, LEAST_GAP = 0.65, 0.18
"""The gap below one copy, and below many, as shares of the way from the top score to a sample's
usual best. One pair may stand out by luck; many do not."""


def near_copies(facts: Facts) -> Iterator[Finding]:
    """The highest scores, if they lie closer to each other than to all the rest."""
    own = facts.own_scores.sort_values(ascending=False)
    # Each sample's second best is of another capture, even if every sample has a copy.
    separate = own.groupby(level=0).nth(int(facts.own["size"].median() > 1))
    if len(separate) < LEAST_SAMPLES:
        return
    one = np.concatenate([own.index.get_level_values(0), np.arange(len(facts.samples))])
    other = np.concatenate([own.index.get_level_values(1), facts.nearest[:, 0]])
    scores = np.concatenate([own, facts.nearest_scores[:, 0]])
    ranked = np.unique(scores[scores >= separate.median()])[::-1]
    if len(ranked) < LEAST_SAMPLES / 2:  # coarse scores always have gaps
        return
    gaps, counts = -np.diff(ranked), np.arange(1, len(ranked))
    least = (ranked[0] - ranked[-1]) * np.maximum(LEAST_GAP, LONE_GAP / np.sqrt(counts))
    if not (is_clear := (gaps > least) & (gaps > ranked[0] - ranked[:-1])).any():
        return
    is_copy = scores >= ranked[is_clear.argmax()]
    earlier, later = np.sort([one[is_copy], other[is_copy]], axis=0)
    for row, first in sorted(dict(zip(later, earlier, strict=True)).items()):
        detail = f"It is all but the same as {facts.samples['sample'][first]}."
        yield facts.about(row, "near_copy", detail)
