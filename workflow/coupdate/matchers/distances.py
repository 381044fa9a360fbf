"""Distances between rows, negated so that higher is more alike.

Each pair is summed on its own, not by a matrix product, so that its score is the same to the last
bit in whichever tile it falls.
"""

import numpy as np

from coupdate.compiled import fast_kernel, inner_kernel

COSINE, EUCLIDEAN, MANHATTAN, CHI_SQUARE = range(4)
METRICS = {
    "cosine": COSINE,
    "euclidean": EUCLIDEAN,
    "manhattan": MANHATTAN,
    "chi_square": CHI_SQUARE,
}
CACHE_BYTES = 200_000
TINY = np.float32(1e-12)


@inner_kernel
def score_pair(a: np.ndarray, b: np.ndarray, metric: int) -> np.float32:
    """The negated distance of two float32 vectors or, for COSINE, their dot product."""
    total = np.float32(0)
    if metric == COSINE:
        for k in range(len(a)):
            total += a[k] * b[k]
        return total
    if metric == EUCLIDEAN:
        for k in range(len(a)):
            total += (a[k] - b[k]) * (a[k] - b[k])
        return -np.sqrt(total)
    if metric == MANHATTAN:
        for k in range(len(a)):
            total += abs(a[k] - b[k])
        return -total
    for k in range(len(a)):
        total += (a[k] - b[k]) * (a[k] - b[k]) / max(abs(a[k]) + abs(b[k]), TINY)
    return -total


@fast_kernel
def score_rows(probes: np.ndarray, references: np.ndarray, metric: int) -> np.ndarray:
    """float32 [probe, reference]. For COSINE the rows must have unit length."""
    scores = np.empty((len(probes), len(references)), np.float32)
    step = max(1, CACHE_BYTES // (4 * references.shape[1]))
    for start in range(0, len(references), step):
        for i in range(len(probes)):
            for j in range(start, min(start + step, len(references))):
                scores[i, j] = score_pair(probes[i], references[j], metric)
    return scores
