"""Updating the fusion's weights without labels.

An attempt claims one account. Its scores against all the others are taken as impostor scores, and
its claim as genuine. New weights replace the old only when they clearly accept more claims.
"""

from dataclasses import dataclass

import numpy as np

from coupdate.classifiers.cells import Cells, excerpt_of
from coupdate.classifiers.fusion import Fuse, svm_fusion
from coupdate.classifiers.trials import Grid, Trials
from coupdate.classifiers.verification import Verification
from coupdate.evaluation.intervals import resampled_subjects

FALSE_CLAIMS = 0.1
LOOKS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
"""The shares of the traffic after which the weights are looked at."""
CLEAR_EVIDENCE = 0.95
"""The share of resamples of the accounts in which new weights must win."""
LEAST_CLAIMS = 5


def traffic_of(trials: Trials, rng: np.random.Generator) -> Cells:
    """The probes as a service would log them: each `visitor` is only whom they claimed to be.

    Some claims are false. Those visitors are not enrolled, so their own accounts are not scored.
    """
    truth = trials.probes.subject
    others = (truth + rng.integers(1, trials.subjects, len(truth))) % trials.subjects
    claims = np.where(rng.random(len(truth)) < FALSE_CLAIMS, others, truth)
    cells = excerpt_of(Grid(trials.probes.scores, claims), trials.gallery_subject)
    return cells.where(cells.genuine | (cells.account != truth[cells.row]))


@dataclass
class Reweighter:
    """A challenger is fitted to the traffic so far, and must win on the traffic that follows."""

    fuse: Fuse
    subjects: int
    rng: np.random.Generator
    challenger: Fuse | None = None
    has_switched: bool = False

    def look(self, seen: Cells, is_new: np.ndarray) -> None:
        """`is_new` marks the cells that came since the last look."""
        if not LEAST_CLAIMS <= seen.genuine.sum() < len(seen.genuine):
            return
        self.has_switched = self.has_switched or self._is_beaten(seen.where(is_new))
        self.challenger = svm_fusion(seen)
        if self.has_switched:
            self.fuse = self.challenger

    def _is_beaten(self, evidence: Cells) -> bool:
        if self.challenger is None or evidence.genuine.all():
            return False
        test = Verification(evidence, resampled_subjects(self.subjects, self.rng))
        new, old = (test.rates(fuse(evidence.scores)) for fuse in (self.challenger, self.fuse))
        return bool(np.mean(new > old) >= CLEAR_EVIDENCE)
