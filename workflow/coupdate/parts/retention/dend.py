import numpy as np

from coupdate.parts.base import Retention
from coupdate.parts.retention.mdist import affinity


class MostRedundant(Retention):
    """Of the two closest templates, the less central leaves. That is what clustering does with
    one sample too many."""

    complexity = 3

    def evict(self, scores: np.ndarray, uses: np.ndarray, first: int) -> int:
        closest, one, other = -np.inf, first, first
        for later in range(first, len(scores)):
            for earlier in range(later):
                mutual = np.float64(scores[later, earlier]) + scores[earlier, later]
                if mutual > closest:
                    closest, one, other = mutual, earlier, later
        return one if one >= first and affinity(scores, one) <= affinity(scores, other) else other
