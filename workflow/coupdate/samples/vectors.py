"""Feature vectors from CSV, Parquet or NumPy files."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from coupdate.config.views import FeatureView
from coupdate.errors import InputError, changed_meanwhile
from coupdate.files import digest_bytes
from coupdate.samples.cells import Block
from coupdate.samples.contents import LEAST_VALUES_OF_A_DUPLICATE
from coupdate.samples.features import check_alike, check_one_kind, holds_vectors, read_vector_column
from coupdate.samples.manifest import Identity, read_manifest
from coupdate.samples.sample import Sample, is_numbered
from coupdate.samples.tables import files_of, having, open_table

ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
"""What pandas and R call the column of row numbers that they add."""


@dataclass(frozen=True)
class Vectors:
    samples: list[Sample]
    values: np.ndarray
    names: list[str]
    """Of the columns that the values came from."""

    def digest(self, row: int) -> str:
        short = self.values.shape[1] < LEAST_VALUES_OF_A_DUPLICATE
        name = self.samples[row].sample.encode() if short else b""
        return digest_bytes(self.values[row].tobytes() + name)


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
    files_of(view.features)
    is_array = Path(view.features).suffix.lower() in (".npy", ".npz")
    if is_array and not view.manifest:
        raise InputError(
            f"{view.features} names no subjects. Add 'manifest': a table with a row for each "
            "vector, in the same order, and a 'subject' column."
        )
    own, values, names = (
        ([], _read_array(view.features), []) if is_array else _read_table(view, named)
    )
    samples = own
    if view.manifest:
        samples = read_manifest(view.manifest, view.subject, needs_ids=False, **named)
        if len(samples) != len(values):
            raise InputError(
                f"{view.manifest} has {len(samples)} rows and {view.features} has {len(values)} "
                "vectors. They must agree row for row."
            )
        _check_agreement(view, samples, own)
    return Vectors(samples, values + np.float32(0), names)  # -0 and 0 are one value


def _read_array(path: str) -> np.ndarray:
    try:
        values = np.load(path)
        if isinstance(values, np.lib.npyio.NpzFile):
            (values,) = values.values()
        values = values.astype(np.float32).reshape(len(values), -1)
    except (ValueError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} must hold one array of numbers, a row a sample: {error}"
        ) from None
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(
            f"{path}, row {infinite.argmax() + 1}: a value is infinite. Write NaN for a failure."
        )
    return values


def _read_table(
    view: FeatureView, named: dict[str, Any]
) -> tuple[list[Sample], np.ndarray, list[str]]:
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
    blocks, seen = list[np.ndarray](), dict[str, int]()
    for block in table.blocks():
        samples += identity.samples(block, seen) if identity else []
        if not (view.columns or blocks):
            check_one_kind(block, positions)
        try:
            blocks.append(_values(block, positions).astype(np.float32))
        except InputError as error:
            raise InputError(
                f"{error} If the column is not a feature, list it under 'ignore'."
            ) from None
    if len({block.shape[1] for block in blocks}) > 1:
        raise InputError(f"{view.features}: the vectors differ in length.")
    values = np.vstack(blocks)
    names = [table.header[position] for position in positions]
    if not view.columns and len(names) > 1:
        check_alike(view, names, values)
    return samples, values, names


def _values(block: Block, positions: list[int]) -> np.ndarray:
    vectors = [position for position in positions if holds_vectors(block.columns[position])]
    scalars = [position for position in positions if position not in vectors]
    pieces = [read_vector_column(block, position) for position in vectors]
    return np.hstack([*pieces, *([block.matrix(scalars)] if scalars else [])])


def _check_agreement(view: FeatureView, listed: list[Sample], own: list[Sample]) -> None:
    names = {sample.sample for sample in listed}
    for row, (one, other) in enumerate(zip(listed, own, strict=False), start=1):
        is_elsewhere = other.sample != one.sample and other.sample in names
        if one.subject != other.subject or (is_elsewhere and not is_numbered(other)):
            raise InputError(
                f"Row {row} is '{one.sample}' of {one.subject} in {view.manifest}, but"
                f" '{other.sample}' of {other.subject} in {view.features}. They must agree row for"
                " row. If the table is right, remove 'manifest'."
            )
