"""Bundles: the tables that one analysis job makes, as Parquet files in one zip."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from coupdate.pipeline.job import running
from coupdate.errors import Unsupported

# isort: split
import pandas as pd


@contextmanager
def analysis(snakemake: Any) -> Iterator[dict[str, pd.DataFrame]]:
    """Yields a dict to fill with tables, and saves them with the job's wildcards as columns."""
    with running(snakemake) as job:
        tables: dict[str, pd.DataFrame] = {}
        try:
            yield tables
        except Unsupported as reason:
            rule = Path(snakemake.output.tables).parents[len(snakemake.wildcards) - 1].name
            tables["unsupported"] = pd.DataFrame({"job": [rule], "reason": str(reason)})
        labels = {
            name: float(value) if name == "fraction" else value
            for name, value in snakemake.wildcards.items()
        }
        save_bundle(job.draft(snakemake.output.tables), tables, labels)


def save_bundle(
    path: Path, tables: dict[str, pd.DataFrame], labels: Mapping[str, str | float]
) -> None:
    """Write the tables that have rows to one zip, each with `labels` as its first columns."""
    with ZipFile(path, "w") as bundle:
        for name, table in tables.items():
            if len(table):
                labelled = table.assign(**labels)[[*labels, *table]]
                bundle.writestr(ZipInfo(name), labelled.to_parquet(index=False))


def read_bundles(
    paths: Iterable[str], names: Iterable[str] | None = None
) -> dict[str, pd.DataFrame]:
    """Tables of one name, joined. A table that no bundle has is absent."""
    pieces = defaultdict(list)
    for path in paths:
        with ZipFile(path) as bundle:
            for name in bundle.namelist():
                if names is None or name in names:
                    pieces[name].append(pd.read_parquet(io.BytesIO(bundle.read(name))))
    return {name: pd.concat(tables, ignore_index=True) for name, tables in pieces.items()}
