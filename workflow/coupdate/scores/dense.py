"""Stored scores gathered into a matrix."""

import numpy as np

from coupdate.compiled import kernel
from coupdate.scores.store import Store


def fill_matrix(store: Store, references: np.ndarray, probes: np.ndarray, out: np.ndarray) -> None:
    """Set out[i, j] to the score of probes[j] against references[i], where there is one."""
    row_of, column_of = np.full((2, len(store.samples)), -1, np.int32)
    row_of[references], column_of[probes] = np.arange(len(references)), np.arange(len(probes))
    for probe, reference, score in store.blocks():
        _scatter(reference, probe, score, row_of, column_of, out)
        if store.about.symmetric:
            _scatter(probe, reference, score, row_of, column_of, out)


@kernel
def _scatter(
    reference: np.ndarray,
    probe: np.ndarray,
    score: np.ndarray,
    row_of: np.ndarray,
    column_of: np.ndarray,
    out: np.ndarray,
) -> None:
    for k in range(len(score)):
        row, column = row_of[reference[k]], column_of[probe[k]]
        if row >= 0 and column >= 0 and not np.isnan(score[k]):
            out[row, column] = score[k]
