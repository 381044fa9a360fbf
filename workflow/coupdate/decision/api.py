"""`coupdate.decide`: a verdict and a policy from vectors in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import ValidationError

from coupdate.config import decision
from coupdate.config.simulation import Traffic
from coupdate.config.study import describe_errors
from coupdate.decision import verdict
from coupdate.decision.data import BLOCK_ROWS, Data
from coupdate.decision.loading import enrollable, vector_view
from coupdate.decision.training import Context
from coupdate.decision.wording import without_verdict
from coupdate.errors import InputError, Unsupported
from coupdate.matchers.registry import make_matcher

TRAFFIC_KEYS = ("impostor_rate", "impostors", "burst")


def decide(
    vectors: ArrayLike | tuple[ArrayLike, ArrayLike],
    subjects: ArrayLike,
    times: ArrayLike | None = None,
    metric: str | tuple[str, str] = "cosine",
    templates: int = 3,
    far: float = 0.01,
    seed: int = 1,
    *,
    standardise: bool = False,
    quality: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    **settings: Any,
) -> verdict.Decision:
    """Should a system that matches these vectors update itself, and with what policy?

    `vectors` has a row for each sample; for two views, give a pair of such arrays. `subjects` says
    whose each row is. `times` are dates, or seconds since 1970; without them, each subject's rows
    are taken to be in time order. The first `templates` of each subject are enrolled. `quality`
    and `groups` have a value for each row. Any other key of the config's `decision` is a keyword,
    and so are `impostor_rate`, `impostors` and `burst`. Bad input raises InputError.
    """
    try:
        visits = {key: settings.pop(key) for key in TRAFFIC_KEYS if key in settings}
        asked = decision.Decision(far=far, **settings)
        traffic = Traffic(order=asked.order or "time", templates=templates, **visits)
    except ValidationError as invalid:
        raise InputError(describe_errors(invalid, "decide()")) from None
    is_pair = isinstance(vectors, tuple | list) and len(vectors) == 2 and np.ndim(vectors[0]) == 2
    tables = [_table(each) for each in (vectors if is_pair else [vectors])]  # type: ignore[union-attr]
    rows = len(tables[0])
    if len(tables[-1]) != rows:
        raise InputError(
            f"The two views have {rows} and {len(tables[-1])} rows. They must pair up."
        )
    codes, names = pd.factorize(_column("subjects", subjects, rows))
    if (codes < 0).any():
        raise InputError(f"subjects: row {codes.argmin()} has no subject.")
    seconds = _seconds(times, rows)
    qualities = np.full((2, rows), np.nan)
    if quality is not None:
        each = quality if is_pair and np.ndim(quality) == 2 else [quality] * 2
        qualities[:] = [_column("quality", one, rows) for one in each]  # type: ignore[union-attr]

    metrics = [metric] * len(tables) if isinstance(metric, str) else metric
    if len(metrics) != len(tables):
        raise InputError(f"metric must be one name, or one for each of the {len(tables)} views.")
    matchers: list[Any] = [
        make_matcher("vectors", metric=m, standardise=standardise) for m in metrics
    ]
    usable = []
    for matcher, table in zip(matchers, tables, strict=True):
        if standardise:
            matcher.fit(table)
        blocks = np.array_split(np.arange(rows), 1 + rows // BLOCK_ROWS)
        usable.append(np.concatenate([matcher.prepared(table, block)[1] for block in blocks]))
    order = np.lexsort((np.nan_to_num(seconds), codes))
    order = order[enrollable(codes[order], np.logical_and.reduce(usable)[order], templates)]
    kept, starts = np.unique(codes[order], return_index=True)
    views = [
        vector_view(
            name,
            {"name": "vectors", "options": {"metric": m.metric, "standardise": standardise}},
            m,
            m.prepared(table, order)[0],
            (ok[order], known[order], seconds[order]),
        )
        for name, m, table, ok, known in zip(
            _names(tables), matchers, tables, usable, qualities, strict=False
        )
    ]
    data = Data(
        views,
        [str(name) for name in names[kept]],
        np.append(starts, len(order)),
        np.arange(len(order)),
        None if groups is None else _column("groups", groups, rows).astype(str)[order],
    )
    try:
        return verdict.decide(Context(data, traffic, asked, seed))
    except Unsupported as reason:
        return verdict.Decision(without_verdict(str(reason)))


def _names(tables: Sequence[np.ndarray]) -> list[str]:
    return ["vectors"] if len(tables) == 1 else ["first", "second"]


def _table(vectors: object) -> np.ndarray:
    try:
        table = np.asarray(vectors)
        table = table if table.dtype.kind == "f" else table.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"vectors must be numbers, in rows of one length: {error}") from None
    if table.ndim != 2 or not table.size:
        raise InputError(f"vectors must have a row for each sample, not the shape {table.shape}.")
    return table


def _column(name: str, values: ArrayLike, rows: int) -> np.ndarray:
    if (column := np.asarray(values)).shape != (rows,):
        raise InputError(
            f"{name} must have a value for each of the {rows} rows, not {column.shape}."
        )
    return column


def _seconds(times: ArrayLike | None, rows: int) -> np.ndarray:
    if times is None:
        return np.full(rows, np.nan)
    column = _column("times", times, rows)
    if column.dtype.kind not in "iuf":
        try:
            dates = pd.to_datetime(column, utc=True, format="ISO8601")
        except (TypeError, ValueError):
            raise InputError("times must be numbers, or dates with the year first.") from None
        column = (dates - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy()
    if np.isnan(column := column.astype(float)).any():
        raise InputError(f"times: row {np.isnan(column).argmax()} has no time.")
    return column
