"""The population and the thresholds that a job's inputs describe."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coupdate.pipeline.bundles import read_bundles
from coupdate.config.simulation import Simulation
from coupdate.evaluation.thresholds import subsets
from coupdate.scores.store import open_stores
from coupdate.update.operating import operating_thresholds
from coupdate.update.population import Population, choose_members, load_population


class Setup(NamedTuple):
    population: Population
    thresholds: np.ndarray
    settings: Simulation
    left_out: pd.DataFrame


def setup_for(snakemake: Any) -> Setup:
    """Load the subjects to simulate with their scores and thresholds, and say who is left out."""
    params = snakemake.params
    settings = Simulation(**params.simulation).for_views(params.system["same_samples"])
    stores = open_stores(snakemake.input.scores)
    chosen, left_out = choose_members(
        stores, params.system["chimeric"], params.seed, settings.templates, settings.max_subjects
    )
    population = load_population(stores, chosen)
    tables = [read_bundles([path])["thresholds"] for path in snakemake.input.thresholds]
    fraction, repeats = tables[0]["fraction"][0], tables[0]["repeat"].nunique()
    seen = [subsets(store, fraction, repeats, params.seed) for store in stores]
    return Setup(
        population,
        operating_thresholds(population, tables, seen, settings),
        settings,
        pd.DataFrame(left_out.items(), columns=["subject", "reason"]),
    )
