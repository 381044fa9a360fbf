"""A study's jobs as plain data, each with a key that covers all that its result depends on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from coupdate.files import digest
from coupdate.pipeline.code import Code
from coupdate.pipeline.layout import Layout

KEY_LENGTH = 12
INTERPRETER_MB = 600


class Product(NamedTuple):
    """A job's output, as later jobs refer to it."""

    path: str
    key: str


class Cost(NamedTuple):
    """Rough needs, beyond those of an idle interpreter."""

    bytes: float = 0
    seconds: float = 0

    @property
    def resources(self) -> dict[str, int]:
        return {
            "mem_mb": INTERPRETER_MB + ceil(self.bytes / 1e6),
            "runtime": 5 + ceil(3 * self.seconds / 60),
            "priority": ceil(10 * self.seconds),
        }


@dataclass
class Plan:
    layout: Layout
    scripts: Path
    code: Code = field(default_factory=Code)
    jobs: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    targets: dict[str, list[str]] = field(default_factory=dict)
    reused: list[str] = field(default_factory=list)
    """Cached files that no job of this plan can make again."""

    def code_digest(self, script: str, classes: Iterable[str] = ()) -> str:
        return self.code.digest(self.scripts / f"{script}.py", classes)

    def add(
        self,
        rule: str,
        name: str,
        key: str,
        inputs: dict[str, Any],
        params: dict[str, Any],
        cost: Cost,
    ) -> Product:
        job = {"key": key, "inputs": inputs, "params": params, **cost.resources}
        self.jobs.setdefault(rule, {})[name] = job
        return Product(self.layout.output(rule, name), key)

    def derive(
        self,
        rule: str,
        name: str,
        inputs: dict[str, list[Product]],
        params: dict[str, Any],
        cost: Cost,
        script: str | None = None,
        classes: Iterable[str] = (),
    ) -> Product:
        """Add a job whose key follows from its code, inputs and params. `name` may hold {key}."""
        key = digest(self.code_digest(script or rule, classes), inputs, params)[:KEY_LENGTH]
        paths = {role: [product.path for product in products] for role, products in inputs.items()}
        return self.add(rule, name.format(key=key), key, paths, params, cost)
