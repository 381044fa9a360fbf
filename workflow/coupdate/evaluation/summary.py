"""A view's row of the matchers' table, and its DET curve."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coupdate.errors import InputError
from coupdate.evaluation.excerpt import Excerpt
from coupdate.evaluation.intervals import bound_without_errors, interval, replicated_rates
from coupdate.evaluation.rates import ErrorRates, Scores, condensed
from coupdate.scores.direction import check_direction
from coupdate.scores.store import Pairs, Store
from coupdate.seeds import generator

OPERATING_POINTS = {"zero_far": 0.0, "frr_at_far_1e-3": 1e-3, "frr_at_far_1e-4": 1e-4}


def evaluate(store: Store, seed: int) -> dict[str, pd.DataFrame]:
    """A view's tables: its error rates with 95% intervals, DET curve, samples and remarks."""
    genuine, impostor_count, failed_comparisons = _first_pass(store)
    scored = genuine.where(~np.isnan(genuine.score))
    if not (len(scored.score) and impostor_count):
        raise InputError(
            f"views.{store.name} has {len(scored.score)} genuine and {impostor_count} impostor "
            "scores. It needs two subjects, and two usable samples of one of them."
        )
    excerpts = Excerpt(len(scored.score), -1), Excerpt(impostor_count, 1)
    excerpts[0].add(scored)
    ordered = np.sort(scored.score)
    rates = ErrorRates(Scores(ordered), condensed(ordered, _impostors(store, excerpts[1])))
    check_direction(
        ordered,
        Pairs.joined(excerpts[1].body).score,
        f"views.{store.name}",
        "A matcher's compare() must give higher scores for samples that are more alike.",
    )
    status = store.samples["status"]
    figures = _figures(rates, rates)
    lost = _genuine_lost(store, genuine)
    row = {
        "genuine": len(ordered),
        "impostor": impostor_count,
        "failed_samples": (
            (status == "failed").sum() if store.about.has_subjects else failed_comparisons
        ),
        **figures,
        "roc_error_area": rates.roc_error_area,
        "subjects": len(store.subjects) if store.about.has_subjects else np.nan,
        "samples": len(status) if store.about.has_subjects else np.nan,
        "duplicate_samples": (status == "duplicate").sum(),
        "failed_comparisons": failed_comparisons,
        "zero_far_with_failures": (rates.zero_far * len(ordered) + lost) / (len(ordered) + lost),
        **_intervals(store, excerpts, rates, seed),
    }
    far, frr = rates.det()
    return {
        "matchers": pd.DataFrame([row]),
        "det": pd.DataFrame({"far": far, "frr": frr}),
        "samples": store.samples if store.about.has_subjects else store.samples[:0],
        "remarks": pd.DataFrame({"remark": store.about.remarks}, dtype=str),
    }


def _first_pass(store: Store) -> tuple[Pairs, int, int]:
    """The genuine pairs, and how many impostor scores and failed comparisons there are."""
    genuine, impostors, failures = (
        [Pairs(np.empty(0, "i4"), np.empty(0, "i4"), np.empty(0, "f4"))],
        0,
        0,
    )
    for block in store.blocks():
        same, failed = store.is_genuine(block), np.isnan(block.score)
        genuine.append(block.where(same))
        impostors += len(same) - int(np.count_nonzero(same | failed))
        failures += int(np.count_nonzero(failed))
    return Pairs.joined(genuine), impostors, failures


def _impostors(store: Store, excerpt: Excerpt) -> Iterator[np.ndarray]:
    for block in store.blocks():
        excerpt.add(impostors := block.where(~store.is_genuine(block)))
        yield impostors.score


def _genuine_lost(store: Store, genuine: Pairs) -> int:
    """Genuine comparisons that failed, or that a failure to acquire prevented."""
    if not store.about.complete:
        return int(np.isnan(genuine.score).sum())
    counts = np.bincount(store.subject_of[store.samples["status"] != "duplicate"])
    possible = (counts * (counts - 1)).sum() // (2 if store.about.symmetric else 1)
    return int(possible - np.isfinite(genuine.score).sum())


def _figures(rates: ErrorRates, whole: ErrorRates) -> dict[str, float]:
    return {"eer": rates.eer} | {
        name: rates.frr(rates.threshold_at(far)) if whole.resolves(far) else np.nan
        for name, far in OPERATING_POINTS.items()
    }


def _intervals(
    store: Store, excerpts: tuple[Excerpt, Excerpt], rates: ErrorRates, seed: int
) -> dict[str, float]:
    rng = generator(seed, "bootstrap")
    replicates = [_figures(r, rates) for r in replicated_rates(*excerpts, store.subject_of, rng)]
    columns: dict[str, float] = {}
    for name in _figures(rates, rates):
        low, high = interval(
            [each[name] for each in replicates if store.about.has_subjects], len(store.subjects)
        )
        high = high or bound_without_errors(len(store.subjects))
        columns |= {f"{name}_low": low, f"{name}_high": high}
    return columns
