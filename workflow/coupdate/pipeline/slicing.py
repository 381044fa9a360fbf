"""Splitting a matcher's code into what only scoring runs, and the rest.

A definition counts as scoring's alone when `compare` leads to it by name and nothing else does.
Names that merely coincide, and code that nothing names, stay with the rest, which errs towards
extracting again. The wording of errors and warnings is left out of both.
"""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from coupdate.files import digest
from coupdate.pipeline.code import Closure, Module

ANYWHERE = "*"
"""The scope of an attribute or an imported name, which could mean a definition in any module."""
MESSAGE_TAKERS = ("Error", "Failure", "warn", "warning")

Name = tuple[str, str]
"""A module or ANYWHERE, and an identifier."""


@dataclass(eq=False)
class Definition:
    text: str
    names: set[Name]
    uses: set[Name]


class Slices(NamedTuple):
    """Digests, and the names that only scoring uses, such as some of a dataclass's fields."""

    whole: str
    extraction: str
    scoring_names: set[str]


def slices(code: Closure, matcher_class: str) -> Slices:
    """Digests of all of a matcher's code, and of the part that can affect its features."""
    everything = [each for item in sorted(code.modules.items()) for each in _definitions(*item)]
    rest = set(everything) - _reached(everything, {(ANYWHERE, "compare")})
    rest |= _reached(everything, {(ANYWHERE, matcher_class)}.union(*(d.uses for d in rest)))
    return Slices(
        digest([each.text for each in everything], code.libraries),
        digest([each.text for each in everything if each in rest], code.libraries),
        {name for d in everything for _, name in d.names} - {n for d in rest for _, n in d.names},
    )


def _reached(definitions: list[Definition], used: set[Name]) -> set[Definition]:
    found: set[Definition] = set()
    while new := {each for each in definitions if each.names & used} - found:
        found |= new
        used = set().union(*(each.uses for each in new))
    return found


@cache
def _definitions(name: str, module: Module) -> list[Definition]:
    tree = module.parse()
    for node in ast.walk(tree):
        call = node.exc if isinstance(node, ast.Raise) else node
        if isinstance(call, ast.Call) and (call is not node or _takes_a_message(call)):
            call.args = []
    return list(_split(tree.body, name, name))


def _takes_a_message(call: ast.Call) -> bool:
    return getattr(call.func, "id", getattr(call.func, "attr", "")).endswith(MESSAGE_TAKERS)


def _split(body: list[ast.stmt], module: str, place: str) -> Iterator[Definition]:
    """One for each statement, each name that a statement imports, and each member of a class."""
    for node in body:
        parts = [node]
        if isinstance(node, ast.ClassDef):
            yield from _split(node.body, module, f"{place}:{node.name}")
            node.body = []
        elif isinstance(node, ast.Import | ast.ImportFrom):
            parts = [copy(node) for _ in node.names]
            for part, alias in zip(parts, node.names, strict=True):
                part.names = [alias]  # type: ignore[attr-defined]
        for part in parts:
            # A bare name in a function never means a member of a class; in a class's body it may.
            in_class, is_function = place != module, isinstance(part, ast.FunctionDef)
            scopes = [ANYWHERE] if in_class else [ANYWHERE, module]
            names = {(scope, name) for name in _defined(part) for scope in scopes}
            uses = set(_used(part, ANYWHERE if in_class and not is_function else module))
            yield Definition(f"{place} {ast.dump(part)}", names, uses)


def _defined(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield (node.names[0].asname or node.names[0].name).partition(".")[0]
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        for name in ast.walk(node):
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                yield name.id


def _used(node: ast.stmt, scope: str) -> Iterator[Name]:
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load):
            yield scope, each.id
        elif isinstance(each, ast.Attribute):
            yield ANYWHERE, each.attr
        elif isinstance(each, ast.alias):
            yield ANYWHERE, each.name
        elif isinstance(each, ast.Call) and getattr(each.func, "id", "") == "getattr":
            yield ANYWHERE, str(getattr(each.args[1], "value", ""))
