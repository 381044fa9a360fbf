"""A grid's comparisons as a list that is short enough to go through again and again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coupdate.classifiers.trials import Grid
from coupdate.evaluation.excerpt import Excerpt
from coupdate.scores.store import Pairs

BLOCK_SCORES = 1_000_000
SAMPLED_SCORES = 200_000


class Detail(NamedTuple):
    """How many impostor scores are kept: the hardest, and a sample of the rest."""

    least_tail: int
    tail_share: float
    body: int


FINE = Detail(10_000, 0.005, 20_000)
COARSE = Detail(2000, 0.001, 1000)


class Cells(NamedTuple):
    """Every genuine comparison, and an excerpt of the impostors'."""

    scores: np.ndarray
    """[view, cell]."""
    row: np.ndarray
    visitor: np.ndarray
    account: np.ndarray
    """The subjects of the probe and of the gallery sample."""
    weight: np.ndarray
    """How many comparisons each stands for."""

    @property
    def genuine(self) -> np.ndarray:
        return self.visitor == self.account

    def where(self, kept: np.ndarray) -> "Cells":
        return Cells(*(values[..., kept] for values in self))


def excerpt_of(grid: Grid, gallery_subject: np.ndarray, detail: Detail = FINE) -> Cells:
    """An impostor score is hard if it is high in any one view, or in their sum."""
    genuine = grid.subject[:, None] == gallery_subject
    scored = ~np.isnan(grid.scores[0])
    impostor = scored & ~genuine
    total = int(np.count_nonzero(impostor))
    excerpt = Excerpt(total, 1, max(detail.least_tail, int(detail.tail_share * total)), detail.body)

    stride = 1 + impostor.size // SAMPLED_SCORES
    sample = grid.scores[:, ::stride][:, impostor[::stride]]
    if not sample.size:
        sample = np.zeros((len(sample), 1), np.float32)
    centre, unit = _tail_scale(sample)
    sum_centre, sum_unit = _tail_scale(((sample - centre) / unit).sum(axis=0))
    for block in row_blocks(grid):
        rows, columns = np.nonzero(impostor[block])
        levels = (np.array([view[block][impostor[block]] for view in grid.scores]) - centre) / unit
        hardness = np.maximum(levels.max(axis=0), (levels.sum(axis=0) - sum_centre) / sum_unit)
        excerpt.add(Pairs(block.start + rows, columns, hardness))

    kept, weights = excerpt.kept()
    rows, columns = np.hstack([np.nonzero(scored & genuine), kept[:2]])
    weights = np.concatenate([np.ones(len(rows) - len(weights)), weights])
    scores = grid.scores[:, rows, columns].astype(float)
    return Cells(scores, rows, grid.subject[rows], gallery_subject[columns], weights)


def row_blocks(grid: Grid) -> Iterator[slice]:
    """Slices that cover the grid's rows, each with about BLOCK_SCORES scores a view."""
    _, rows, columns = grid.scores.shape
    size = 1 + BLOCK_SCORES // columns
    return (slice(start, start + size) for start in range(0, rows, size))


def _tail_scale(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median of each row, and how far above it the highest thousandth begins."""
    median, high = np.quantile(scores, [0.5, 0.999], axis=-1, keepdims=True).astype(np.float32)
    return median, np.where(high > median, high - median, 1)
