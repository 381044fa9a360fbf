"""The paper's Algorithms 1 and 2: learning from enrolments, and from the other view."""

from copy import copy
from time import process_time

import numpy as np

from coupdate.classifiers.svm import ScoreSVM
from coupdate.classifiers.trials import Labelled
from coupdate.config.classifiers import Classifiers
from coupdate.errors import Unsupported

IMPOSTOR, UNLABELLED, GENUINE = -1, 0, 1
TRAINING_DIGITS = 3
"""Training scores are rounded to this many places of their spread, so millions become thousands."""


class Learner:
    """One view's SVM, on scores standardised by its first training set."""

    def __init__(self, scores: np.ndarray, genuine: np.ndarray, settings: Classifiers) -> None:
        if genuine.all() or not genuine.any():
            raise Unsupported(
                "The initial subjects have no genuine or no impostor scores. Raise initial_share."
            )
        start = process_time()
        self.centre, self.scale = (
            float(scores.mean(dtype=float)),
            float(scores.std(dtype=float)) or 1,
        )
        # Fixed here: later points are mostly errors, and say nothing of the classes' sizes.
        weights = {GENUINE: 0.5 / genuine.mean(), IMPOSTOR: 0.5 / (1 - genuine.mean())}
        balanced = settings.class_weight == "balanced"
        self.svm = ScoreSVM(
            settings.kernel, settings.C, settings.gamma, weights if balanced else None
        )
        self._forgets = settings.keep == "support_vectors"
        self._adopt(self.svm.fit(self._rounded(scores), np.where(genuine, GENUINE, IMPOSTOR)))
        self.updates, self.scores_learnt, self.seconds = 0, len(scores), process_time() - start

    def standardised(self, scores: np.ndarray) -> np.ndarray:
        return (scores.astype(float) - self.centre) / self.scale

    def _rounded(self, scores: np.ndarray) -> np.ndarray:
        return self.standardised(scores).round(TRAINING_DIGITS)

    def _adopt(self, svm: ScoreSVM) -> None:
        self.svm = svm.keep_support_vectors() if self._forgets else svm

    @property
    def rises(self) -> bool:
        """Whether its response is a rising function of the score."""
        return self.svm.kernel == "linear" and self.svm.coef_[0, 0] > 0

    @property
    def _norm(self) -> float:
        return (abs(self.svm.coef_[0, 0]) if self.svm.kernel == "linear" else 1) or 1

    def respond(self, scores: np.ndarray) -> np.ndarray:
        """The signed distance from the boundary. Unlike a decision value, it keeps its unit."""
        return self.svm.decision_function(self.standardised(scores)) / self._norm

    def learn(self, scores: np.ndarray, labels: np.ndarray) -> bool:
        """Add the labelled among these scores. True if anything was learnt.

        Enough errors can turn a linear classifier upside down. Such an update is refused.
        """
        if not (given := labels != UNLABELLED).any():
            return False
        start = process_time()
        svm = copy(self.svm).partial_fit(self._rounded(scores[given]), labels[given])
        self.scores_learnt += int(given.sum())
        if accepted := svm.kernel != "linear" or svm.coef_[0, 0] > 0:
            self._adopt(svm)
            self.updates += int(given.sum())
        self.seconds += process_time() - start
        return accepted

    def confidence(self, responses: np.ndarray) -> np.ndarray:
        """In units of the confidence threshold on the response's own side."""
        above, below = self.svm.genuine_threshold_, -self.svm.impostor_threshold_
        return responses * np.where(responses > 0, self._norm / above, self._norm / below)


def responses_of(learners: list[Learner], scores: np.ndarray) -> np.ndarray:
    """[view, instance], from scores of that shape."""
    return np.array([each.respond(own) for each, own in zip(learners, scores, strict=True)])


def enrol(learners: list[Learner], labelled: Labelled) -> None:
    """Algorithm 1: each classifier learns from the instances that it gets wrong."""
    labels = np.where(labelled.genuine, GENUINE, IMPOSTOR)
    for learner, scores in zip(learners, labelled.scores, strict=True):
        learner.learn(scores, labels * ((learner.respond(scores) > 0) != labelled.genuine))


def co_train(learners: list[Learner], scores: np.ndarray, settings: Classifiers) -> np.ndarray:
    """Algorithm 2: the most confident classifier labels an instance for those that are unsure.

    Returns the pseudo-labels [view, instance] that each classifier learnt from.
    """
    responses = responses_of(learners, scores)
    sure = np.array([each.confidence(own) for each, own in zip(learners, responses, strict=True)])
    surest, accepts = sure.max(axis=0), responses > 0
    teacher_accepts = (accepts & (sure == surest)).any(axis=0)
    # The scale is the teacher's alone. On both, a bold setting would leave no one unsure.
    taught = (surest > settings.confidence) & (sure <= 1) & (sure < surest)
    if settings.require_disagreement:
        taught &= accepts != teacher_accepts
    teacher_labels = np.where(teacher_accepts, np.int8(GENUINE), np.int8(IMPOSTOR))
    labels = np.where(taught, teacher_labels, np.int8(UNLABELLED))
    for learner, own, given in zip(learners, scores, labels, strict=True):
        if not learner.learn(own, given):
            given[:] = UNLABELLED
    return labels
