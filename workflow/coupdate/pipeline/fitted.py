"""The matcher and the reader that a view's listing describes."""

from collections.abc import Sequence
from typing import Any

from coupdate.matchers.registry import matcher_class
from coupdate.plugins import load_class
from coupdate.scores.arrays import load_arrays
from coupdate.scores.shards import Reader


def matcher_for(listing: dict[str, Any], models: Sequence[str] = ()) -> Any:
    """A new matcher with the listing's options and, if `models` names a file, its fitted model."""
    matcher = matcher_class(listing["matcher"]["name"])(**listing["matcher"]["options"])
    for path in models:
        with load_arrays(path) as stored:
            matcher.model = {name: stored[name] for name in stored if name != "format_version"}
    return matcher


def reader_for(listing: dict[str, Any]) -> Reader:
    """A function from a sample's place and digest to its image, minutiae or vector."""
    return load_class(listing["reader"]["name"])(**listing["reader"]["options"])
