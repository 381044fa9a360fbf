import numpy as np

from coupdate.compiled import inlined
from coupdate.parts.base import Retention


class LeastTypical(Retention):
    """The template that is least like the others leaves."""

    complexity = 3

    def evict(self, scores: np.ndarray, uses: np.ndarray, first: int) -> int:
        least, lowest = first, np.inf
        for position in range(first, len(scores)):
            found = affinity(scores, position)
            if found < lowest:
                least, lowest = position, found
        return least


@inlined
def affinity(scores: np.ndarray, position: int) -> float:
    """A template's scores with all the others, in both directions."""
    total = 0.0
    for other in range(len(scores)):
        if other != position:
            total += np.float64(scores[position, other]) + scores[other, position]
    return total
