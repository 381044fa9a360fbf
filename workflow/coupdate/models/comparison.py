"""Each model's curves beside the simulation's: the paper's Table 2."""

import numpy as np
import pandas as pd

from coupdate.config.simulation import Simulation
from coupdate.models import paper
from coupdate.update.engine import UPDATE
from coupdate.update.experiment import curves_table
from coupdate.update.population import Population


def compare_models(
    population: Population, thresholds: np.ndarray, settings: Simulation, simulated: pd.DataFrame, seed: int
) -> dict[str, pd.DataFrame]:
    simulated = simulated[simulated["policy"] == "co"]
    if simulated.empty:
        return {}
    genuine = settings.per_round * (1 - settings.impostor_rate)
    each = [
        paper.co_update(population.own_scores(s) > t[UPDATE][:, None, None], settings.templates, settings.rounds, genuine)
        for s in range(len(population.members))
        for t in thresholds[s]
    ]
    mean = {key: np.mean([curves[key] for curves in each], axis=0) for key in each[0]}
    predicted = curves_table(population, mean, settings.per_round, policy="co", model="paper")
    both = predicted.merge(simulated.groupby(["view", "submitted"]).mean(numeric_only=True), on=["view", "submitted"], suffixes=("", "_simulated"))
    both["max_size_error"] = abs(both["genuine_size"] - both["gallery_size"] + both["impostors_in_gallery"])
    both["max_frr_error"] = abs(both["frr"] - both["frr_simulated"])
    errors = both.groupby(["policy", "view", "model"])[["max_size_error", "max_frr_error"]].max()
    return {"model_curves": predicted, "model_error": errors.reset_index()}
