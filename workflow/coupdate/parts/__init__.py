"""The four kinds of part that make up a policy. Each file in a kind's folder is a built-in part.

A built-in part and a plug-in are written alike. Built-in methods are also compiled, so they keep
to what numba supports, and allocate nothing.
"""

from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from coupdate.errors import InputError
from coupdate.parts.base import Admission, Gallery, Normalisation, Part, Retention
from coupdate.plugins import load_class

KINDS: dict[str, type[Part]] = {
    "gallery": Gallery,
    "normalisation": Normalisation,
    "admission": Admission,
    "retention": Retention,
}
REQUIRED = {
    "gallery": "score",
    "normalisation": "offset",
    "admission": "admit",
    "retention": "evict",
}


@cache
def built_in(kind: str) -> list[str]:
    """The sorted names of the parts that come with coupdate, for one of KINDS."""
    return sorted(module.name for module in iter_modules([str(Path(__file__).with_name(kind))]))


@cache
def part_class(kind: str, name: str) -> Any:
    """A built-in part, or the user's own as `module:Class`, with its kind's defaults."""
    if name in built_in(kind):
        module = import_module(f"{__name__}.{kind}.{name}")
        classes = (each for each in vars(module).values() if isinstance(each, type))
        return next(each for each in classes if each.__module__ == module.__name__)
    own = load_class(name)
    if not hasattr(own, REQUIRED[kind]):
        raise InputError(f"'{name}' needs a method {REQUIRED[kind]}().")
    return own if issubclass(own, KINDS[kind]) else type(own.__name__, (own, KINDS[kind]), {})


def applicable(admissions: list[str], views: int) -> list[str]:
    """Those of the admission rules that can run on a system with this many views."""
    return [name for name in admissions if views >= part_class("admission", name).least_views]
