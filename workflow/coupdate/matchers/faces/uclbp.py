"""Uniform circular local binary patterns: a histogram for each cell of a grid."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np
from annotated_types import Interval

from coupdate.compiled import kernel
from coupdate.matchers.distances import CHI_SQUARE, score_rows
from coupdate.matchers.faces.alignment import WIDTH, at_standard_size
from coupdate.matchers.faces.base import FaceMatcher

BINS = 59
"""One for each of the 58 patterns with at most two changes around the circle, one for the rest."""


@dataclass
class UclbpMatcher(FaceMatcher):
    radius: Annotated[int, Interval(ge=1, le=8)] = 2
    cell: Annotated[int, Interval(ge=14, le=196)] = 28
    cropped: bool = False
    normalise_light: bool = True

    comparisons_per_second = 3e6
    negated_distance = True

    def describe(self, face: np.ndarray) -> np.ndarray:
        codes = lbp_codes(self.lit(at_standard_size(face)), self.radius)
        return _histograms(codes, self.cell, uniform_bins()).ravel()

    def quality(self, features: np.ndarray) -> float:
        """How alike the face's two halves are. A turned head or light from one side lowers it."""
        cells = np.sort(features.reshape(-1, WIDTH // self.cell, BINS).astype(float))
        return 1 - abs(cells - cells[:, ::-1]).sum() / (2 * cells.sum())

    def pack(self, features: list[np.ndarray]) -> np.ndarray:
        return np.array(features, np.float32)

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        pixels = probes[0].sum()  # the same for every face
        return score_rows(probes, references, CHI_SQUARE) / pixels


@cache
def uniform_bins() -> np.ndarray:
    """uint8 [256]: each pattern's bin of the histogram. The non-uniform ones share the last."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, BINS - 1).astype(np.uint8)


def lbp_codes(image: np.ndarray, radius: int) -> np.ndarray:
    """Bit k is set where point k of eight on a circle is at least as bright as the centre.

    The points run anticlockwise from the right, and are interpolated. Outside the image is black.
    """
    angles = np.arange(8) * np.pi / 4
    points = radius + 1 + radius * np.column_stack([-np.sin(angles), np.cos(angles)]).round(5)
    whole, part = np.divmod(points, 1)
    padded = np.pad(image, radius + 1).astype(np.float32)
    return _codes(padded, radius + 1, whole.astype(np.int64), part.astype(np.float32))


@kernel
def _codes(padded: np.ndarray, margin: int, whole: np.ndarray, part: np.ndarray) -> np.ndarray:
    codes = np.zeros((padded.shape[0] - 2 * margin, padded.shape[1] - 2 * margin), np.uint8)
    for y in range(len(codes)):
        centre, row = padded[y + margin, margin:], codes[y]
        for k in range(8):
            upper, lower = (
                padded[y + whole[k, 0], whole[k, 1] :],
                padded[y + whole[k, 0] + 1, whole[k, 1] :],
            )
            down, right, bit = part[k, 0], part[k, 1], np.uint8(1 << k)
            for x in range(len(row)):
                # Differences from the centre, so that a flat patch is an exact tie.
                top = upper[x] - centre[x] + right * (upper[x + 1] - upper[x])
                bottom = lower[x] - centre[x] + right * (lower[x + 1] - lower[x])
                row[x] |= bit if top + down * (bottom - top) >= 0 else np.uint8(0)
    return codes


@kernel
def _histograms(codes: np.ndarray, cell: int, bins: np.ndarray) -> np.ndarray:
    rows, columns = codes.shape[0] // cell, codes.shape[1] // cell
    top, left = codes.shape[0] % cell // 2, codes.shape[1] % cell // 2
    counts = np.zeros((rows, columns, BINS), np.uint16)
    for y in range(rows * cell):
        for column in range(columns):
            histogram, run = counts[y // cell, column], codes[top + y, left + column * cell :]
            for x in range(cell):
                histogram[bins[run[x]]] += 1
    return counts
