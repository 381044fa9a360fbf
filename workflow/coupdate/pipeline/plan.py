"""The plan: what a run found out about its data and its code before any job started."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coupdate.pipeline.receipts import flattened
from coupdate.scores.extent import Extent


@dataclass
class Plan:
    """Plain data, which every job reads from one small file."""

    key: str
    """Of the config, the installation and the options that the plan was made for."""
    config: dict[str, Any]
    cache: str
    started: int = 0
    """Makes each run's file differ from the last, or Snakemake would not see it as new."""
    umask: int = 0
    code: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    """For each script and plug-in, the `digests` of its modules and the `states` of their files."""
    versions: dict[str, str | None] = field(default_factory=dict)
    views: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each has its `extent`, the path of its `listing`, digests of its `data` and `matching`, the
    `states` of files that its jobs read unchecked, and the cached files that it `uses`. There are
    none until synthetic images exist."""
    cache_jobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By path in the cache: the `view`, the `cost`, and whether a shard is only `partly` in use."""
    watched: dict[str, list[str]] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)
    """The plan holds while each list of data has this signature, and each file this state."""

    @property
    def extents(self) -> dict[str, Extent]:
        return {name: Extent(*view["extent"]) for name, view in self.views.items()}

    def code_run_by(self, script: str, params: dict[str, Any]) -> list[str]:
        """The script, and whatever its params name as `module:Class`."""
        text = json.dumps(params, default=str)
        return [script, *(name for name in self.code if ":" in name and json.dumps(name) in text)]

    def sources(self, script: str, params: dict[str, Any]) -> dict[str, str]:
        """All that a job's result follows from, but for its input files."""
        sources = flattened(params)
        for name in self.code_run_by(script, params):
            sources |= self.code[name]["digests"]
        return sources

    def cached_name(self, path: str | Path) -> str | None:
        name = str(path).removeprefix(f"{self.cache}/")
        return name if name in self.cache_jobs else None

    def cached(self, path: str | Path) -> dict[str, Any]:
        return self.cache_jobs.get(self.cached_name(path) or "", {})
