import numpy as np

from coupdate.compiled import inner_kernel
from coupdate.parts.base import Gallery
from coupdate.parts.gallery.average import MEAN, move_mean

DEVIATION, WEIGHT, LOG_WIDTH = range(2, 5)
USUAL_DEVIATION = 0.7
"""Of a whitened feature, among one person's samples."""
USUAL_WEIGHS = 6
"""As much as so many samples, at first."""
USUAL_SHARE = 0.15
"""The part of each spread that stays the usual one, so that none shrinks to nothing."""
OUTLIER = np.float32(4)
"""A feature counts as at most so many spreads away."""


class Spread(Gallery):
    """A running average, and the account's own spread for each feature. The score is the log
    likelihood of the sample under Laplace distributions of those."""

    complexity = 2
    keeps_templates = False
    needs_whitening = True
    settings = {"rate": (0.2, 0.05, 0.35)}
    rate: float

    def score(self, scores: np.ndarray, model: np.ndarray, vector: np.ndarray) -> float:
        return -_spreads_away(vector, model[MEAN], model[WEIGHT]) - model[LOG_WIDTH, 0]

    def learn(self, model: np.ndarray, vector: np.ndarray) -> float:
        learnt, deviation, log_width = self.attempt.samples_learnt, model[DEVIATION], 0.0
        rate = max(1 / (learnt + USUAL_WEIGHS), 0 if self.attempt.enrolling else self.rate / 2)
        for k in range(len(vector)):
            if learnt:
                gap = min(abs(vector[k] - model[MEAN, k]), OUTLIER * deviation[k])
                deviation[k] += rate * (gap - deviation[k])
            else:
                deviation[k] = USUAL_DEVIATION
            spread = deviation[k] + USUAL_SHARE * (USUAL_DEVIATION - deviation[k])
            model[WEIGHT, k] = 1 / spread
            log_width += np.log(np.float32(spread))
        model[LOG_WIDTH, 0] = log_width
        move_mean(model, vector, self.attempt, self.rate, 0)
        return 0


@inner_kernel
def _spreads_away(vector: np.ndarray, mean: np.ndarray, weight: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(vector)):
        total += min(abs(vector[k] - mean[k]) * weight[k], OUTLIER)
    return total
