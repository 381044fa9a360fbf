"""Shards: the stored features of a fixed set of samples."""

import ast
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.files import digest, digest_bytes
from coupdate.matchers.base import Failure, Features, Matcher
from coupdate.samples.contents import LEAST_VALUES_OF_A_DUPLICATE
from coupdate.scores.arrays import load_arrays, save_arrays

BATCH_BYTES = 100_000_000

Reader = Callable[[Any, str], np.ndarray]


class Item(NamedTuple):
    """A sample as a matcher meets it."""

    place: str | int
    """A file's path or a table's row."""
    digest: str
    eyes: Sequence[float] | None = None

    @property
    def key(self) -> str:
        return digest(self.digest, self.eyes) if self.eyes else self.digest


class Entry(NamedTuple):
    key: str
    content: str | None
    """A digest of the decoded sample, equal for one image in two file formats."""
    failure: str | None


@dataclass(frozen=True)
class Shard:
    entries: list[Entry]
    features: list[Features]

    def only(self, positions: Iterable[int]) -> "Shard":
        kept = [(self.entries[index], self.features[index]) for index in positions]
        return Shard([entry for entry, _ in kept], [features for _, features in kept])

    def save(self, path: str | Path) -> None:
        arrays = [item for item in self.features if isinstance(item, np.ndarray)]
        layouts = [(np.lib.format.dtype_to_descr(array.dtype), array.shape) for array in arrays]
        save_arrays(
            path,
            entries=np.bytes_(json.dumps(self.entries)),
            layouts=np.bytes_(json.dumps([(repr(kind), shape) for kind, shape in layouts])),
            data=np.frombuffer(b"".join(array.tobytes() for array in arrays), np.uint8),
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with load_arrays(path) as stored:
            data, layouts = stored["data"], json.loads(stored["layouts"].item())
        kinds = {kind for kind, _ in layouts}
        dtypes = {kind: np.lib.format.descr_to_dtype(ast.literal_eval(kind)) for kind in kinds}
        arrays, offset = [], 0
        for kind, shape in layouts:
            arrays.append(np.ndarray(shape, dtypes[kind], data, offset))
            offset += arrays[-1].nbytes
        entries, remaining = read_entries(path), iter(arrays)
        return cls(entries, [Failure(e.failure) if e.failure else next(remaining) for e in entries])


def read_entries(path: str | Path) -> list[Entry]:
    """What a shard's file says of each of its samples, without loading their features."""
    with load_arrays(path) as stored:
        return [Entry(*entry) for entry in json.loads(stored["entries"].item())]


def content_digest(sample: np.ndarray) -> str | None:
    """A hash of a decoded sample; None for one so short that it could equal another by chance."""
    if sample.size < LEAST_VALUES_OF_A_DUPLICATE:
        return None
    return digest_bytes(str(sample.shape).encode() + sample.tobytes())


def extract_shard(matcher: Matcher, read: Reader, items: Sequence[Item]) -> Shard:
    """The features of these samples, in order, with a `Failure` for each one that gives none."""
    entries, features = [], []
    for batch in _batches(read, items):
        readable = [(item, sample) for item, sample in batch if isinstance(sample, np.ndarray)]
        extracted = iter(_extract(matcher, readable))
        for item, sample in batch:
            result = sample if isinstance(sample, Failure) else next(extracted)
            features.append(result)
            if isinstance(result, Failure):
                entries.append(Entry(item.key, None, result.reason or "no features"))
            else:
                entries.append(Entry(item.key, content_digest(np.asarray(sample)), None))
    return Shard(entries, features)


def fit_matcher(matcher: Any, read: Reader, items: Sequence[Item]) -> dict[str, np.ndarray]:
    """The model that a learning matcher makes of these samples, read as it asks for them."""
    readable = [item for item in items if isinstance(_read(read, item), np.ndarray)]
    matcher.fit((read(item.place, item.digest) for item in readable), **_eyes(matcher, readable))
    return matcher.model


def _read(read: Reader, item: Item) -> np.ndarray | Failure:
    try:
        return read(item.place, item.digest)
    except FailureToAcquire as failure:
        return Failure(str(failure))


def _batches(read: Reader, items: Sequence[Item]) -> Iterator[list[tuple[Item, Features]]]:
    batch, size = [], 0
    for item in items:
        batch.append((item, sample := _read(read, item)))
        size += getattr(sample, "nbytes", 0)
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _eyes(matcher: Matcher, items: Sequence[Item]) -> dict[str, Any]:
    return {"eyes": [item.eyes for item in items]} if getattr(matcher, "takes_eyes", False) else {}


def _extract(matcher: Matcher, readable: list[tuple[Item, np.ndarray]]) -> list[Features]:
    if not readable:
        return []
    items, samples = zip(*readable, strict=True)
    results = [_checked(each) for each in matcher.extract(list(samples), **_eyes(matcher, items))]
    if len(results) != len(samples):
        raise InputError(f"extract() gave {len(results)} results for {len(samples)} images.")
    return results


def _checked(result: object) -> Features:
    if result is None or isinstance(result, Failure):
        return result or Failure("no features")
    if (array := np.asarray(result)).dtype.hasobject:
        raise InputError(
            f"extract() gave a {type(result).__name__}. Features are stored, so give one NumPy "
            "array for each image; np.frombuffer turns bytes into one."
        )
    return array
