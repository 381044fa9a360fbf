"""Classes named as `module:Class`, built from options in a config."""

import inspect
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Any

from coupdate.errors import InputError, suggest


def load_class(name: str) -> type:
    """Import from the installed packages or from the working directory."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        loaded = import_module(module)
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # a module may do anything while it is imported
        raise InputError(f"Cannot load '{name}': {_why_not(module, error)}") from error
    try:
        return getattr(loaded, attribute)
    except AttributeError:
        classes = [key for key, value in vars(loaded).items() if isinstance(value, type)]
        hint = f" {suggest(attribute, classes)}" if classes else ""
        raise InputError(f"Cannot load '{name}': {module} has no '{attribute}'.{hint}") from None


def _why_not(module: str, error: BaseException) -> str:
    """Tells a module that is absent from one that fails, perhaps for want of another."""
    if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
        return f"{error}. Install the module, or put it in {Path.cwd()}."
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.name == "<module>"]
    place = f" at line {frames[0].lineno} of {frames[0].filename}" if frames else ""
    return f"importing it failed{place}, with {type(error).__name__}: {error}"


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
