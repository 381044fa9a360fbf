import numpy as np

from coupdate.compiled import inlined
from coupdate.matchers.distances import COSINE, score_pair
from coupdate.parts.base import Gallery

MEAN, ENROLMENT = range(2)


class Average(Gallery):
    """One vector. It moves by the share `rate` towards each sample that is learnt, and then by the
    share `pull` back towards the enrolment."""

    complexity = 1
    keeps_templates = False
    settings = {"rate": (0.2, 0.05, 0.35), "pull": (0, 0.03)}
    rate: float
    pull: float

    def score(self, scores: np.ndarray, model: np.ndarray, vector: np.ndarray) -> float:
        return score_pair(model[MEAN], vector, self.attempt.metric)

    def learn(self, model: np.ndarray, vector: np.ndarray) -> float:
        move_mean(model, vector, self.attempt, self.rate, self.pull)
        return 0


@inlined
def move_mean(
    model: np.ndarray, vector: np.ndarray, attempt: np.record, rate: float, pull: float
) -> None:
    """Learn a vector in place: into a plain mean while enrolling, then by `rate` and `pull`."""
    mean, enrolment = model[MEAN], model[ENROLMENT]
    if attempt.enrolling:
        for k in range(len(vector)):
            enrolment[k] += (vector[k] - enrolment[k]) / (attempt.samples_learnt + 1)
            mean[k] = enrolment[k]
    else:
        for k in range(len(vector)):
            mean[k] += np.float32(rate) * (vector[k] - mean[k])
        _keep_on_sphere(mean, attempt.metric)
        if pull:
            scale = 1 / _length(enrolment) if attempt.metric == COSINE else 1
            for k in range(len(vector)):
                mean[k] += pull * (scale * enrolment[k] - mean[k])
    _keep_on_sphere(mean, attempt.metric)


@inlined
def _length(vector: np.ndarray) -> float:
    return max(np.sqrt(score_pair(vector, vector, COSINE)), 1e-30)


@inlined
def _keep_on_sphere(vector: np.ndarray, metric: int) -> None:
    if metric == COSINE:
        scale = np.float32(1 / _length(vector))
        for k in range(len(vector)):
            vector[k] *= scale
