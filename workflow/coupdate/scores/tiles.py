"""Tiles: the scores of one shard against others, as float32 [direction, row, column].

Direction 0 has the rows as probes. Direction 1 has them as references, and is there only for a
matcher that is not symmetric.
"""

import numpy as np

from coupdate.errors import InputError
from coupdate.matchers.base import Matcher, acquired
from coupdate.scores.shards import Shard


def score_tile(matcher: Matcher, rows: Shard, columns: Shard) -> np.ndarray:
    """float32 [direction, row, column], with NaN for failures.

    A shard against itself has one direction, filled only above the diagonal if it is symmetric.
    """
    symmetric = getattr(matcher, "symmetric", False)
    (at_rows, left), (at_columns, right) = acquired(rows.features), acquired(columns.features)
    if rows.entries == columns.entries:
        blocks = [_triangle(matcher, left) if symmetric else _compare(matcher, left, left)]
    elif symmetric:
        blocks = [_compare(matcher, left, right)]
    else:
        blocks = [_compare(matcher, left, right), _compare(matcher, right, left).T]
    tile = np.full((len(blocks), len(rows.entries), len(columns.entries)), np.nan, np.float32)
    for direction, block in zip(tile, blocks, strict=True):
        direction[np.ix_(at_rows, at_columns)] = block
    return tile


def _triangle(matcher: Matcher, features: list[np.ndarray]) -> np.ndarray:
    """Each pair once, above the diagonal, in the largest rectangles that allow it."""
    scores = np.full((len(features), len(features)), np.nan, np.float32)
    spans = [(0, len(features))]
    for start, stop in spans:
        if stop - start > 1:
            middle = (start + stop) // 2
            first, second = slice(start, middle), slice(middle, stop)
            scores[first, second] = _compare(matcher, features[first], features[second])
            spans += [(start, middle), (middle, stop)]
    return scores


def _compare(
    matcher: Matcher, probes: list[np.ndarray], references: list[np.ndarray]
) -> np.ndarray:
    shape = len(probes), len(references)
    if not all(shape):
        return np.empty(shape, np.float32)
    scores = np.asarray(matcher.compare(probes, references), np.float32)
    if scores.shape != shape or np.isinf(scores).any():
        raise InputError(
            f"{type(matcher).__name__}.compare() must give a {shape[0]} x {shape[1]} matrix of "
            f"finite scores, with NaN for a failure. It gave the shape {scores.shape}"
            + (", with infinities." if np.isinf(scores).any() else ".")
        )
    return scores
