"""Calling parts from compiled code: a built-in one directly, and a plug-in through Python."""

from collections.abc import Callable
from copy import copy
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from coupdate.compiled import inlined, internal
from coupdate.errors import InputError
from coupdate.parts import built_in, part_class
from coupdate.update.records import PartsRecord

_plugins: list[tuple[str, Any]] = []
_handles: dict[tuple, int] = {}


def handle(kind: str, name: str, settings: dict[str, float]) -> int:
    """A number for a part, good in this process only. A plug-in's is negative."""
    if name in built_in(kind):
        return built_in(kind).index(name)
    if (key := (kind, name, *settings.items())) not in _handles:
        plugin = part_class(kind, name)()
        vars(plugin).update({setting: settings[setting] for setting in plugin.settings})
        _plugins.append((name, plugin))
        _handles[key] = -len(_plugins)
    return _handles[key]


def _call_plugin(chosen: int, method: str, attempt: Any, arguments: tuple) -> float:
    name, plugin = _plugins[-1 - chosen]
    plugin = copy(plugin)  # another thread may be on another attempt
    plugin.attempt = SimpleNamespace(**dict(zip(attempt.dtype.names, attempt.item(), strict=True)))
    result = getattr(plugin, method)(*arguments)
    if method == "evict" and not arguments[2] <= result < len(arguments[1]):
        last = len(arguments[1]) - 1
        raise InputError(f"{name}.evict() gave {result}, not {arguments[2]} to {last}.")
    return float(result or 0)


def _dispatcher(kind: str, method: str) -> Callable[..., float]:
    """A function of the part's handle, the PARTS record, and the method's arguments."""

    @internal(_nrt=True)
    def plugin(chosen: int, parts: PartsRecord, arguments: tuple) -> float:
        attempt = parts.attempt
        with numba.objmode(result="float64"):
            result = _call_plugin(chosen, method, attempt, arguments)
        return result  # noqa: RET504 (numba cannot return from inside the block)

    def branch(own_handle: int, own: Callable, otherwise: Callable) -> Callable:
        @internal(inline="always")
        def call(chosen: int, parts: PartsRecord, arguments: tuple) -> float:
            if chosen == own_handle:
                return np.float64(own(parts, *arguments))
            return otherwise(chosen, parts, arguments)

        return call

    chain = plugin
    for index, name in enumerate(built_in(kind)):
        chain = branch(index, inlined(getattr(part_class(kind, name), method)), chain)
    return inlined(lambda chosen, parts, arguments: chain(chosen, parts, arguments))


score = _dispatcher("gallery", "score")
learn = _dispatcher("gallery", "learn")
offset = _dispatcher("normalisation", "offset")
admit = _dispatcher("admission", "admit")
evict = _dispatcher("retention", "evict")
