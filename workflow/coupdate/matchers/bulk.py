"""Scores of many rows at once, where no tile has to agree with another."""

import numpy as np

from coupdate.matchers.distances import COSINE, score_rows


def score_many(probes: np.ndarray, references: np.ndarray, metric: int) -> np.ndarray:
    """As `score_rows`, but faster where that costs no more than the last bit of a score."""
    return probes @ references.T if metric == COSINE else score_rows(probes, references, metric)
