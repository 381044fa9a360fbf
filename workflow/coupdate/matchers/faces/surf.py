"""SURF keypoints, matched by chi-square distance to those near their place in the other face."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from annotated_types import Interval
from mahotas.features import surf

from coupdate.compiled import fast_kernel
from coupdate.errors import FailureToAcquire
from coupdate.matchers.faces.alignment import WIDTH, at_standard_size
from coupdate.matchers.faces.base import FaceMatcher

VALUES = 64
KEYPOINT = np.dtype([("y", "f4"), ("x", "f4"), ("bright", "?"), ("descriptor", "f2", VALUES)])
LEAST_KEYPOINTS = 5
UNMATCHED = np.float32(1.5)
"""The distance that a keypoint with no likely partner counts as."""
POLARITY_GAP = 1000
"""Added to the row of bright blobs, so that they are never near dark ones."""
TINY = np.float32(1e-6)
MARGIN = 32
"""SURF finds nothing near an edge, so the face gets a border."""

PackedFaces = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""Where each face's keypoints start, and the y, x and descriptor of all the keypoints."""


@dataclass
class SurfMatcher(FaceMatcher):
    """The score is minus the mean distance from either face's keypoints to their best partners."""

    keypoints: Annotated[int, Interval(ge=LEAST_KEYPOINTS, le=1000)] = 100
    reach: Annotated[float, Interval(gt=0, le=300)] = 16
    cropped: bool = False
    normalise_light: bool = False

    comparisons_per_second = 3e5
    negated_distance = True

    def describe(self, face: np.ndarray) -> np.ndarray:
        # Equalised, or a dim face would have no keypoints.
        face = self.lit(at_standard_size(face)).astype(np.uint8)
        face = np.pad(cv2.equalizeHist(face), MARGIN, "edge")
        points = surf.surf(
            face, nr_octaves=2, nr_scales=4, initial_step_size=2, max_points=self.keypoints
        )
        if len(points) < LEAST_KEYPOINTS:
            raise FailureToAcquire(f"fewer than {LEAST_KEYPOINTS} keypoints")
        features = np.zeros(len(points), KEYPOINT)
        features["y"], features["x"] = points[:, :2].T - MARGIN
        features["bright"], features["descriptor"] = points[:, 4] > 0, points[:, -VALUES:]
        return np.sort(features, order=["bright", "y", "x"])

    def quality(self, features: np.ndarray) -> float:
        """Minus the mean distance from a keypoint's mirror image to the nearest one of its kind."""
        x, y = features["x"], features["y"] + POLARITY_GAP * features["bright"]
        return -float((abs(x[:, None] + x - WIDTH) + abs(y[:, None] - y)).min(axis=1).mean())

    def pack(self, features: list[np.ndarray]) -> PackedFaces:
        points = np.concatenate(features, dtype=KEYPOINT)
        return (
            np.cumsum([0, *map(len, features)]),
            points["y"] + np.float32(POLARITY_GAP) * points["bright"],
            points["x"].copy(),
            points["descriptor"].astype(np.float32),
        )

    def scores(self, probes: PackedFaces, references: PackedFaces) -> np.ndarray:
        return _scores(probes, references, np.float32(self.reach))


@fast_kernel
def _scores(probes: PackedFaces, references: PackedFaces, reach: np.float32) -> np.ndarray:
    (starts, ys, xs, descriptors), (other_starts, other_ys, other_xs, other_descriptors) = (
        probes,
        references,
    )
    scores = np.empty((len(starts) - 1, len(other_starts) - 1), np.float32)
    most = np.diff(starts).max() + np.diff(other_starts).max()
    best, near = np.empty(most, np.float32), np.empty((most * most, 2), np.uint32)
    for r in range(len(other_starts) - 1):
        y, x = other_ys[other_starts[r] : other_starts[r + 1]], other_xs[other_starts[r] :]
        theirs = other_descriptors[other_starts[r] :]
        for p in range(len(starts) - 1):
            ours, count = descriptors[starts[p] :], starts[p + 1] - starts[p]
            found = _near_pairs(ys[starts[p] : starts[p + 1]], xs[starts[p] :], y, x, reach, near)
            best[: count + len(y)] = UNMATCHED
            for k in range(found):
                i, j = near[k, 0], near[k, 1]
                distance = np.float32(0)
                for v in range(VALUES):
                    a, b = ours[i, v], theirs[j, v]
                    distance += (a - b) * (a - b) / max(abs(a) + abs(b), TINY)
                best[i], best[count + j] = min(best[i], distance), min(best[count + j], distance)
            # Whole numbers add up the same in any order, which makes the score symmetric.
            total = np.int64(0)
            for k in range(count + len(y)):
                total += np.int32(best[k] * np.float32(2**20))
            scores[p, r] = -total / 2**20 / (count + len(y))
    return scores


@fast_kernel
def _near_pairs(
    y: np.ndarray,
    x: np.ndarray,
    other_y: np.ndarray,
    other_x: np.ndarray,
    reach: np.float32,
    near: np.ndarray,
) -> int:
    """Fill `near` with the pairs within reach. Both faces' keypoints are sorted by row."""
    found = first = 0
    for i in range(len(y)):
        while first < len(other_y) and y[i] - other_y[first] > reach:
            first += 1
        j = first
        while j < len(other_y) and other_y[j] - y[i] <= reach:
            near[found, 0], near[found, 1] = i, j
            found += abs(x[i] - other_x[j]) <= reach
            j += 1
    return found
