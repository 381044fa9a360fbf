"""A view's scores on disk: one Parquet folder, whatever made them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coupdate.files import read_json, write_json
from coupdate.samples.sample import Sample
from coupdate.scores.arrays import FORMAT_VERSION, check_version

BLOCK_ROWS = 1 << 21
SCORES, SAMPLES, ABOUT = "scores.parquet", "_samples.parquet", "_about.json"
IDS = pa.dictionary(pa.int32(), pa.string())
SCHEMA = pa.schema({"probe": IDS, "reference": IDS, "score": pa.float32()})


class Pairs(NamedTuple):
    """Comparisons. Probes and references are rows of the samples table; NaN is a failure."""

    probe: np.ndarray
    reference: np.ndarray
    score: np.ndarray

    def where(self, kept: np.ndarray | slice) -> "Pairs":
        return Pairs(self.probe[kept], self.reference[kept], self.score[kept])

    def in_blocks(self) -> Iterator["Pairs"]:
        for start in range(0, len(self.score), BLOCK_ROWS):
            yield self.where(slice(start, start + BLOCK_ROWS))

    @staticmethod
    def joined(blocks: Iterable["Pairs"]) -> "Pairs":
        return Pairs(*map(np.concatenate, zip(*blocks, strict=True)))


@dataclass(frozen=True)
class About:
    symmetric: bool
    """Each pair is stored in one direction, and holds for both."""
    complete: bool = True
    """Every sample was compared with every other, as template update needs."""
    has_subjects: bool = True
    slope: float = 1.0
    intercept: float = 0.0
    """The matcher's own value is intercept + slope * score."""
    remarks: list[str] = field(default_factory=list)

    def native(self, scores: np.ndarray) -> np.ndarray:
        return (self.intercept + self.slope * scores.astype(np.float64)).astype(np.float32)


def samples_table(
    samples: Sequence[Sample],
    failed: dict[int, str],
    duplicates: dict[int, str],
    roles: Sequence[str] | str = "both",
) -> pd.DataFrame:
    """`roles` says whether an id names a probe, a reference, or both."""
    table = pd.DataFrame(samples, columns=list(Sample._fields)).drop(columns="eyes")
    table = table.astype({"quality": float})
    table = table.assign(role=roles, status="ok", reason="")
    for status, reasons in (("failed", failed), ("duplicate", duplicates)):
        table.loc[list(reasons), "status"] = status
        table.loc[list(reasons), "reason"] = list(reasons.values())
    return table


def quality_and_time(samples: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of a samples table; times in seconds since 1970. NaN where unknown."""
    known = samples.reindex(columns=["quality", "date"])
    dates = pd.to_datetime(known["date"].replace("", None), utc=True, format="ISO8601")
    seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return known["quality"].to_numpy(float), seconds.to_numpy(float)


def _side(samples: pd.DataFrame, side: str) -> tuple[np.ndarray, pa.Array]:
    """The rows and the ids of the samples that can stand in the column `side`."""
    rows = np.flatnonzero(samples["role"].isin([side, "both"])).astype(np.int32)
    return rows, pa.array(samples["sample"].to_numpy(object)[rows], pa.string())


def write_store(
    folder: str | Path, samples: pd.DataFrame, about: About, blocks: Iterable[Pairs]
) -> None:
    """Write the files that `Store` reads, holding only one block of scores at a time."""
    sides = [_side(samples, side) for side in ("probe", "reference")]
    codes = [np.searchsorted(rows, np.arange(len(samples))).astype(np.int32) for rows, _ in sides]
    write_json(Path(folder) / ABOUT, {"format_version": FORMAT_VERSION, **asdict(about)}, indent=1)
    samples.to_parquet(Path(folder) / SAMPLES)
    with pq.ParquetWriter(
        Path(folder) / SCORES,
        SCHEMA,
        compression="zstd",
        use_dictionary=["probe", "reference"],
        use_byte_stream_split=["score"],
        write_statistics=False,
        dictionary_pagesize_limit=1 << 30,
        data_page_size=1 << 23,
        max_rows_per_page=BLOCK_ROWS,  # long pages let zstd see that references repeat
    ) as writer:
        for block in blocks:
            ids = [
                pa.DictionaryArray.from_arrays(code.take(rows), names, safe=False)
                for rows, code, (_, names) in zip(block[:2], codes, sides, strict=True)
            ]
            writer.write_table(pa.table([*ids, block.score], SCHEMA.names), BLOCK_ROWS)


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        about = read_json(self.folder / ABOUT)
        check_version(about.pop("format_version"), folder)
        self.about = About(**about)
        self.samples = pd.read_parquet(self.folder / SAMPLES)

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def subjects(self) -> list[str]:
        return list(self.samples["subject"].unique())

    @cached_property
    def subject_of(self) -> np.ndarray:
        """Each sample's index into `subjects`."""
        return pd.factorize(self.samples["subject"])[0].astype(np.int32)

    def __len__(self) -> int:
        return pq.read_metadata(self.folder / SCORES).num_rows

    def blocks(self) -> Iterator[Pairs]:
        sides = {side: _side(self.samples, side) for side in ("probe", "reference")}
        with pq.ParquetFile(self.folder / SCORES) as file:
            for group in range(file.num_row_groups):
                for batch in file.read_row_group(group, use_threads=False).to_batches():
                    probe, reference = (
                        rows[pc.index_in(batch[side].dictionary, ids).to_numpy()].take(
                            batch[side].indices.to_numpy()
                        )
                        for side, (rows, ids) in sides.items()
                    )
                    yield Pairs(probe, reference, batch["score"].to_numpy())

    def is_genuine(self, pairs: Pairs) -> np.ndarray:
        return self.subject_of.take(pairs.probe) == self.subject_of.take(pairs.reference)


def open_stores(files: Iterable[str]) -> list[Store]:
    """The stores that these files belong to, in order."""
    return [Store(folder) for folder in dict.fromkeys(Path(file).parent for file in files)]
