"""A policy as a file."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from coupdate.errors import InputError
from coupdate.files import atomic
from coupdate.matchers.registry import BUILT_IN, matcher_class
from coupdate.runtime.packing import pack, unpack
from coupdate.runtime.view import View
from coupdate.update.recipe import Levels, Recipe

if TYPE_CHECKING:
    from coupdate.runtime.policy import Policy

NAMED_ARRAYS = ("matcher_model", "fitted")


def to_bytes(policy: "Policy") -> bytes:
    """A policy's settings, thresholds and fitted arrays, in the format that `read` takes."""
    views, arrays = [], list[np.ndarray]()
    for view in policy.views:
        named = {group: getattr(view, group) for group in NAMED_ARRAYS}
        cohort = [np.asarray(view.cohort)] if view.size else list(view.cohort)
        cohort = [] if view.cohort_samples else cohort
        arrays += [*(array for group in named.values() for array in group.values()), *cohort]
        views.append(
            {"name": view.name, "matcher": view.matcher, "cohort_samples": view.cohort_samples}
            | {group: list(each) for group, each in named.items()}
            | {"cohort": len(cohort)}
        )
    levels = {key: np.asarray(value, float).tolist() for key, value in vars(policy.levels).items()}
    header = {key: getattr(policy, key) for key in ("templates", "cohort", "cohort_starts")}
    header |= {"recipe": asdict(policy.recipe), "levels": levels, "views": views}
    return pack("policy", header, arrays)


def refusal(reason: str) -> bytes:
    """Stands in for the policy of a system whose data could not give one."""
    return pack("policy", {"refusal": reason}, [])


def write(path: Path, data: bytes) -> None:
    """Replace the file in one step, with one that only its owner can read."""
    with atomic(path) as draft:
        draft.touch(0o600)
        draft.write_bytes(data)


def read(path: Path, matcher: Any, cohort: Any) -> dict[str, Any]:
    """The arguments of `Policy`."""
    try:
        header, arrays = unpack("policy", path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if "refusal" in header:
        raise InputError(f"{path} holds no policy. {header['refusal']}")
    remaining, views = iter(arrays), []
    matchers, cohorts = (x if isinstance(x, tuple | list) else [x] * 2 for x in (matcher, cohort))
    for fields, own_matcher, own_cohort in zip(header["views"], matchers, cohorts, strict=False):
        named = {group: {key: next(remaining) for key in fields[group]} for group in NAMED_ARRAYS}
        view = View(
            **fields | named | {"cohort": [next(remaining) for _ in range(fields["cohort"])]}
        )
        _check_matcher(path, view, own_matcher)
        if view.size:
            view.cohort = view.cohort[0]
        elif view.cohort_samples:
            view.cohort = _supplied(path, view, own_cohort or {})
        views.append(view if view.matcher["name"] else replace(view, own_matcher=own_matcher))
    recipe = header["recipe"] | {"changed": tuple(map(tuple, header["recipe"]["changed"]))}
    return header | {
        "recipe": Recipe(**recipe),
        "levels": Levels(**header["levels"]),
        "views": views,
    }


def _check_matcher(path: Path, view: View, given: Any) -> None:
    if not (name := view.matcher["name"]):
        return
    made_for = matcher_class(name)
    if getattr(made_for, "revision", 0) != view.matcher.get("revision", 0):
        raise InputError(
            f"{path} was made for another revision of the matcher {name}, whose scores differ. Run"
            " the study again, and enrol your users again."
        )
    options = view.matcher["options"] if name in BUILT_IN else {}
    settings = {key: value for key, value in options.items() if key != "models"}  # only a place
    if given is not None and not (
        type(given) is made_for and all(getattr(given, k) == v for k, v in settings.items())
    ):
        raise InputError(f"{path} was made for another matcher: {name}, with {settings}.")


def _supplied(path: Path, view: View, features: Mapping[str, Any]) -> list[np.ndarray]:
    try:
        return [np.asarray(features[sample]) for sample in view.cohort_samples]
    except KeyError as missing:
        raise InputError(
            f"{path} normalises by a cohort, whose features a score file does not hold. Give them"
            f" as Policy.load(path, matcher, cohort={{sample id: features}}); {missing} is missing."
            " Or set decision.normalisations to [none]."
        ) from None
