import numpy as np

from coupdate.parts.base import Normalisation


class Cohort(Normalisation):
    """Subtracts how well the sample matches the few other people whom it matches best."""

    complexity = 1
    nearest = 5

    def offset(self, scores: np.ndarray) -> float:
        total = 0.0
        for score in scores:
            total += score
        return total / len(scores) if len(scores) else np.inf  # with no cohort, nothing passes
