"""Matchers by name. Each is imported only when asked for."""

from collections.abc import Iterable
from dataclasses import is_dataclass
from typing import Any, get_type_hints

from coupdate.errors import InputError, suggest
from coupdate.matchers.base import Matcher
from coupdate.plugins import check_options, load_class

BUILT_IN = {
    "dlib": "coupdate.matchers.faces.dlib_network:DlibMatcher",
    "minutiae": "coupdate.matchers.minutiae.matcher:MinutiaeMatcher",
    "nbis": "coupdate.matchers.nbis:NbisMatcher",
    "pca": "coupdate.matchers.faces.pca:PcaMatcher",
    "surf": "coupdate.matchers.faces.surf:SurfMatcher",
    "templates": "coupdate.matchers.minutiae.matcher:TemplateMatcher",
    "uclbp": "coupdate.matchers.faces.uclbp:UclbpMatcher",
    "vectors": "coupdate.matchers.vectors:VectorMatcher",
}


def make_matcher(name: str, /, **options: Any) -> Matcher:
    """A built-in matcher, or the user's own as `module:Class`."""
    return matcher_class(name)(**checked_options(name, options))


def matcher_class(name: str) -> type:
    """The class of a built-in name or a `module:Class`. Raises InputError if it is no matcher."""
    if name not in BUILT_IN and ":" not in name:
        raise InputError(f"There is no matcher '{name}'. {suggest(name, BUILT_IN)}")
    cls = load_class(BUILT_IN.get(name, name))
    if not (hasattr(cls, "extract") and hasattr(cls, "compare")):
        raise InputError(f"'{name}' needs the methods extract(images) and compare(probes, refs).")
    return cls


def checked_options(
    name: str, options: dict[str, Any], other_keys: Iterable[str] = ()
) -> dict[str, Any]:
    """For a built-in matcher, the options converted to their types and within their bounds."""
    from pydantic import TypeAdapter, ValidationError  # slow to import; jobs come pre-checked

    cls = matcher_class(name)
    check_options(cls, options, other_keys)
    if not (name in BUILT_IN and is_dataclass(cls)):
        return options
    types, checked = get_type_hints(cls, include_extras=True), {}
    for key, value in options.items():
        try:
            checked[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as invalid:
            raise InputError(f"{key}: {invalid.errors()[0]['msg']}, not {value!r}") from None
    return checked
