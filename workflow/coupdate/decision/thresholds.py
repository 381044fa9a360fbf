"""A policy's thresholds, from the impostor scores that playing it gave."""

import numpy as np

from coupdate.evaluation.rates import ROUNDING

LEAST_COUNTED = 8
"""With fewer scores beyond it, a threshold is extrapolated."""
TAIL = 50
"""So many of the highest scores show how the tail falls off."""


class Tail:
    """The highest of some impostor scores: enough of them for any FAR up to `most_far`."""

    def __init__(self, scores: np.ndarray, most_far: float) -> None:
        scores = scores.ravel()
        self.count = len(scores)
        kept = min(self.count, int(most_far * self.count) + TAIL + 2)
        highest = np.sort(np.partition(scores, -kept)[-kept:])[::-1]
        self.highest = highest[np.isfinite(highest)].astype(float)

    def threshold(self, far: float) -> float:
        """That this share would exceed. It lies between two scores, so that none is on it. A FAR
        of 0 asks for one just above them all."""
        highest, allowed = self.highest, int(far * self.count * (1 + ROUNDING))
        if not len(highest):
            return np.inf
        last = min(TAIL, len(highest) - 1)
        fall = highest[:last].mean() - highest[last] if last else 0
        level = highest[min(allowed, len(highest) - 1)]
        if far and allowed < LEAST_COUNTED and last:  # as if the tail were exponential
            beyond = highest[last] + fall * np.log(last / (far * self.count))
            level = max(beyond, highest[min(LEAST_COUNTED, last)])
        above = highest[highest > level]
        if len(above):
            return float((level + above[-1]) / 2)
        return float(level + max(fall / TAIL, 4 * abs(np.spacing(np.float32(level)))))


def shared_out(threshold: float, centres: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A threshold for each view, such that the margins over them add up to the system's."""
    if len(scale) == 1:
        return np.array([threshold])
    return centres + scale * (threshold - (centres / scale).sum()) / len(scale)


def growth_of(scores: np.ndarray, sizes: np.ndarray, far: float) -> float:
    """How the tail of impostor scores rises as 1 / size falls, from small galleries to large."""
    inverse = 1 / sizes.clip(min=1).astype(np.float32)
    is_small = inverse > inverse.mean()
    if min(is_small.sum(), (~is_small).sum()) < 20 * TAIL:
        return 0.0
    far = max(far, TAIL / min(is_small.sum(), (~is_small).sum()))
    small, large = (Tail(scores[each], far).threshold(far) for each in (is_small, ~is_small))
    slope = (large - small) / (inverse[is_small].mean() - inverse[~is_small].mean())
    return float(slope) if np.isfinite(slope) else 0.0
