"""Making the verdict's data from a system's views."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from coupdate.compiled import kernel
from coupdate.decision.data import Data, ViewData
from coupdate.errors import Unsupported
from coupdate.matchers.distances import METRICS
from coupdate.runtime.view import View, describe_features
from coupdate.scores.panel import choose_panel
from coupdate.scores.store import Store, quality_and_time
from coupdate.scores.systems import members
from coupdate.update.records import NO_SCORE, NOBODY, Source, captures_of

LEAST_PANEL = 6000
FALSE_ACCEPTS_WANTED = 100
MOST_SCORES = 400_000_000
"""1.6 GB, which bounds the panel of a view that is not of vectors."""


@dataclass
class Listed:
    """A view as a study holds it. It has `features`, or a `store`, or both."""

    name: str
    samples: pd.DataFrame
    described: dict[str, Any]
    """As `View.matcher`."""
    matcher: Any = None
    features: Sequence[Any] = ()
    """For each sample."""
    store: Store | None = None

    @cached_property
    def subjects(self) -> list[str]:
        return list(self.samples["subject"].unique())

    @property
    def has_vectors(self) -> bool:
        return hasattr(self.matcher, "metric") and self.store is None


def load_data(views: list[Listed], chimeric: bool, seed: int, templates: int, far: float) -> Data:
    """The scores or vectors of all who can enrol and then log in. With none, raises Unsupported."""
    everyone = members(views, chimeric, seed)
    rows = np.hstack([member.rows for member in everyone])
    owners = np.repeat(np.arange(len(everyone)), [member.rows.shape[1] for member in everyone])
    usable = np.array(
        [(v.samples["status"] == "ok").to_numpy()[r] for v, r in zip(views, rows, strict=True)]
    )
    kept = enrollable(owners, np.logical_and.reduce(usable), templates)
    if not kept.any():
        raise Unsupported(f"No subject has samples enough to enrol {templates} and test one.")
    rows, usable, (people, starts) = (
        rows[:, kept],
        usable[:, kept],
        np.unique(owners[kept], return_index=True),
    )
    names, starts = [everyone[person].name for person in people], np.append(starts, kept.sum())
    panel = _panel(views, rows, np.repeat(names, np.diff(starts)), far)

    loaded = []
    for view, own, ok in zip(views, rows, usable, strict=True):
        quality, time = quality_and_time(view.samples.iloc[own])
        if hasattr(view.matcher, "quality") and np.isnan(quality).all():
            view.described = view.described | {"rates_quality": True}
            quality = np.full(len(own), np.nan)
            quality[ok] = [view.matcher.quality(view.features[row]) for row in own[ok]]
        if view.has_vectors:
            vectors = np.zeros((len(own), len(view.features[own[ok][0]])), np.float32)
            for capture in np.flatnonzero(ok):
                vectors[capture] = view.features[own[capture]]
            loaded.append(
                vector_view(view.name, view.described, view.matcher, vectors, (ok, quality, time))
            )
        else:
            loaded.append(_table_view(view, own, starts, panel, captures_of(ok, quality, time)))
    groups = [
        v.samples.get("group", pd.Series("", v.samples.index)).to_numpy()[r]
        for v, r in zip(views, rows, strict=True)
    ]
    return Data(loaded, names, starts, panel, next((each for each in groups if each.any()), None))


def enrollable(subjects: np.ndarray, usable: np.ndarray, templates: int) -> np.ndarray:
    """A mask of the captures to keep, given in order. Failures before the enrolment is complete
    go, and so does a subject who is then left with no login."""
    _, starts, counts = np.unique(subjects, return_index=True, return_counts=True)
    before = np.cumsum(usable) - usable
    before -= np.repeat(before[starts], counts)
    kept = usable | (before >= templates)
    return kept & np.repeat(np.add.reduceat(kept, starts, dtype=int) > templates, counts)


def _panel(views: list[Listed], rows: np.ndarray, subjects: np.ndarray, far: float) -> np.ndarray:
    chosen = np.ones(len(subjects), bool)
    if incomplete := [
        i for i, view in enumerate(views) if view.store and not view.store.about.complete
    ]:
        for index in incomplete:
            chosen &= choose_panel(views[index].samples["subject"])[rows[index]]
    elif not all(view.has_vectors for view in views):
        wanted = max(LEAST_PANEL, FALSE_ACCEPTS_WANTED / far / len(set(subjects)))
        chosen = choose_panel(subjects, int(min(wanted, MOST_SCORES / 2 / len(subjects))))
    return np.flatnonzero(chosen)


def vector_view(
    name: str,
    described: dict[str, Any],
    matcher: Any,
    vectors: np.ndarray,
    captures: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> ViewData:
    """`vectors` are the matcher's features; `captures` says whether each is usable, its quality
    and its time."""
    described = described | {"metric": matcher.metric, "size": vectors.shape[1]}
    source = Source(
        captures_of(*captures),
        metric=METRICS[matcher.metric],
        vectors=vectors,
        rows=np.arange(len(vectors), dtype=np.int32),
    )
    view = View(name, described, getattr(matcher, "model", None) or {})
    return ViewData(view, source, sign=1 if matcher.metric == "cosine" else -1)


def _table_view(
    view: Listed, rows: np.ndarray, starts: np.ndarray, panel: np.ndarray, captures: np.ndarray
) -> ViewData:
    symmetric = (
        view.store.about.symmetric if view.store else getattr(view.matcher, "symmetric", False)
    )
    source = empty_table(captures, starts, panel, symmetric)
    if view.store:
        _fill_from_store(source, view.store, rows, starts)
        sign = 1 if view.store.about.slope > 0 else -1
    else:
        fill_by_matching(
            source,
            starts,
            lambda *sides: view.matcher.compare(
                *([view.features[row] for row in rows[side]] for side in sides)
            ),
        )
        sign = -1 if getattr(view.matcher, "negated_distance", False) else 1
    described, features = view.described, view.samples["sample"].tolist()
    if view.matcher is not None:
        features = view.features
        usable = [features[row] for row in rows[captures["usable"]]]
        described = described | {"layout": describe_features(usable)}
    model = getattr(view.matcher, "model", None) or {}
    return ViewData(
        View(view.name, described, model),
        source,
        sign,
        lambda some: [features[row] for row in rows[some]],
    )


def empty_table(
    captures: np.ndarray, starts: np.ndarray, panel: np.ndarray, symmetric: bool
) -> Source:
    """A source with room for the scores that a verdict needs."""
    counts = np.diff(starts)
    lengths = np.repeat(counts, counts) * (len(panel) < len(captures))
    captures["column"] = NOBODY
    captures["column"][panel] = np.arange(len(panel))
    captures["own_row"] = np.cumsum(lengths) - lengths - np.repeat(starts[:-1], counts)
    return Source(
        captures,
        np.full((1 if symmetric else 2, len(captures), len(panel)), NO_SCORE),
        np.full(lengths.sum(), NO_SCORE),
        rows=np.arange(len(captures), dtype=np.int32),
    )


def fill_by_matching(
    source: Source, starts: np.ndarray, compare: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> None:
    """`compare` takes the captures that are the probes and those that are the references."""
    usable, subjects = (
        source.captures["usable"],
        np.repeat(np.arange(len(starts) - 1), np.diff(starts)),
    )
    panel = np.flatnonzero(usable & (source.captures["column"] != NOBODY))
    for start, stop in pairwise(starts):
        own = start + np.flatnonzero(usable[start:stop])
        blocks = [(own, own), (own, panel), (panel, own)][: 1 + len(source.panel)]
        for probes, references in blocks:
            pairs = (side.ravel() for side in np.meshgrid(probes, references, indexing="ij"))
            _scatter(
                source,
                subjects,
                *pairs,
                np.asarray(compare(probes, references), np.float32).ravel(),
            )


def _fill_from_store(source: Source, store: Store, rows: np.ndarray, starts: np.ndarray) -> None:
    capture_of = np.full(len(store.samples), NOBODY)
    capture_of[rows] = np.arange(len(rows))
    subjects, about = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), store.about
    for probe, reference, score in store.blocks():
        as_compared = about.native(score) * np.float32(np.sign(about.slope))
        _scatter(source, subjects, capture_of[probe], capture_of[reference], as_compared)


@kernel
def _scatter(
    source: Source,
    subjects: np.ndarray,
    probes: np.ndarray,
    references: np.ndarray,
    scores: np.ndarray,
) -> None:
    captures, symmetric = source.captures, len(source.panel) == 1
    for k, score in enumerate(scores):
        probe, reference = probes[k], references[k]
        if min(probe, reference) == NOBODY or probe == reference or not np.isfinite(score):
            continue
        if captures[probe].column != NOBODY:
            source.panel[0, reference, captures[probe].column] = score
        if captures[reference].column != NOBODY:
            source.panel[-1, probe, captures[reference].column] = score
        if len(source.own) and subjects[probe] == subjects[reference]:
            source.own[captures[reference].own_row + probe] = score
            if symmetric:
                source.own[captures[probe].own_row + reference] = score
