"""Planning features and scores so that no sample is extracted, and no pair scored, twice.

Shards in the cache are never rewritten. Samples that none of them holds go into new shards, and new
tiles cover only the pairs of shards that no cached tile does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil, isqrt
from pathlib import Path
from typing import Any

from coupdate.files import digest
from coupdate.pipeline.cache import KEY_LENGTH, Cache, shard_name
from coupdate.pipeline.code import Code
from coupdate.pipeline.slicing import slices
from coupdate.pipeline.survey import Matching
from coupdate.scores.shards import Item, read_entries
from coupdate.stages.costs import Cost

TILE_SECONDS, LEAST_TILE_SECONDS = 60, 10
SHARDS_FOR_CORES = 6
"""Their 21 tiles keep a workstation busy."""
MAX_SHARD = 4000
SHARDS_A_TILE = 8
"""A tile's file name lists its shards."""
LEAST_SHARE_IN_USE = 0.25
"""Below this, scoring new samples against a shard's other members costs more than it saves."""
WORTH_TWO_CORES = 200
BYTES_A_SAMPLE = 100_000
BYTES_A_PAIR = 30


@dataclass
class MatchingPlan:
    features: str
    scoring: str
    """The folders in the cache, each named by a key of all that its files follow from."""
    states: dict[str, str]
    """Of the code and the other files behind those keys."""
    shards: dict[str, list[Item] | None] = field(default_factory=dict)
    """Their members; None where some have left the view, so that it cannot be made again."""
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As `Plan.cache_jobs`."""


def matching_keys(matching: Matching, code: Code, scripts: Path) -> MatchingPlan:
    """A plan with no jobs yet, whose cache folders are named by the code and options in use."""
    learns, (name, options) = matching.traits["learns"], matching.matcher.values()
    fitting = [scripts / "fit_matcher.py"] if learns else []
    extraction = code.closure([scripts / "extract_features.py", *fitting], matching.classes)
    scoring = code.closure([scripts / "score_tile.py"], matching.classes[:1])
    matcher_class = matching.classes[0].partition(":")[2]
    sliced = slices(extraction, matcher_class)
    # Only of a built-in matcher is it known that an option does nothing but set its field.
    for_features = {
        k: v for k, v in options.items() if ":" in name or k not in sliced.scoring_names
    }
    training = [item.key for item in matching.training]
    features = digest(sliced.extraction, name, for_features, matching.other_sources, training)
    return MatchingPlan(
        f"{name.rpartition(':')[2]}-{features[:KEY_LENGTH]}",
        digest(slices(scoring, matcher_class).whole, options)[:KEY_LENGTH],
        extraction.states | scoring.states,
    )


def plan_cache(
    plan: MatchingPlan, matching: Matching, cache: Cache, whole_only: bool, with_tiles: bool
) -> None:
    """Fill in the shards and the jobs. With `whole_only`, every shard can be made again."""
    pace, memory = matching.traits["samples_per_second"], 1e6 * matching.traits["extraction_mb"]
    if matching.traits["learns"]:
        count = len(matching.training)
        cost = Cost(memory + count * BYTES_A_SAMPLE / 2, count / pace)
        plan.jobs[f"fit_matcher/{plan.features}.npz"] = {"cost": cost}

    items = {item.key: item for item in matching.items}
    members = _cached_shards(cache, plan.features, set(items), whole_only)
    held = {key for keys in members.values() for key in keys}
    for keys in _split([key for key in items if key not in held], matching):
        members[shard_name(keys)] = keys
    for name, keys in sorted(members.items(), key=lambda shard: (-len(shard[1]), shard[0])):
        whole = all(key in items for key in keys)
        plan.shards[name] = [items[key] for key in keys] if whole else None
        plan.jobs[f"extract_features/{plan.features}/{name}.npz"] = {
            "cost": Cost(memory + len(keys) * BYTES_A_SAMPLE, len(keys) / pace),
            "partly": not whole,
        }

    sizes = {name: len(members[name]) for name in plan.shards if with_tiles}
    home = f"score_tile/{plan.features}/{plan.scoring}"
    cached = [path.stem.split("-") for path in cache.files(home)]
    for row, *columns in _tiles(sizes, cached, _tile_pairs(matching)):
        across = sum(sizes[column] for column in columns)
        directions = 1 if matching.traits["symmetric"] else 2
        pairs = directions * sizes[row] * (across - sizes[row] * (row in columns) / 2)
        cost = Cost(
            BYTES_A_PAIR * pairs + 2 * (sizes[row] + across) * BYTES_A_SAMPLE,
            pairs / matching.traits["comparisons_per_second"],
        )
        plan.jobs[f"{home}/{'-'.join([row, *columns])}.npz"] = {"cost": cost}


def _cached_shards(
    cache: Cache, features: str, wanted: set[str], whole_only: bool
) -> dict[str, list[str]]:
    """The members of each cached shard that is worth using."""
    held = {
        path.stem: [entry.key for entry in read_entries(path)]
        for path in cache.files(f"extract_features/{features}")
    }
    least_share, chosen = 1 if whole_only else LEAST_SHARE_IN_USE, {}
    for name in sorted(held, key=lambda n: (-len(wanted.intersection(held[n])), len(held[n]))):
        if len(wanted.intersection(held[name])) >= least_share * len(held[name]):
            chosen[name], wanted = held[name], wanted.difference(held[name])
    return chosen


def _tile_pairs(matching: Matching) -> int:
    return min(MAX_SHARD**2, ceil(TILE_SECONDS * matching.traits["comparisons_per_second"]))


def _split(keys: list[str], matching: Matching) -> list[list[str]]:
    """Into equal shards: as few as the tile size allows, but more where other cores would help."""
    short = isqrt(ceil(LEAST_TILE_SECONDS * matching.traits["comparisons_per_second"]))
    count = max(
        ceil(len(keys) / isqrt(_tile_pairs(matching))), min(len(keys) // short, SHARDS_FOR_CORES)
    )
    if len(keys) > WORTH_TWO_CORES:
        count += count % 2
    cuts = [len(keys) * index // max(count, 1) for index in range(count + 1)]
    return [keys[start:stop] for start, stop in pairwise(cuts)]


def _tiles(sizes: dict[str, int], cached: list[list[str]], pairs: int) -> Iterator[list[str]]:
    """Each is a row and its columns. Between them they have every pair of shards."""
    covered: set[frozenset[str]] = set()
    for row, *columns in cached:
        parts = {frozenset([row, column]) for column in columns}
        if {row, *columns} <= sizes.keys() and parts - covered:
            covered |= parts
            yield [row, *columns]
    names = list(sizes)
    for index, row in enumerate(names):  # against itself and the larger ones
        columns = []
        for column in names[: index + 1]:
            if frozenset([row, column]) in covered:
                continue
            across = sum(sizes[name] for name in [*columns, column])
            full = sizes[row] > WORTH_TWO_CORES / 2 or sizes[row] * across > pairs
            if columns and (full or len(columns) == SHARDS_A_TILE):
                yield [row, *columns]
                columns = []
            columns.append(column)
        if columns:
            yield [row, *columns]
