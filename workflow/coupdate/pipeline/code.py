"""Digests of the code a job runs: its syntax trees and its libraries' versions.

Comments, docstrings and layout are left out, so editing them redoes nothing.
"""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from coupdate.files import digest

DISTRIBUTIONS = {"cv2": "opencv-python-headless", "PIL": "pillow", "nbis": "nbis-py"}
WITHOUT_EFFECT = {"annotated_types", "pydantic", "snakemake", "yaml", *sys.stdlib_module_names}
INSTALLED = tuple({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})


def version_of(library: str) -> str | None:
    try:
        return metadata.version(DISTRIBUTIONS.get(library, library))
    except metadata.PackageNotFoundError:
        if find_spec(library) is None:
            return None
        return " ".join(map(metadata.version, metadata.packages_distributions().get(library, [])))


@dataclass
class Code:
    """Remembers what it has read, so that a plan can tell when any of it changes."""

    trees: dict[Path, tuple[str, set[str]]] = field(default_factory=dict)
    versions: dict[str, str | None] = field(default_factory=dict)

    def digest(self, script: Path, classes: Iterable[str] = ()) -> str:
        """Of a script, of any `module:Class` it loads by name, and of all that they import."""
        modules = {name.partition(":")[0] for name in classes}
        own = {"coupdate"} | {module.partition(".")[0] for module in modules}
        found: dict[str, str | None] = {}
        found["script"], imports = self._read(script, "")
        waiting = [*imports, *modules]
        while waiting:
            module = waiting.pop()
            top = module.partition(".")[0]
            if module in found or top in WITHOUT_EFFECT - own:
                continue
            path = _source(module, top in own)
            if path and module != "coupdate":  # its __init__ only offers the public names
                package = module if path.name == "__init__.py" else module.rpartition(".")[0]
                found[module], imports = self._read(path, package)
                waiting += [*imports, module.rpartition(".")[0] or top]
            elif top not in own:
                if top not in self.versions:
                    self.versions[top] = version_of(top)
                found[top] = found.get(top) or self.versions[top]
        return digest(found)

    def _read(self, path: Path, package: str) -> tuple[str, set[str]]:
        if path not in self.trees:
            tree = _WithoutProse().visit(ast.parse(path.read_bytes()))
            self.trees[path] = digest(ast.dump(tree)), set(imported_names(tree, package))
        return self.trees[path]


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
