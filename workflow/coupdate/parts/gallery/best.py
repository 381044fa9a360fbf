import numpy as np

from coupdate.parts.base import Gallery


class Best(Gallery):
    """Scores by the template that matches best."""

    complexity = 0

    def score(self, scores: np.ndarray, model: np.ndarray, vector: np.ndarray) -> float:
        best = np.float32(-np.inf)
        for score in scores:
            if score > best:
                best = score
        return float(best)
