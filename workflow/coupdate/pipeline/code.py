"""Digests of the code a job runs: its syntax trees and its libraries' versions.

Comments, docstrings and layout are left out, so editing them redoes nothing.
"""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from coupdate.files import digest
from coupdate.pipeline.watching import state_of

DISTRIBUTIONS = {
    # Any of these may have written over the others.
    "cv2": [f"opencv{a}-python{b}" for a in ("", "-contrib") for b in ("-headless", "")],
    "PIL": ["pillow"],
    "nbis": ["nbis-py"],
}
WITHOUT_EFFECT = {"annotated_types", "pydantic", "snakemake", "yaml", *sys.stdlib_module_names}
BOOKKEEPING = ("coupdate.errors", "coupdate.pipeline.job", "coupdate.plugins")
INSTALLED = tuple({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})


@cache
def version_of(library: str) -> str | None:
    """The installed version behind an import name, or several with spaces between, or None."""
    versions = []
    for name in DISTRIBUTIONS.get(library, [library]):
        with suppress(metadata.PackageNotFoundError):
            versions.append(metadata.version(name))
    if not versions and find_spec(library):
        versions += map(metadata.version, metadata.packages_distributions().get(library, []))
    return " ".join(versions) or None


class Module:
    def __init__(self, path: Path, package: str) -> None:
        self.state = state_of(path)  # before reading, so that a change meanwhile shows
        self.path, self.text = path, path.read_bytes()
        tree = self.parse()
        self.digest, self.imports = digest(ast.dump(tree)), set(imported_names(tree, package))

    def parse(self) -> ast.Module:
        return _WithoutProse().visit(ast.parse(self.text))


@dataclass
class Closure:
    """Some code, and all that it imports."""

    modules: dict[str, Module] = field(default_factory=dict)
    libraries: dict[str, str | None] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)

    @property
    def digests(self) -> dict[str, str]:
        code = {f"the code of {name}": module.digest for name, module in self.modules.items()}
        return code | {f"the version of {name}": str(v) for name, v in self.libraries.items()}


@dataclass
class Code:
    """Reads each file once, and remembers which it has read."""

    read: dict[Path, Module] = field(default_factory=dict)
    versions: dict[str, str | None] = field(default_factory=dict)

    def closure(self, scripts: Iterable[Path] = (), classes: Iterable[str] = ()) -> Closure:
        """Of scripts, and of anything that they load by name as `module:Class`."""
        found = Closure({script.name: self._module(script, "") for script in scripts})
        waiting = [name.partition(":")[0] for name in classes]
        own = {"coupdate"} | {module.partition(".")[0] for module in waiting}
        waiting += [name for script in found.modules.values() for name in script.imports]
        seen, without_effect = {"coupdate"}, WITHOUT_EFFECT - own  # that only offers public names
        while waiting:
            top = (name := waiting.pop()).partition(".")[0]
            if name in seen or top in without_effect or name.startswith(BOOKKEEPING):
                continue
            seen.add(name)
            if path := _source(name, top in own):
                package = name if path.name == "__init__.py" else name.rpartition(".")[0]
                found.modules[name] = self._module(path, package)
                if name == "coupdate.update.dispatch":  # it loads every built-in part by name
                    files = path.parents[1].glob("parts/*/[!_]*.py")
                    waiting += [f"coupdate.parts.{file.parent.name}.{file.stem}" for file in files]
                if top != "coupdate" and not str(path).startswith(INSTALLED):
                    # Python would miss an edit that keeps the size, made within the second.
                    with suppress(OSError):
                        Path(cache_from_source(str(path))).unlink()
                waiting += [*found.modules[name].imports, name.rpartition(".")[0] or top]
            elif top not in own and top not in found.libraries:
                found.libraries[top] = self.versions[top] = version_of(top)
                if origin := getattr(find_spec(top), "origin", None):
                    found.states[origin] = state_of(origin)
        found.states |= {str(module.path): module.state for module in found.modules.values()}
        return found

    def _module(self, path: Path, package: str) -> Module:
        if path not in self.read:
            self.read[path] = Module(path, package)
        return self.read[path]


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)


def imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    """Modules, and names imported from them, since those may be modules too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = (
                package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            )
            module = ".".join(filter(None, [*parents, node.module]))
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def _source(module: str, even_if_installed: bool) -> Path | None:
    """A module's file, found without importing it. An installed library's version stands for it."""
    top, *below = module.split(".")
    if (spec := find_spec(top)) is None:
        return None
    candidates = [Path(spec.origin)] if spec.origin and not below else []
    for root in spec.submodule_search_locations or []:
        candidates += [Path(root, *below, "__init__.py"), Path(root, *below).with_suffix(".py")]
    for path in candidates:
        if path.suffix == ".py" and path.is_file():
            return path if even_if_installed or not str(path).startswith(INSTALLED) else None
    return None
