"""Classes named as `module:Class`, built from options in a config."""

import inspect
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from coupdate.errors import InputError, suggest


def load_class(name: str) -> type:
    """Import from the installed packages or from the working directory."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(
            f"Cannot load '{name}': {error}. Install the module, or put it in {Path.cwd()}."
        ) from error


def check_options(cls: type, options: dict[str, Any], other_keys: Iterable[str] = ()) -> None:
    """Raise unless `cls` takes these options and needs no others."""
    signature = inspect.signature(cls)
    if all(p.kind is not p.VAR_KEYWORD for p in signature.parameters.values()):
        for key in options.keys() - signature.parameters.keys():
            raise InputError(
                f"unknown key '{key}'. {suggest(key, [*signature.parameters, *other_keys])}"
            )
    try:
        signature.bind(**options)
    except TypeError as error:
        raise InputError(f"{cls.__name__}: {error}.") from error
