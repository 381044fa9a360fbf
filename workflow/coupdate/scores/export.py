"""Stored scores for other tools, and the pairs that a store lacks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from coupdate.files import atomic
from coupdate.scores.panel import choose_panel, count_lacking, is_needed
from coupdate.scores.store import BLOCK_ROWS, Pairs, Store
from coupdate.spreadsheets import as_text

MOST_MISSING_LISTED = 10_000_000


def export_csv(store: Store, path: str | Path) -> None:
    """With the matcher's own values, so distances stay distances."""
    columns = ["probe", "reference", "probe_subject", "reference_subject", "score"]
    blocks = (block._replace(score=store.about.native(block.score)) for block in store.blocks())
    _write(path, _tables(store, blocks, columns, as_text), pyarrow.csv.WriteOptions())


def export_bob(store: Store, path: str | Path) -> None:
    """`label score`, as bob.measure reads it: 1 for genuine, -1 for an impostor, and higher scores
    for samples more alike. Failures are left out."""
    blocks = (block.where(~np.isnan(block.score)) for block in store.blocks())
    tables = (pa.table({"label": 2 * store.is_genuine(b) - 1, "score": b.score}) for b in blocks)
    _write(path, tables, pyarrow.csv.WriteOptions(include_header=False, delimiter=" "))


def export_missing_pairs(store: Store, path: str | Path) -> None:
    """Those that a verdict needs or, once it has them, the rest.

    The roles tell apart a probe and a reference that have the same label.
    """
    columns = ["probe", "reference", "probe_role", "reference_role"]
    _write(path, _tables(store, _missing(store), columns, as_text), pyarrow.csv.WriteOptions())


def _missing(store: Store) -> Iterator[Pairs]:
    count, listed = len(store.samples), 0
    subjects = store.samples["subject"]
    panel = choose_panel(subjects)
    for_verdict = count_lacking(subjects, store.blocks(), store.about.symmetric) > 0
    step = max(1, 8 * BLOCK_ROWS // count)
    for start in range(0, count, step):
        probes = np.arange(start, min(start + step, count))[:, None]
        wanted = probes < np.arange(count) if store.about.symmetric else probes != np.arange(count)
        if for_verdict:
            wanted &= is_needed(store.subject_of, panel, probes, np.arange(count))
        for block in store.blocks():
            for one, other in [block[:2], block[1::-1]][: 1 + store.about.symmetric]:
                here = (one >= start) & (one < start + step)
                wanted[one[here] - start, other[here]] = False
        probe, reference = (side[: MOST_MISSING_LISTED - listed] for side in np.nonzero(wanted))
        yield from Pairs(start + probe, reference, np.empty(len(probe))).in_blocks()
        if (listed := listed + len(probe)) == MOST_MISSING_LISTED:
            return


def _tables(
    store: Store, blocks: Iterable[Pairs], columns: list[str], spell: Callable[[str], str]
) -> Iterator[pa.Table]:
    texts = {
        suffix: pa.array([spell(text) for text in store.samples[column]])
        for suffix, column in (("", "sample"), ("subject", "subject"), ("role", "role"))
    }

    def column(block: Pairs, name: str) -> pa.Array:
        side, _, suffix = name.partition("_")
        return (
            pa.array(block.score) if side == "score" else texts[suffix].take(getattr(block, side))
        )

    return (pa.table({name: column(block, name) for name in columns}) for block in blocks)


def _write(path: str | Path, tables: Iterable[pa.Table], options: pyarrow.csv.WriteOptions) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        for table in tables:
            pyarrow.csv.write_csv(table, file, options)
            options.include_header = False
