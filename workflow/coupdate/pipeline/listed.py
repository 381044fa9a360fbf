"""A system's views, from a job's inputs, for the verdict."""

from pathlib import Path
from typing import Any

import numpy as np

from coupdate.decision.loading import Listed
from coupdate.matchers.base import Failure
from coupdate.pipeline.fitted import matcher_for, reader_for
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.sample import Sample
from coupdate.scores.assembly import check_most_succeeded
from coupdate.scores.shards import Entry, Item, Shard, content_digest
from coupdate.scores.store import open_stores, samples_table


def listed_view(name: str, listing: dict[str, Any], folder: str, inputs: Any) -> Listed:
    """`folder` names the view's features in the cache."""
    store = next((store for store in open_stores(inputs.scores) if store.name == name), None)
    if "matcher" not in listing:
        assert store is not None
        described = {"name": None, "higher_is": listing["view"]["higher_is"]}
        return Listed(name, store.samples, described, store=store)

    items = [Item(*fields) for fields in listing["items"]]
    matcher = matcher_for(listing, [path for path in inputs.models if Path(path).stem == folder])
    if listing["matcher"]["name"] == "vectors":
        shard = _read_directly(matcher, listing, items)
    else:
        shard = _from_cache(
            [path for path in inputs.shards if Path(path).parent.name == folder], items
        )
    samples = [Sample(*fields) for fields in listing["samples"]]
    failed = {index: entry.failure for index, entry in enumerate(shard.entries) if entry.failure}
    check_most_succeeded(name, samples, failed)
    copies = find_duplicates(samples, [entry.content for entry in shard.entries])
    described = listing["matcher"] | {"revision": getattr(matcher, "revision", 0)}
    return Listed(
        name, samples_table(samples, failed, copies), described, matcher, shard.features, store
    )


def _read_directly(matcher: Any, listing: dict[str, Any], items: list[Item]) -> Shard:
    """A table's rows need no extraction, and so no cache."""
    read = reader_for(listing)
    table = np.array([read(item.place, item.digest) for item in items])
    if matcher.learns:
        matcher.fit(table)
    features, usable = matcher.prepared(table, np.arange(len(table)))
    entries = [
        Entry(item.key, content_digest(row), None)
        if ok
        else Entry(item.key, None, matcher.features_or_failure(row).reason)
        for item, row, ok in zip(items, table, usable, strict=True)
    ]
    return Shard(
        entries, [row if ok else Failure("") for row, ok in zip(features, usable, strict=True)]
    )


def _from_cache(paths: list[str], items: list[Item]) -> Shard:
    shards = list(map(Shard.load, paths))
    whole = Shard([e for s in shards for e in s.entries], [f for s in shards for f in s.features])
    position = {entry.key: index for index, entry in enumerate(whole.entries)}
    return whole.only(position[item.key] for item in items)
