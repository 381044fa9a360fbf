from collections import defaultdict
from itertools import pairwise, permutations, product

import numpy as np
import pandas as pd
import pytest
from coupdate.config.simulation import Simulation, Traffic
from coupdate.models import refined
from coupdate.models.comparison import compare_models
from coupdate.models.design import attempts_needed, limit_frr
from coupdate.update.experiment import run_experiment
from coupdate.update.graphs import best_enrolment, clusters_of, first_template_effect, reachable
from coupdate.update.independence import independence_of_views

from tests.populations import make_population, population_of, thresholds_at


def random_graph(seed, samples, density, directed=False):
    edges = np.random.default_rng(seed).random((samples, samples)) < density
    edges &= ~np.eye(samples, dtype=bool)
    return edges if directed else np.triu(edges) | np.triu(edges).T


def frr_of(edges, gallery):
    probes = [probe for probe in range(len(edges)) if gallery - {probe}]
    return 1 - edges[list(gallery)][:, probes].any(axis=0).mean()


def enumerated(edges, policy, traffic):
    """Size and FRR [view, round] from the chance of every possible gallery."""
    views, samples = range(len(edges)), range(edges.shape[1])
    firsts = list(product(samples, repeat=len(edges)))
    chances = {tuple(frozenset([s]) for s in first): 1 / len(firsts) for first in firsts}
    curves = []
    for turn in range(traffic.rounds + 1):
        curves.append(
            sum(
                chance * np.array([(len(g[v]), frr_of(edges[v], g[v])) for v in views])
                for g, chance in chances.items()
            )
        )
        master = turn % len(edges)
        slave = master if policy == "self" else 1 - master
        for _ in range(traffic.per_round):
            after = defaultdict(float)
            for (galleries, chance), drawn in product(chances.items(), firsts):
                grown = list(galleries)
                if edges[master][list(galleries[master]), drawn[master]].any():
                    grown[slave] |= {drawn[slave]}
                after[tuple(grown)] += chance / len(firsts) * (1 - traffic.impostor_rate)
                after[galleries] += chance / len(firsts) * traffic.impostor_rate
            chances = after
    return np.transpose(curves, (1, 2, 0))


@pytest.mark.parametrize("seed", range(6))
def test_self_update_is_exact_on_tiny_graphs(seed):
    edges, traffic = random_graph(seed, 7, 0.35)[None], Traffic(rounds=8, per_round=2)
    (forecast,) = refined.forecast_views(edges, np.ones((1, 7), bool), "self", traffic)
    assert np.array(forecast[:2]) == pytest.approx(enumerated(edges, "self", traffic)[0])


@pytest.mark.parametrize("seed", range(3))
def test_co_update_is_exact_on_tiny_graphs(seed):
    edges = np.array([random_graph(seed, 4, 0.5), random_graph(seed + 9, 4, 0.5)])
    traffic = Traffic(rounds=5, per_round=2)
    forecasts = refined.forecast_views(edges, np.ones((2, 4), bool), "co", traffic)
    assert np.array([forecast[:2] for forecast in forecasts]) == pytest.approx(
        enumerated(edges, "co", traffic)
    )


@pytest.mark.parametrize("policy", ["self", "co"])
def test_the_limit_is_where_the_model_ends(policy):
    edges, usable = (
        np.array([random_graph(1, 9, 0.2), random_graph(2, 9, 0.2)]),
        np.ones((2, 9), bool),
    )
    forecasts = refined.forecast_views(edges, usable, policy, Traffic(rounds=600))
    assert [f.frr[-1] for f in forecasts] == pytest.approx(
        limit_frr(edges, usable, policy, 1), abs=1e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_reachable_sets_against_enumeration(seed):
    edges = random_graph(seed, 6, 0.2, directed=True)
    expected = np.eye(6, dtype=bool)
    for length in range(2, 7):
        for path in permutations(range(6), length):
            expected[path[0], path[-1]] |= all(edges[step] for step in pairwise(path))
    assert np.array_equal(reachable(edges), expected)


def test_a_chain_of_ten_thousand_samples():
    edges = np.eye(10_000, k=1, dtype=bool)
    edges[2999, 3000] = False
    assert reachable(edges).sum(axis=1)[[0, 3000, 9999]].tolist() == [3000, 7000, 1]
    assert np.bincount(clusters_of(edges)).tolist() == [7000, 3000]


def test_the_best_enrolment_takes_the_hub_of_each_cluster_in_turn():
    edges = np.zeros((8, 8), bool)
    edges[[1, 1, 4, 4, 4], [0, 2, 3, 5, 6]] = True
    assert best_enrolment(edges | edges.T, np.ones(8, bool), 3) == [4, 1, 7]


@pytest.fixture(scope="module")
def study():
    population = make_population(5, subjects=16, samples=20, noise=0.45, drift=0.2)
    return population, np.array([thresholds_at(population, s, (0.002,) * 3, 1) for s in range(16)])


def test_refined_models_follow_the_simulation(study):
    settings = Simulation(runs=400, rounds=20, policies=["self", "co"])
    simulated = run_experiment(*study, settings, 1)
    errors = compare_models(*study, settings, simulated["subject_curves"], 1)["model_error"]
    new, old = errors[errors["model"] == "refined"], errors[errors["model"] == "paper"]
    assert new["max_frr_error"].max() < min(0.012, old["max_frr_error"].min() / 2)
    assert new["max_size_error"].max() < 0.3
    assert (new["unseen_frr_error"] > new["max_frr_error"]).all()
    assert (new["impostors_predicted"] / new["impostors_simulated"]).between(0.7, 1.4).all()
    quality = simulated["review_quality"]
    assert (quality["recall"] > 2 * quality["random_recall"]).all()


def test_the_designers_answer_matches_the_simulation(study):
    settings = Simulation(runs=200, policies=["co"], impostor_rate=0)
    design = attempts_needed(*study, settings, [0.2, 0]).set_index(["policy", "view", "target_frr"])
    curve = run_experiment(*study, settings, 1)["update_curves"].query("view == 'a' and frr <= 0.2")
    assert design.loc["co", "a", 0.2]["attempts"] == pytest.approx(
        curve["submitted"].iloc[0], abs=10
    )
    assert design.loc["self", "a", 0]["answer"] == "cannot be reached"


def test_the_first_template_matters_more_to_self_update(study):
    table = first_template_effect(*study, Simulation(), 1)
    spread = (table["worst_frr"] - table["best_frr"]).groupby(table["policy"]).mean()
    assert spread["self"] > 3 * spread["co"]


def test_independence_is_rejected_when_false_and_seldom_otherwise():
    tests = pd.concat(
        independence_of_views(make_population(seed, drift=0), seed) for seed in range(40)
    )
    assert (tests["p_value"] < 0.05).sum() <= 5
    twice = population_of(make_population().scores[[0, 0]].clip(min=-99), 6)
    assert independence_of_views(twice, 1).iloc[0].tolist() == pytest.approx([1, 0.001])
