"""From shards and tiles, which know samples by content, to a view's store, which names them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from coupdate.errors import InputError
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.sample import Sample
from coupdate.scores.arrays import load_arrays
from coupdate.scores.shards import Entry, read_entries
from coupdate.scores.store import BLOCK_ROWS, About, Pairs, samples_table, write_store

Part = tuple[str, str, str]
"""A tile's path, its row shard, and one of its column shards."""


def assemble(
    view: str,
    folder: Path,
    samples: Sequence[Sample],
    keys: Sequence[str],
    shards: Sequence[str],
    tiles: Sequence[str],
    about: About,
    min_max: bool,
) -> None:
    """Write a view's store in `folder`, with no scores for failures and duplicates.

    `keys` has each sample's key in the shards. With `min_max`, scores are rescaled to 0-1.
    """
    stored = {Path(path).stem: read_entries(path) for path in shards}
    by_key = {entry.key: entry for entries in stored.values() for entry in entries}
    entries = [by_key[key] for key in keys]
    failed = {index: entry.failure for index, entry in enumerate(entries) if entry.failure}
    check_most_succeeded(view, samples, failed)
    duplicates = find_duplicates(samples, [entry.content for entry in entries])
    for index, reason in sorted((failed | duplicates).items()):
        logging.warning("Left out %s: %s", samples[index].sample, reason)

    remarks = [
        f"{len(reasons):,} of {len(samples):,} samples {what}, such as"
        f" {samples[min(reasons)].sample} ({reasons[min(reasons)]})."
        for what, reasons in (("gave no features", failed), ("were left out as copies", duplicates))
        if reasons
    ]
    about = replace(about, remarks=remarks)

    unusable = failed.keys() | duplicates.keys()
    rows = _rows(stored, {key: row for row, key in enumerate(keys) if row not in unusable})
    parts = _parts(tiles)
    blocks = _pairs(parts, rows, about.symmetric)
    if min_max:
        ends = [(np.nanmin(block.score), np.nanmax(block.score)) for block in blocks]
        low, high = (float(np.min(ends)), float(np.max(ends))) if ends else (0, 1)
        span = high - low or 1
        about = replace(about, slope=about.slope * span, intercept=about.slope * low)
        blocks = (
            block._replace(score=(block.score - np.float32(low)) / np.float32(span))
            for block in _pairs(parts, rows, about.symmetric)
        )
    write_store(folder, samples_table(samples, failed, duplicates), about, blocks)


def _parts(tiles: Sequence[str]) -> list[Part]:
    """One for each pair of shards, though two tiles may have it."""
    names = {path: Path(path).stem.split("-") for path in tiles}
    parts = [(path, row, column) for path, (row, *columns) in names.items() for column in columns]
    return sorted({frozenset(part[1:]): part for part in parts}.values())


def check_most_succeeded(view: str, samples: Sequence[Sample], failed: dict[int, str]) -> None:
    """Raise InputError, with the commonest cause, if over half the samples gave no features."""
    if 2 * len(failed) > len(samples):
        cause, count = Counter(failed.values()).most_common(1)[0]
        example = next(samples[index].sample for index in failed if failed[index] == cause)
        raise InputError(
            f"views.{view}: {len(failed)} of {len(samples)} samples gave no features. For {count} "
            f"of them, such as {example}, the cause is: {cause}. Check the view's matcher."
        )


def _rows(stored: dict[str, list[Entry]], wanted: dict[str, int]) -> dict[str, np.ndarray]:
    """For each shard entry, its row of the samples table or -1. No row is given twice."""
    return {
        name: np.array([wanted.pop(entry.key, -1) for entry in entries], np.int32)
        for name, entries in stored.items()
    }


def _pairs(parts: Sequence[Part], rows: dict[str, np.ndarray], symmetric: bool) -> Iterator[Pairs]:
    for path, row_shard, column_shard in parts:
        with load_arrays(path) as stored:
            tile = stored[column_shard]
        down, across = rows[row_shard], rows[column_shard]
        triangular = symmetric and row_shard == column_shard
        yield from _flattened(tile[0], down, across, triangular)
        if len(tile) == 2:
            yield from _flattened(tile[1].T, across, down, triangular)


def _flattened(
    scores: np.ndarray, probes: np.ndarray, references: np.ndarray, triangular: bool
) -> Iterator[Pairs]:
    step = max(1, BLOCK_ROWS // len(references))
    for start in range(0, len(probes), step):
        probe, reference = np.broadcast_arrays(probes[start : start + step, None], references)
        kept = (probe >= 0) & (reference >= 0) & (probe != reference)
        if triangular:
            kept = np.triu(kept, start + 1)
        if kept.any():
            yield Pairs(probe[kept], reference[kept], scores[start : start + step][kept])
