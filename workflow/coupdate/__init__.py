"""Adaptive biometrics: matchers, error rates, template update and classifier update."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coupdate.classifiers.svm import ScoreSVM
    from coupdate.errors import InputError
    from coupdate.evaluation.rates import error_rates
    from coupdate.matchers.registry import make_matcher
    from coupdate.samples.images import load_image

__all__ = ["InputError", "ScoreSVM", "error_rates", "load_image", "make_matcher"]

# Loaded on first use: Snakemake imports this package for every run and every job.
_HOMES = {
    "InputError": "errors",
    "ScoreSVM": "classifiers.svm",
    "error_rates": "evaluation.rates",
    "load_image": "samples.images",
    "make_matcher": "matchers.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coupdate' has no attribute {name!r}")
    return getattr(import_module(f"coupdate.{_HOMES[name]}"), name)
