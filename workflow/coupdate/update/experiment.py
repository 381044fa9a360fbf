"""Experiments 2.1 and 2.2: each policy's curves, over all subjects and runs."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from coupdate.config.simulation import Simulation
from coupdate.parts import applicable
from coupdate.update.measures import gallery_counts, gallery_rates
from coupdate.update.operating import for_runs
from coupdate.update.population import Population
from coupdate.update.recipe import Recipe
from coupdate.update.records import ACCEPT
from coupdate.update.simulator import simulate
from coupdate.update.streams import draw_streams
from coupdate.update.supervision import Supervision

BAND = (0.05, 0.95)
BANDED = ("gallery_size", "frr")
FIRST_COLUMNS = ["gallery_size", "impostors_in_gallery", "frr", "far", "roc_error_area"]

Curves = dict[str, np.ndarray]


def run_experiment(
    population: Population, thresholds: np.ndarray, settings: Simulation, seed: int
) -> dict[str, pd.DataFrame]:
    """`thresholds` is as `operating_thresholds` gives it."""
    names = applicable(settings.policies, len(population.views))
    run_totals: dict[str, dict[str, Any]] = {name: defaultdict(float) for name in names}
    subject_means: dict[str, list[Curves]] = defaultdict(list)
    supervision = Supervision(population, settings.review.samples if settings.review else 2)
    for subject in range(len(population.members)):
        limits = for_runs(thresholds[subject], settings.runs)
        streams = draw_streams(population, subject, settings, seed)
        partial = draw_streams(population, subject, settings, seed, settings.held_out)
        for name in names:
            recipe = Recipe(name, settings.cap, settings.keep, settings.anchor is not None)
            history = simulate(population, streams, recipe, limits, settings.review)
            curves = gallery_counts(streams, history)
            curves |= gallery_rates(population, subject, streams, history, limits[:, ACCEPT])
            for measure in BANDED:
                run_totals[name][measure] += curves[measure]
            without = simulate(population, partial, recipe, limits, settings.review)
            curves["frr_held_out"] = gallery_rates(
                population, subject, partial, without, limits[:, ACCEPT], with_impostors=False
            )["frr"]
            subject_means[name].append({key: _mean(value) for key, value in curves.items()})
            supervision.record(name, subject, streams, history)

    by_policy, by_subject = [], []
    for name in names:
        each = {
            key: np.array([s[key] for s in subject_means[name]]) for key in subject_means[name][0]
        }
        mean = {key: _mean(each[key]) for key in dict.fromkeys([*FIRST_COLUMNS, *each])}
        mean["impostor_share"] = mean["impostors_admitted"] / mean["admitted"].clip(min=1e-12)
        for measure, total in run_totals[name].items():
            low, high = np.quantile(total / len(population.members), BAND, axis=0)
            mean |= {f"{measure}_low": low, f"{measure}_high": high}
        by_policy.append(curves_table(population, mean, settings.per_round, policy=name))
        by_subject.append(curves_table(population, each, settings.per_round, policy=name))
    return {
        "update_curves": pd.concat(by_policy),
        "subject_curves": pd.concat(by_subject),
        **supervision.tables(),
    }


def _mean(values: np.ndarray) -> np.ndarray:
    """Over the first axis, passing over NaN: a subject may have no sample to hold out."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)


def curves_table(
    population: Population, curves: Curves, per_round: int, **labels: str
) -> pd.DataFrame:
    """From arrays [view, round] or [subject, view, round]."""
    shape = next(iter(curves.values())).shape
    axes = {
        "subject": [member.name for member in population.members],
        "view": population.views,
        "submitted": np.arange(shape[-1]) * per_round,
    }
    names = list(axes)[-len(shape) :]
    index = pd.MultiIndex.from_product([axes[name] for name in names], names=names)
    table = pd.DataFrame({key: value.ravel() for key, value in curves.items()}, index).reset_index()
    return table.assign(**labels)[[*labels, *table]]
