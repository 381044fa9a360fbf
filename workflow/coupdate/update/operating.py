"""The thresholds at which a simulated system operates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coupdate.config.simulation import Simulation, Threshold
from coupdate.evaluation.rates import Scores
from coupdate.update.population import Population


def threshold_for(impostor: np.ndarray, far: float) -> float:
    """The lowest threshold that lets through at most this share. With no scores, none passes."""
    ordered = np.sort(impostor[np.isfinite(impostor)], axis=None)
    return Scores(ordered).passing(far) if len(ordered) else np.inf


def operating_thresholds(
    population: Population,
    zero_far: Sequence[pd.DataFrame],
    subsets: Sequence[np.ndarray],
    settings: Simulation,
) -> np.ndarray:
    """[subject, repeat, (accept, update, anchor), view], from each view's table and subsets."""
    rules = [settings.accept, settings.update, settings.anchor or settings.update]
    by_rule = {
        rule: np.stack(
            [
                (
                    _at_far(population, view, subsets[view], rule)
                    if rule.far
                    else _at_zero_far(population, view, zero_far[view], rule)
                )
                for view in range(len(population.views))
            ],
            axis=-1,
        )
        for rule in set(rules)
    }
    return np.stack([by_rule[rule] for rule in rules], axis=2).astype(np.float32)


def _at_zero_far(
    population: Population, view: int, table: pd.DataFrame, rule: Threshold
) -> np.ndarray:
    wide = table.pivot(index="subject", columns="repeat", values="threshold")
    own = wide.loc[[member.subjects[view] for member in population.members]].fillna(np.inf)
    return own.to_numpy() if rule.scope == "subject" else np.broadcast_to(wide.max(), own.shape)


def _at_far(population: Population, view: int, subsets: np.ndarray, rule: Threshold) -> np.ndarray:
    in_subset = subsets[:, population.samples[view].index]
    result = np.empty((len(population.members), len(subsets)))
    for repeat, chosen in enumerate(in_subset):
        impostor = [
            population.against_panel[view, span][chosen[span]][
                :, chosen[population.panel] & (population.subject_of[population.panel] != subject)
            ].ravel()
            for subject, span in enumerate(population.spans)
        ]
        groups = impostor if rule.scope == "subject" else [np.concatenate(impostor)]
        result[:, repeat] = [threshold_for(scores, rule.far) for scores in groups]
    return result


def for_runs(thresholds: np.ndarray, runs: int) -> np.ndarray:
    """One subject's thresholds for each run: the runs take the repeats in turn."""
    return thresholds[np.arange(runs) % len(thresholds)]
