"""Eigenfaces, compared by Euclidean distance."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import cv2
import numpy as np
from annotated_types import Ge

from coupdate.compiled import fast_kernel
from coupdate.errors import InputError
from coupdate.matchers.base import Features
from coupdate.matchers.distances import EUCLIDEAN, score_rows
from coupdate.matchers.faces.base import Eyes, FaceMatcher

MAX_PIXELS = 12_000
"""Larger faces are scaled down to this, which bounds the memory that fitting takes."""
MOST_FOR_SPREAD = 500
MOST_FOR_GRAM = 1000
"""With more faces, iterating is faster than decomposing the matrix of their products."""


@dataclass
class PcaMatcher(FaceMatcher):
    """Scores are negated distances; a study rescales them to 0-1 over all its pairs.

    Unless `fit` came first, the first `extract` fits the eigenfaces to its images.
    """

    components: Annotated[int, Ge(1)] = 50
    cropped: bool = True
    normalise_light: bool = False
    model: dict[str, np.ndarray] | None = field(default=None, init=False, repr=False)

    comparisons_per_second = 5e7
    metric = "euclidean"
    min_max = True
    negated_distance = True
    learns = True

    def fit(self, images: Iterable[np.ndarray], eyes: Iterable[Eyes | None] | None = None) -> None:
        faces = [self._pixels(face) for face in self.faces(images, eyes)]
        if len(faces) < 2:
            raise InputError("pca needs at least two usable faces to learn from.")
        if len(faces) <= self.components:
            warnings.warn(f"{len(faces)} faces give only {len(faces) - 1} components", stacklevel=2)
        shape = max(sorted(sizes := Counter(face.shape for face in faces)), key=sizes.__getitem__)
        pixels = np.array([_resized(face, shape).ravel() for face in faces])
        mean = pixels.mean(axis=0)
        axes = _axes(pixels, mean, self.components)
        spread = np.std([axes @ face for face in pixels[:: 1 + len(pixels) // MOST_FOR_SPREAD]], 0)
        self.model = {"mean": mean.reshape(shape), "axes": axes, "spread": spread.clip(min=1e-6)}

    def extract(
        self, images: Sequence[np.ndarray], eyes: Sequence[Eyes | None] | None = None
    ) -> list[Features]:
        if self.model is None:
            self.fit(images, eyes)
        return super().extract(images, eyes)

    def describe(self, face: np.ndarray) -> np.ndarray:
        assert self.model is not None
        centred = _resized(self._pixels(face), self.model["mean"].shape) - self.model["mean"]
        return (self.model["axes"] @ centred.ravel()).astype(np.float32)

    def quality(self, features: np.ndarray) -> float:
        """Minus the Mahalanobis distance from the mean face: odd poses and light lie far out."""
        assert self.model is not None
        return -float(np.linalg.norm(features / self.model["spread"]))

    def _pixels(self, face: np.ndarray) -> np.ndarray:
        return self.lit(_shrunk(face)).astype(np.uint8)

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        return score_rows(probes, references, EUCLIDEAN)


def _shrunk(face: np.ndarray) -> np.ndarray:
    scale = min(1, np.sqrt(MAX_PIXELS / face.size))
    return _resized(face, tuple(max(1, int(side * scale)) for side in face.shape))


def _resized(face: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(face, shape[::-1], interpolation=cv2.INTER_AREA)


def _axes(pixels: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    """The leading principal axes, exact either way."""
    images, size = pixels.shape
    solve = _from_gram_matrix if images <= MOST_FOR_GRAM else _by_lanczos
    axes = solve(pixels, mean, min(count, images - 1, size - 1))[::-1]
    return axes / np.linalg.norm(axes, axis=1, keepdims=True).clip(min=1e-12)


def _from_gram_matrix(pixels: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    from scipy.linalg import eigh  # slow to import, and only fitting needs it

    centred = pixels - mean
    leading = len(pixels) - count, len(pixels) - 1
    return eigh(centred @ centred.T, subset_by_index=leading)[1].T @ centred


def _by_lanczos(pixels: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, eigsh

    scatter = LinearOperator((len(mean), len(mean)), partial(_scatter, pixels, mean), dtype=float)
    return eigsh(scatter, count, v0=np.random.default_rng(0).random(len(mean)), tol=1e-10)[1].T


@fast_kernel
def _scatter(pixels: np.ndarray, mean: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The scatter matrix times a vector, in one pass over the faces' bytes."""
    product, offset = np.zeros(len(mean)), (mean * vector).sum()
    for face in pixels:
        weight = -offset
        for k in range(len(face)):
            weight += face[k] * vector[k]
        for k in range(len(face)):  # the weights sum to 0, so the mean drops out
            product[k] += weight * face[k]
    return product
