import numpy as np

from coupdate.parts.base import Retention


class LeastUsed(Retention):
    """The template that was least often the best match leaves."""

    complexity = 1
    reads_scores = False

    def evict(self, scores: np.ndarray, uses: np.ndarray, first: int) -> int:
        least = first
        for position in range(first, len(uses) - 1):  # the newcomer has had no chance to be used
            if uses[position] < uses[least]:
                least = position
        return least
