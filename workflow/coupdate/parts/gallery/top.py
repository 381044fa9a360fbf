import numpy as np

from coupdate.parts.base import Gallery


class Top(Gallery):
    """Scores by the mean of the `top` templates that match best, or of all if there are fewer."""

    complexity = 2
    settings = {"top": (3, 2, 5)}
    top: float

    def score(self, scores: np.ndarray, model: np.ndarray, vector: np.ndarray) -> float:
        total, taken, ceiling = 0.0, 0.0, np.inf
        while taken < self.top:  # the next lower level of scores, with its ties
            level, ties = -np.inf, 0
            for score in scores:
                level = max(level, score if score < ceiling else -np.inf)
            for score in scores:
                ties += score == level
            if level == -np.inf:
                break
            count = min(ties, self.top - taken)
            total, taken, ceiling = total + count * level, taken + count, level
        return total / taken if taken else -np.inf
