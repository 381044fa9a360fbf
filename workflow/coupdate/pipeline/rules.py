"""A rule's view of the plan: its paths, and functions from wildcards to one job's values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from snakemake.io import ancient

from coupdate.pipeline.run import Run

Lookup = Callable[..., Any]


@dataclass(frozen=True)
class Jobs:
    run: Run
    rule: str
    name: str = "{job}"
    """The rule's wildcard, or 'all' for a rule with one job."""

    def _name(self, wildcards: Any) -> str:
        return self.name.format_map(dict(wildcards))

    def _job(self, wildcards: Any) -> dict[str, Any]:
        return self.run.job(self.rule, self._name(wildcards))

    def input(self, role: str) -> Lookup:
        return lambda wildcards: self._job(wildcards)["inputs"][role]

    def param(self, name: str) -> Lookup:
        return lambda wildcards: self._job(wildcards)["params"][name]

    def resource(self, name: str) -> Lookup:
        """Doubled at each retry."""
        return lambda wildcards, attempt: self._job(wildcards)[name] * 2 ** (attempt - 1)

    def longest_first(self, wildcards: Any) -> int:
        """A priority, so that no core idles while another starts on a long job."""
        return self._job(wildcards)["priority"]

    @property
    def output(self) -> str:
        return self.run.layout.output(self.rule)

    @property
    def log(self) -> str:
        return f"{self.run.layout.folder}/logs/{self.rule}/{self.name}.log"

    @property
    def benchmark(self) -> str:
        return f"{self.run.layout.folder}/benchmarks/{self.rule}/{self.name}.tsv"

    def version(self, wildcards: Any) -> tuple[str, str]:
        """For an output with a fixed name: where its job is to record which key it was made for."""
        path = self.run.layout.version(self.rule, self._name(wildcards))
        return str(path), self._job(wildcards)["key"]

    def changes(self, wildcards: Any) -> str:
        """An input that is newer than the output exactly when the recorded key is not today's.

        Snakemake's own triggers miss edits to imported code, and live in .snakemake/, which may go.
        """
        current = self.run.is_job or self.run.is_current(self.rule, self._name(wildcards))
        marker = str(self.run.layout.start_marker)
        return ancient(marker) if current else marker
