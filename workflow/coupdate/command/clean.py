"""`coupdate clean`: drop from the cache all that the given studies do not use."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from coupdate.command.opening import has_data
from coupdate.files import PARTIAL_PREFIX, read_json
from coupdate.pipeline.cache import KEYS, shard_name
from coupdate.pipeline.layout import CACHED_RULES
from coupdate.pipeline.run import Run
from coupdate.scores.arrays import load_arrays, save_arrays
from coupdate.scores.shards import Item, Shard, read_entries

OUR_FILES = re.compile(rf"\w+/\w+-{KEYS}(/{KEYS})*\.npz")


def clean(runs: list[Run]) -> Iterator[str]:
    """Delete the cached features and scores that no given study uses, and yield lines to print."""
    for run in runs:
        run.require_lock()
        run.update_plan(partial(has_data, run))
    for cache in dict.fromkeys(run.layout.cache.resolve() for run in runs):
        users = [run for run in runs if run.layout.cache.resolve() == cache]
        before = _our_files(cache)
        size = sum(path.stat().st_size for path in before)
        kept = _without_leavers(cache, users)
        for path in before - kept:
            path.unlink()
            with suppress(OSError):
                os.removedirs(path.parent)
        for rule in CACHED_RULES:
            for draft in list((cache / rule).glob(f"**/{PARTIAL_PREFIX}*/")):
                shutil.rmtree(draft, ignore_errors=True)
        freed = size - sum(path.stat().st_size for path in kept)
        yield f"{cache}: dropped {len(before - kept):,} file(s), which frees {freed / 1e6:,.1f} MB."
    for run in runs:
        stores = [run.receipts.read(f"scores/{view}/scores.parquet") for view in run.plan.views]
        planned = [f'"{view["data"]}"' for view in run.plan.views.values()]
        if any(s.sources.get("data", d) != d for s, d in zip(stores, planned, strict=True)):
            yield f"{run.layout.folder} is still of the earlier data. Run the study to replace it."


def _our_files(cache: Path) -> set[Path]:
    found = (path for rule in CACHED_RULES for path in (cache / rule).rglob("*.npz"))
    return {path for path in found if OUR_FILES.fullmatch(str(path.relative_to(cache)))}


def _without_leavers(cache: Path, runs: list[Run]) -> set[Path]:
    """The files to keep. A shard with members that no study has is cut down, as are its tiles."""
    used = {cache / name for run in runs for name in run.plan.cache_jobs}
    used = {path for path in used if runs[0].cache.is_whole(path)}
    wanted = defaultdict(set)
    for run in runs:
        for view in run.plan.views.values():
            for item in read_json(run.layout.folder / view["listing"]).get("items", []):
                wanted[view["matching"].partition("/")[0]].add(Item(*item).key)

    cuts = {}
    for path in [path for path in used if path.parents[1].name == "extract_features"]:
        stays = np.array([entry.key in wanted[path.parent.name] for entry in read_entries(path)])
        cuts[path.parent.name, path.stem] = path.stem, stays
        if not stays.all():
            shard = Shard.load(path).only(np.flatnonzero(stays))
            target = path.with_stem(shard_name([entry.key for entry in shard.entries]))
            with _in_place_of(path, target, used):
                shard.save(target)
            cuts[path.parent.name, path.stem] = target.stem, stays
    for path in [path for path in used if path.parents[2].name == "score_tile"]:
        old = path.stem.split("-")
        shards = [cuts.get((path.parents[1].name, name)) for name in old]
        if None in shards:
            used.remove(path)
        elif (new := [shard[0] for shard in shards if shard]) != old:
            rows, *columns = (shard[1] for shard in shards if shard)
            with load_arrays(path) as stored:
                tiles = [stored[n][:, rows][:, :, c] for n, c in zip(old[1:], columns, strict=True)]
            with _in_place_of(path, target := path.with_stem("-".join(new)), used):
                save_arrays(target, **dict(zip(new[1:], tiles, strict=True)))
    return used


@contextmanager
def _in_place_of(old: Path, new: Path, used: set[Path]) -> Iterator[None]:
    """The new file is no more readable than the old, and looks no newer to Snakemake."""
    umask = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(umask)
    shutil.copystat(old, new)
    used.remove(old)
    used.add(new)
