"""Feature vectors from CSV, Parquet or NumPy files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coupdate.config.views import FeatureView
from coupdate.errors import InputError, changed_meanwhile
from coupdate.files import digest_bytes
from coupdate.samples.cells import Block
from coupdate.samples.contents import LEAST_VALUES_OF_A_DUPLICATE
from coupdate.samples.manifest import Identity, read_manifest
from coupdate.samples.sample import Sample
from coupdate.samples.tables import having, open_table

ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
"""What pandas and R call the column of row numbers that they add."""
MOST_COUNTERS = 3


@dataclass(frozen=True)
class Vectors:
    samples: list[Sample]
    values: np.ndarray

    def digest(self, row: int) -> str:
        short = self.values.shape[1] < LEAST_VALUES_OF_A_DUPLICATE
        return digest_bytes(self.values[row].tobytes() + self.samples[row].sample.encode() * short)


class VectorRows:
    """Reads the samples of a `features` view."""

    def __init__(self, view: dict[str, Any]) -> None:
        self.path, self.vectors = view["features"], read_vectors(FeatureView(**view))

    def __call__(self, row: int, expected: str) -> np.ndarray:
        if row >= len(self.vectors.values) or self.vectors.digest(row) != expected:
            raise changed_meanwhile(self.path)
        return self.vectors.values[row]


def read_vectors(view: FeatureView) -> Vectors:
    """In the order of the file's rows."""
    named = view.model_dump(include={"session", "sample", "date", "quality", "group"})
    is_array = Path(view.features).suffix.lower() in (".npy", ".npz")
    if is_array and not view.manifest:
        raise InputError(
            f"{view.features} names no subjects. Add 'manifest': a table with a row for each "
            "vector, in the same order, and a 'subject' column."
        )
    samples, values = ([], _read_array(view.features)) if is_array else _read_table(view, named)
    if view.manifest:
        samples = read_manifest(view.manifest, view.subject, needs_ids=False, **named)
        if len(samples) != len(values):
            raise InputError(
                f"{view.manifest} has {len(samples)} rows and {view.features} has {len(values)} "
                "vectors. They must agree row for row."
            )
    return Vectors(samples, values.astype(np.float32) + np.float32(0))  # -0 and 0 are one value


def _read_array(path: str) -> np.ndarray:
    try:
        values = np.load(path)
        if isinstance(values, np.lib.npyio.NpzFile):
            (values,) = values.values()
        values = values.astype(np.float32).reshape(len(values), -1)
    except (ValueError, TypeError, EOFError) as error:
        raise InputError(
            f"{path} must hold one array of numbers, a row a sample: {error}"
        ) from None
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(
            f"{path}, row {infinite.argmax() + 1}: a value is infinite. Write NaN for a failure."
        )
    return values


def _read_table(view: FeatureView, named: dict[str, Any]) -> tuple[list[Sample], np.ndarray]:
    table = open_table(view.features, having(view.subject), view.decimal)
    labelled = not view.manifest or table.find(view.subject) is not None
    identity = (
        Identity.of(table, view.subject, **({} if view.manifest else named)) if labelled else None
    )
    if view.columns:
        positions = [table.require(name) for name in view.columns]
    else:
        others = {table.require(name) for name in view.ignore} | (
            identity.positions if identity else set()
        )
        positions = [
            position
            for position, name in enumerate(table.header)
            if position not in others and not ROW_NUMBERS.fullmatch(name)
        ]
    if not positions:
        raise InputError(f"{view.features} has no columns of features.")
    samples: list[Sample] = []
    blocks, seen = [], dict[str, int]()
    for block in table.blocks():
        samples += identity.samples(block, seen) if identity and not view.manifest else []
        try:
            blocks.append(_values(block, positions).astype(np.float32))
        except InputError as error:
            raise InputError(
                f"{error} If the column is no feature, list it under 'ignore'."
            ) from None
    if len({block.shape[1] for block in blocks}) > 1:
        raise InputError(f"{view.features}: the vectors differ in length.")
    values = np.vstack(blocks)
    if not view.columns and len(positions) == values.shape[1]:
        _check_no_counters(view.features, [table.header[p] for p in positions], values)
    return samples, values


def _values(block: Block, positions: list[int]) -> np.ndarray:
    lists = [position for position in positions if pa.types.is_nested(block.columns[position].type)]
    return np.hstack([_lists(block, p) for p in lists]) if lists else block.matrix(positions)


def _lists(block: Block, position: int) -> np.ndarray:
    """A Parquet column with a whole vector in each cell."""
    column = block.columns[position]
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    if (odd := (lengths != lengths.max()) & (lengths > 0)).any():
        block.fail(int(odd.argmax()), f"the vector is shorter than the others' {lengths.max()}.")
    flat = block.with_columns(
        [column.flatten()], [block.header[position]], block.lines.repeat(lengths)
    )
    values = np.full((len(block), lengths.max()), np.nan, np.float32)
    values[lengths > 0] = flat.numbers(0).reshape(-1, lengths.max())
    return values


def _check_no_counters(path: str, names: list[str], values: np.ndarray) -> None:
    """A session or sample number taken for a feature would spoil every score in silence."""
    whole = (np.nan_to_num(values) % 1 == 0).all(axis=0) & (values != values[0]).any(axis=0)
    at_an_end = np.logical_and.accumulate(whole) | np.logical_and.accumulate(whole[::-1])[::-1]
    if at_an_end.any() and whole.sum() <= MOST_COUNTERS and not whole.all():
        raise InputError(
            f"{path}: unlike the features, the column '{names[at_an_end.argmax()]}' holds only "
            "whole numbers. Name it as 'session' or 'sample', list it under 'ignore', or list "
            "the features under 'columns'."
        )
