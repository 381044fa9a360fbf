"""Each model's curves beside the simulation's: the paper's Table 2, and more."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coupdate.config.simulation import Simulation, Traffic
from coupdate.models import paper, refined
from coupdate.models.coverage import WORK
from coupdate.models.intrusion import exposure, intrusion
from coupdate.seeds import generator
from coupdate.update.experiment import Curves, curves_table
from coupdate.update.operating import for_runs
from coupdate.update.population import Population
from coupdate.update.records import UPDATE

MODELS = [("co", "paper"), ("co", "refined"), ("self", "refined")]
SPLITS = 50
PARTED_SIZE, PARTED_FRR = 1.0, 0.05
"""Prediction and simulation have parted once either error is above this."""


def predict(
    population: Population,
    subject: int,
    thresholds: np.ndarray,
    policy: str,
    model: str,
    traffic: Traffic,
    work: float = WORK,
) -> Curves:
    """Arrays [view, round] for one subject, at one threshold a view."""
    edges = population.own_scores(subject) > thresholds[:, None, None]
    if model == "paper":
        genuine_per_round = traffic.per_round * (1 - traffic.impostor_rate)
        return paper.co_update(edges, traffic.templates, traffic.rounds, genuine_per_round)
    usable = population.usable[:, population.spans[subject]]
    forecasts = refined.forecast_views(edges, usable, policy, traffic, work)
    exposures = [
        exposure(population, subject, view, thresholds[view], forecast, traffic.templates)
        for view, forecast in enumerate(forecasts)
    ]
    return {
        "genuine_size": np.array([forecast.genuine_size for forecast in forecasts]),
        "frr": np.array([forecast.frr for forecast in forecasts]),
        **intrusion(exposures, policy, traffic),
    }


def predict_all(
    population: Population, thresholds: np.ndarray, policy: str, model: str, traffic: Traffic
) -> Curves:
    """Arrays [subject, view, round]: means over the thresholds that the simulation's runs take."""
    subjects = []
    for subject, repeats in enumerate(thresholds[:, :, UPDATE]):
        distinct, runs = np.unique(for_runs(repeats, traffic.runs), axis=0, return_counts=True)
        each = [
            predict(population, subject, t, policy, model, traffic, WORK / len(distinct) ** 2)
            for t in distinct
        ]
        subjects.append(
            {key: np.average([c[key] for c in each], axis=0, weights=runs) for key in each[0]}
        )
    return {key: np.array([curves[key] for curves in subjects]) for key in subjects[0]}


def compare_models(
    population: Population,
    thresholds: np.ndarray,
    settings: Simulation,
    simulated: pd.DataFrame,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`simulated` is the experiment's table of curves for each subject."""
    curves, errors = [], []
    for policy, model in MODELS:
        if len(rows := simulated[simulated["policy"] == policy]):
            predicted = predict_all(population, thresholds, policy, model, settings)
            shape = predicted["frr"].shape
            observed = {
                key: rows[key].to_numpy().reshape(shape)
                for key in ("gallery_size", "impostors_in_gallery", "frr", "far")
            }
            observed["genuine_size"] = observed["gallery_size"] - observed["impostors_in_gallery"]
            mean = {key: value.mean(axis=0) for key, value in predicted.items()}
            curves.append(
                curves_table(population, mean, settings.per_round, policy=policy, model=model)
            )
            errors += [
                {"policy": policy, "view": view, "model": model, **row}
                for view, row in zip(
                    population.views, _errors(predicted, observed, settings, seed), strict=True
                )
            ]
    return (
        {"model_curves": pd.concat(curves), "model_error": pd.DataFrame(errors)} if curves else {}
    )


def _errors(
    predicted: Curves, observed: Curves, traffic: Traffic, seed: int
) -> Iterator[dict[str, float]]:
    subjects, views, _ = predicted["frr"].shape
    everyone, rng = np.arange(subjects), generator(seed, "prediction")
    splits = [np.array_split(rng.permutation(subjects), 2) for _ in range(SPLITS)]

    def gap(
        key: str, view: int, known: np.ndarray = everyone, unseen: np.ndarray = everyone
    ) -> np.ndarray:
        return np.abs(
            predicted[key][known, view].mean(axis=0) - observed[key][unseen, view].mean(axis=0)
        )

    for view in range(views):
        expected_size = predicted["genuine_size"] + predicted.get("impostors_in_gallery", 0)
        size_gap = np.abs((expected_size - observed["gallery_size"])[:, view].mean(axis=0))
        parted = np.flatnonzero((size_gap > PARTED_SIZE) | (gap("frr", view) > PARTED_FRR))
        row = {
            "max_size_error": gap("genuine_size", view).max(),
            "max_frr_error": gap("frr", view).max(),
            "unseen_size_error": np.mean(
                [gap("genuine_size", view, *split).max() for split in splits]
            ),
            "unseen_frr_error": np.mean([gap("frr", view, *split).max() for split in splits]),
            "parts_at": parted[0] * traffic.per_round if len(parted) else np.nan,
            "impostors_simulated": observed["impostors_in_gallery"][:, view, -1].mean(),
            "far_simulated": observed["far"][:, view, -1].mean(),
        }
        if "far" in predicted:
            row["impostors_predicted"] = predicted["impostors_in_gallery"][:, view, -1].mean()
            row["far_predicted"] = predicted["far"][:, view, -1].mean()
            row["max_far_error"] = gap("far", view).max()
        yield row
