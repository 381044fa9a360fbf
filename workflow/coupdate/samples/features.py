"""Which of a table's columns are the features, and reading cells that hold a whole vector."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coupdate.config.views import FeatureView
from coupdate.errors import InputError
from coupdate.samples.cells import Block

MAJORITY_SHARE = 0.75
"""Columns stand apart where this share of all are alike, and they are not."""
LEAST_FAMILY = 6
OTHER_SCALE = 100
FAR_FROM_THE_REST = 1e5
NEVER_FEATURES = {"age", "class", "confidence", "frame", "index", "label", "score", "time"}
SEPARATORS = r"[\s,;]+"


def holds_vectors(column: pa.Array) -> bool:
    """Lists, tensors, or text such as "[0.1, 0.2]"."""
    column = getattr(column, "storage", column)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        number = r"[-+]?[\d.]+(e[-+]?\d+)?"
        several = rf"(?i)^\s*([\[({{].*\d|{number}({SEPARATORS}{number}){{2}})"
        return pc.match_substring_regex(column[:10], several).true_count > 0
    return hasattr(column.type, "value_type") and not pa.types.is_dictionary(column.type)


def read_vector_column(block: Block, position: int) -> np.ndarray:
    """[row, feature]. An empty cell gives NaN, which is a failure to acquire."""
    column = getattr(block.columns[position], "storage", block.columns[position])
    if not pa.types.is_nested(column.type):
        text = pc.utf8_trim(pc.replace_substring_regex(column, r"[][(){}]", " "), " \t\r\n,")
        column = pc.split_pattern_regex(pc.if_else(pc.equal(text, ""), None, text), SEPARATORS)
    rows = np.arange(len(block))
    while hasattr(column.type, "value_type"):
        rows = rows.repeat(pc.list_value_length(column).fill_null(0).to_numpy())
        column = column.flatten()
    lengths = np.bincount(rows, minlength=len(block))
    if (odd := (lengths != lengths.max()) & (lengths > 0)).any():
        block.fail(int(odd.argmax()), f"the vector is shorter than the others' {lengths.max()}.")
    flat = block.with_columns([column], [block.header[position]], block.lines[rows])
    values = np.full((len(block), lengths.max()), np.nan, np.float32)
    values[lengths > 0] = replace(flat, decimal=".").numbers(0).reshape(-1, max(lengths.max(), 1))
    return values


def check_one_kind(block: Block, positions: list[int]) -> None:
    """A column of vectors is the features, so there can be only one, and nothing beside it."""
    vectors = [block.header[p] for p in positions if holds_vectors(block.columns[p])]
    if len(vectors) > 1 or (vectors and len(positions) > 1):
        raise InputError(
            f"{block.path}: the columns {_listed([block.header[p] for p in positions][:12])} are of"
            " different kinds, or each holds a vector. Say which are the features, by adding a"
            f" line such as this to the view: columns: [{vectors[0]}]"
        )


def check_alike(view: FeatureView, names: list[str], values: np.ndarray) -> None:
    """A face box, a time or a counter that was taken for a feature would spoil every score."""
    values = np.nan_to_num(values[:: 1 + len(values) // 5000])
    stems = np.array([re.sub(r"\d+", "#", name) for name in names])
    stem, count = Counter(stems).most_common(1)[0]
    is_family = "#" in stem and count >= max(LEAST_FAMILY, MAJORITY_SHARE * len(names))
    spread, size = values.std(axis=0, dtype=float), np.abs(values).mean(axis=0, dtype=float)
    whole = (values % 1 == 0).all(axis=0) & (spread > 0)
    reasons = {
        "are named unlike the others": (stems != stem) & is_family,
        "are named as if they described the sample": np.isin(
            np.char.lower(names), [*NEVER_FEATURES]
        ),
        "hold only whole numbers, unlike the others": whole & (whole.mean() <= 1 - MAJORITY_SHARE),
        "are on another scale than the others": (
            (spread > OTHER_SCALE * np.median(spread[spread > 0] if spread.any() else 0))
            & (not view.standardise)
            | (size > FAR_FROM_THE_REST * np.median(size[size > 0] if size.any() else 0))
        ),
    }
    if found := [reason for reason, columns in reasons.items() if columns.any()]:
        odd = np.array(names)[np.logical_or.reduce(list(reasons.values()))].tolist()
        raise InputError(
            f"{view.features}: the columns {_listed(odd)} {found[0]}, and may not be features."
            f" To leave them out, set this in the view: ignore: {json.dumps([*view.ignore, *odd])}."
            " Or name one as the 'session', 'sample' or 'date'. If they are features, list all of"
            " those under 'columns'."
        )


def _listed(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
