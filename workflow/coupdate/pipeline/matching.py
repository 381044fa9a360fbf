"""Planning features and scores so that no sample is extracted, and no pair scored, twice.

Shards in the cache are never rewritten. Samples that none of them holds go into new shards, and new
tiles cover only the pairs of shards that no cached tile does.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, isqrt
from pathlib import Path

from coupdate.files import digest
from coupdate.pipeline.plan import KEY_LENGTH, Cost, Plan, Product
from coupdate.pipeline.survey import Matching, Survey
from coupdate.scores.shards import Item, read_entries

TILE_SECONDS, LEAST_TILE_SECONDS = 60, 10
SHARDS_FOR_CORES = 6
"""Their 21 tiles keep a workstation busy."""
MAX_SHARD = 4000
SHARDS_A_TILE = 8
"""A tile's file name lists its shards."""
LEAST_SHARE_IN_USE = 0.25
"""Below this, scoring new samples against a shard's other members costs more than it saves."""
WORTH_TWO_CORES = 200
SAMPLE_BYTES = 100_000


def plan_matching(plan: Plan, view: str, survey: Survey) -> Product:
    matching = survey.matching
    assert matching is not None
    scripts = ["extract_features", "score_tile"] + ["fit_matcher"] * matching.traits["learns"]
    code = [plan.code_digest(script, matching.classes) for script in scripts]
    # A table's rows are known by their values, wherever the table is.
    reading = {key: value for key, value in matching.reader["options"].items() if key != "view"}
    training = sorted(_distinct(matching.training).items()) * matching.traits["learns"]
    sources = digest(
        code, matching.matcher, matching.option_files, reading, [k for k, _ in training]
    )
    home = f"{matching.matcher['name'].rpartition(':')[2]}-{sources[:KEY_LENGTH]}"
    params = {"view": view, "matcher": matching.matcher, "reader": matching.reader}

    pace, memory = matching.traits["samples_per_second"], 1e6 * matching.traits["extraction_mb"]
    model = []
    if training:
        items = [item for _, item in training]
        cost = Cost(memory + len(items) * SAMPLE_BYTES / 2, len(items) / pace)
        model = [plan.add("fit_matcher", home, home, {}, params | {"samples": items}, cost).path]

    sizes, wanted = _cached_shards(plan, home, _distinct(matching.items))
    for shard in _split(list(wanted.values()), matching):
        name = digest([item.key for item in shard])[:KEY_LENGTH]
        sizes[name] = len(shard)
        cost = Cost(memory + len(shard) * SAMPLE_BYTES, len(shard) / pace)
        plan.add(
            "extract_features",
            f"{home}/{name}",
            name,
            {"model": model},
            params | {"samples": shard},
            cost,
        )
    shards = {name: plan.layout.output("extract_features", f"{home}/{name}") for name in sizes}
    plan.targets["features"] += shards.values()

    parts = _cached_parts(plan, home, sizes)
    for row, columns in _missing_tiles(sizes, set(parts), _tile_pairs(matching)):
        inputs = {"model": model, "rows": shards[row], "columns": [shards[c] for c in columns]}
        across = sum(sizes[column] for column in columns)
        directions = 1 if matching.traits["symmetric"] else 2
        pairs = directions * sizes[row] * (across - sizes[row] * (row in columns) / 2)
        cost = Cost(
            30 * pairs + 2 * (sizes[row] + across) * SAMPLE_BYTES,
            pairs / matching.traits["comparisons_per_second"],
        )
        name = "-".join([row, *columns])
        tile = plan.add("score_tile", f"{home}/{name}", name, inputs, params, cost).path
        parts |= {frozenset([row, column]): (tile, row, column) for column in columns}

    # The key leaves out the shards and tiles: any cover of the same samples gives the same scores.
    listing = {"samples": matching.samples, "keys": [item.key for item in matching.items]}
    key = digest(plan.code_digest("write_scores"), sources, listing, survey.skipped)[:KEY_LENGTH]
    return plan.add(
        "write_scores",
        view,
        key,
        {"shards": list(shards.values()), "tiles": sorted({tile for tile, _, _ in parts.values()})},
        {
            "listing": listing | {"skipped": survey.skipped},
            "parts": sorted(parts.values()),
            "traits": matching.traits,
        },
        Cost(6e8, survey.pairs / 5e6),
    )


def _distinct(items: list[Item]) -> dict[str, Item]:
    return {item.key: item for item in items}


def _cached(plan: Plan, rule: str, home: str) -> list[Path]:
    pattern = Path(plan.layout.output(rule, f"{home}/*"))
    return sorted(pattern.parent.glob(pattern.name))


def _cached_shards(
    plan: Plan, home: str, wanted: dict[str, Item]
) -> tuple[dict[str, int], dict[str, Item]]:
    """The size of each cached shard worth using, and the items that none of them holds."""
    held = {
        path: {entry.key for entry in read_entries(path)}
        for path in _cached(plan, "extract_features", home)
    }
    sizes = {}
    for path in sorted(held, key=lambda path: (-len(held[path] & wanted.keys()), len(held[path]))):
        if len(held[path] & wanted.keys()) >= LEAST_SHARE_IN_USE * len(held[path]):
            sizes[path.stem] = len(held[path])
            wanted = {key: item for key, item in wanted.items() if key not in held[path]}
            plan.reused.append(str(path))
    return sizes, wanted


def _tile_pairs(matching: Matching) -> int:
    return min(MAX_SHARD**2, ceil(TILE_SECONDS * matching.traits["comparisons_per_second"]))


def _split(items: list[Item], matching: Matching) -> list[list[Item]]:
    """Into equal shards: as few as the tile size allows, but more where other cores would help."""
    short = isqrt(ceil(LEAST_TILE_SECONDS * matching.traits["comparisons_per_second"]))
    count = max(
        ceil(len(items) / isqrt(_tile_pairs(matching))), min(len(items) // short, SHARDS_FOR_CORES)
    )
    if len(items) > WORTH_TWO_CORES:
        count += count % 2
    cuts = [len(items) * index // max(count, 1) for index in range(count + 1)]
    return [items[start:stop] for start, stop in pairwise(cuts)]


def _cached_parts(
    plan: Plan, home: str, shards: dict[str, int]
) -> dict[frozenset[str], tuple[str, str, str]]:
    parts = {}
    for path in _cached(plan, "score_tile", home):
        row, *columns = path.stem.split("-")
        for column in columns:
            if row in shards and column in shards:
                parts[frozenset([row, column])] = str(path), row, column
    plan.reused += {tile for tile, _, _ in parts.values()}
    return parts


def _missing_tiles(
    sizes: dict[str, int], covered: set[frozenset[str]], pairs: int
) -> Iterator[tuple[str, list[str]]]:
    """Each shard against itself and the earlier ones. A small shard takes several at a time."""
    names = list(sizes)
    for index, row in enumerate(names):
        columns: list[str] = []
        for column in names[: index + 1]:
            if frozenset([row, column]) in covered:
                continue
            across = sum(sizes[name] for name in [*columns, column])
            full = sizes[row] > WORTH_TWO_CORES / 2 or sizes[row] * across > pairs
            if columns and (full or len(columns) == SHARDS_A_TILE):
                yield row, columns
                columns = []
            columns.append(column)
        if columns:
            yield row, columns
