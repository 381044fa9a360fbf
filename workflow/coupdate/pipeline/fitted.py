"""The matcher and the reader that a job's params describe."""

from typing import Any

from coupdate.matchers.registry import matcher_class
from coupdate.plugins import load_class
from coupdate.scores.arrays import load_arrays
from coupdate.scores.shards import Item, Reader


def matcher_for(snakemake: Any) -> Any:
    spec = snakemake.params.matcher
    matcher = matcher_class(spec["name"])(**spec["options"])
    for path in snakemake.input.get("model") or []:
        with load_arrays(path) as stored:
            matcher.model = {name: stored[name] for name in stored if name != "format_version"}
    return matcher


def samples_for(snakemake: Any) -> tuple[Reader, list[Item]]:
    spec = snakemake.params.reader
    return load_class(spec["name"])(**spec["options"]), [Item(*i) for i in snakemake.params.samples]
