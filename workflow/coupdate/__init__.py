"""Adaptive biometrics: matchers, error rates, template update and classifier update."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coupdate.classifiers.svm import ScoreSVM
    from coupdate.decision.api import decide
    from coupdate.errors import InputError
    from coupdate.evaluation.rates import error_rates
    from coupdate.matchers.registry import make_matcher
    from coupdate.runtime.account import Account
    from coupdate.runtime.policy import Policy
    from coupdate.samples.images import load_image

_PACKAGE = Path(__file__).parent
SNAKEFILE = (
    _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
) / "Snakefile"
"""Inside the package when it is installed, else at the top of the checkout."""

__all__ = [
    "SNAKEFILE",
    "Account",
    "InputError",
    "Policy",
    "ScoreSVM",
    "decide",
    "error_rates",
    "load_image",
    "make_matcher",
]

# Loaded on first use: Snakemake imports this package for every run and every job.
_HOMES = {
    "Account": "runtime.account",
    "InputError": "errors",
    "Policy": "runtime.policy",
    "ScoreSVM": "classifiers.svm",
    "decide": "decision.api",
    "error_rates": "evaluation.rates",
    "load_image": "samples.images",
    "make_matcher": "matchers.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coupdate' has no attribute {name!r}")
    return getattr(import_module(f"coupdate.{_HOMES[name]}"), name)
