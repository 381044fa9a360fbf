import numpy as np

from coupdate.compiled import kernel
from coupdate.parts.normalisation.cohort import Cohort

LEVELS = np.linspace(0.005, 0.995, 33)
LEAST_SHRINKAGE = 0.2


class Whitened(Cohort):
    """The cohort, in a space where one person's samples vary equally in every direction.

    Each feature is first bent to a normal distribution, which tames long tails. Then directions in
    which people differ from themselves, such as age, count for less.
    """

    complexity = 2
    needs_vectors = True

    def fit(self, vectors: np.ndarray, subjects: np.ndarray) -> dict[str, np.ndarray]:
        from scipy.special import ndtri  # a service that only runs a policy need not load it

        ordered = np.sort(np.ascontiguousarray(vectors.T), axis=1)
        knots = ordered[:, np.rint(LEVELS * (len(vectors) - 1)).astype(int)].astype(float)
        # Equal knots, as of a feature that is mostly 0, share the mean of their levels.
        equal = knots[:, :, None] == knots[:, None]
        values = equal @ ndtri(LEVELS) / equal.sum(axis=2)
        knots = np.ascontiguousarray(knots)
        bent = _bent(vectors, knots, values)
        _, starts, counts = np.unique(subjects, return_index=True, return_counts=True)
        bent -= np.repeat(np.add.reduceat(bent, starts) / counts[:, None], counts, axis=0)
        freedom, size = max(len(bent) - len(counts), 1), bent.shape[1]
        within = bent.T @ bent / freedom
        shrinkage = max(LEAST_SHRINKAGE, size / (size + freedom))
        usual = np.trace(within) / size or 1
        variances, axes = np.linalg.eigh(
            (1 - shrinkage) * within + shrinkage * usual * np.eye(size)
        )
        return {"knots": knots, "values": values, "matrix": axes / np.sqrt(variances) @ axes.T}

    def transform(self, vectors: np.ndarray, fitted: dict[str, np.ndarray]) -> np.ndarray:
        # In double precision, so that a vector comes out the same alone as among others.
        bent = _bent(vectors, fitted["knots"], fitted["values"])
        return (bent @ fitted["matrix"]).astype(np.float32)

    def metric(self, metric: str) -> str:
        return "manhattan" if metric == "manhattan" else "euclidean"


@kernel
def _bent(vectors: np.ndarray, knots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each feature interpolated between its own knots."""
    bent, last = np.empty(vectors.shape), knots.shape[1] - 1
    for row in range(len(vectors)):
        for k in range(vectors.shape[1]):
            x, above = np.float64(vectors[row, k]), 0
            for knot in knots[k]:
                above += knot <= x
            if above == 0 or above > last:
                bent[row, k] = values[k, min(above, last)]
            else:
                share = (x - knots[k, above - 1]) / (knots[k, above] - knots[k, above - 1])
                bent[row, k] = values[k, above - 1] + share * (
                    values[k, above] - values[k, above - 1]
                )
    return bent
