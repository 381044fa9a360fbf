"""Each of the papers' claims, on a population built so that it holds and on one where it fails."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from coupdate.classifiers.experiment import run_protocols
from coupdate.config.classifiers import Classifiers
from coupdate.config.simulation import Simulation
from coupdate.config.study import parse_study
from coupdate.models.comparison import compare_models
from coupdate.report.results import Results
from coupdate.report.sections.claims import PAPERS, judge_claims
from coupdate.update.experiment import run_experiment
from coupdate.update.graphs import describe_graphs, first_template_effect
from coupdate.update.independence import independence_of_views

from tests.populations import population_of, synthetic_trials

SUBJECTS, SAMPLES = 12, 24
LAX, STRICT = 0.5, 1.0


def verdicts(tables, **config):
    views = {name: {"features": f"{name}.csv"} for name in "ab"}
    study = parse_study(
        {"name": "s", "views": views, "systems": {"M": {"views": ["a", "b"]}}} | config
    )
    labelled = {name: table.assign(system="M") for name, table in tables.items() if len(table)}
    return judge_claims(Results(labelled, {"config": study.as_config()})).set_index("claim")[
        "verdict"
    ]


def clusters(*sizes):
    """A subject's samples accept each other within clusters of these sizes, and no others."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.append(labels, len(sizes) + np.arange(SAMPLES - len(labels)))
    return labels[:, None] == labels


def simulated(graphs, intruders=0.0, fewer_with_more_data=True, paired=False, **settings):
    """`graphs` gives each subject's pair. Two impostors' samples in a hundred pass a lax threshold
    if `intruders` is 0.02, and none a strict one."""
    rng = np.random.default_rng(0)
    scores = rng.uniform(0, LAX, (2, SUBJECTS * SAMPLES, SUBJECTS * SAMPLES))
    passing = rng.random(scores.shape[1]) < intruders
    scores[:, :, passing] += LAX
    for subject in range(SUBJECTS):
        own = slice(subject * SAMPLES, (subject + 1) * SAMPLES)
        for view, graph in enumerate(graphs(subject)):
            order = rng.permutation(SAMPLES) if view and not paired else np.arange(SAMPLES)
            scores[view, own, own] = np.where(graph[order][:, order], 2, 0.4) + 0.05 * rng.random(
                graph.shape
            )
    population, simulation = population_of(scores, SUBJECTS), Simulation(runs=30, **settings)
    found = []
    for fraction, level in zip(
        (0.2, 1.0), (LAX, STRICT)[:: 1 if fewer_with_more_data else -1], strict=True
    ):
        thresholds = np.full((SUBJECTS, 1, 3, 2), level, np.float32)
        tables = run_experiment(population, thresholds, simulation, 1)
        tables |= compare_models(population, thresholds, simulation, tables["subject_curves"], 1)
        found.append({name: table.assign(fraction=fraction) for name, table in tables.items()})
    tables = {name: pd.concat(each.get(name) for each in found) for name in found[0] | found[1]}
    tables |= describe_graphs(population, thresholds)
    tables["first_template"] = first_template_effect(population, thresholds, simulation, 1)
    tables["independence"] = independence_of_views(population, 1)
    return verdicts(tables, thresholds={"fractions": [0.2, 1.0]}, simulation=settings)


def classified(trials, **settings):
    chosen = Classifiers(**{"folds": 2, "steps": 8, "confidence_sweep": [0.2]} | settings)
    return verdicts(run_protocols(trials, chosen, 1))


def from_enrolment(trials):
    return replace(trials, for_fusion=trials.for_classifiers)


WHOLE = clusters(SAMPLES)
HUB_AND_RING = abs(np.subtract.outer(*[np.arange(SAMPLES)] * 2)) <= 2
HUB_AND_RING[0] = HUB_AND_RING[:, 0] = True
FORGETFUL = {"kernel": "rbf", "keep": "support_vectors", "initial_share": 0.05}
POPULATIONS = {
    "several clusters": lambda: simulated(
        lambda s: [clusters(8, 6, 4, 4, 2) if s else WHOLE] * 2, 0.05
    ),
    "one cluster": lambda: simulated(lambda s: [WHOLE] * 2, 0.02),
    "a partner that accepts nothing": lambda: simulated(lambda s: [HUB_AND_RING, clusters(1)]),
    "isolated in both views": lambda: simulated(lambda s: [clusters(12)] * 2, 0.05, paired=True),
    "many intruders": lambda: simulated(lambda s: [WHOLE] * 2, 0.9, impostor_rate=0.5),
    "stricter with less data": lambda: simulated(lambda s: [WHOLE] * 2, 0.3, False),
    "two good views": lambda: classified(synthetic_trials([4, 4])),
    "one view twice": lambda: classified(synthetic_trials([4, 4], shared=0.9, variety=0)),
    "two useless views": lambda: classified(
        synthetic_trials([0.05, 0.05], variety=0), initial_share=0.6
    ),
    "flattering enrolments": lambda: classified(
        from_enrolment(synthetic_trials([1.5, 5], at_enrolment=[12, 6]))
    ),
    "boundaries with holes": lambda: classified(synthetic_trials([4, 4]), **FORGETFUL, gamma=5),
    "boundaries far too high": lambda: classified(
        synthetic_trials([4, 4], at_enrolment=[8, 8]), **FORGETFUL, gamma=0.1
    ),
    "boundaries that chase errors": lambda: classified(
        synthetic_trials([5, 0]), **FORGETFUL, C=100
    ),
    "no errors": lambda: classified(synthetic_trials([20, 20])),
}
CASES = {  # a part of the claim's text: where it holds, and where it fails
    "one cluster, and others' several": ("several clusters", "one cluster"),
    "first template is crucial": ("several clusters", "one cluster"),
    "matters less": ("several clusters", "a partner that accepts nothing"),
    "larger gallery": ("several clusters", "a partner that accepts nothing"),
    "gallery faster": ("several clusters", "a partner that accepts nothing"),
    "lower FRR": ("several clusters", "a partner that accepts nothing"),
    "model predicts": ("one cluster", "isolated in both views"),
    "fewer impostors": ("one cluster", "stricter with less data"),
    "under 10%": ("one cluster", "many intruders"),
    "final ROC is worse": ("one cluster", "several clusters"),
    "holds for 50 samples": ("one cluster", "many intruders"),
    "graph shows": ("one cluster", "many intruders"),
    "views are independent": ("one cluster", "isolated in both views"),
    "within a point": ("two good views", "boundaries that chase errors"),
    "Co-training verifies more": ("boundaries with holes", "boundaries far too high"),
    "at least 0.54": ("boundaries with holes", "boundaries far too high"),
    "Fusion beats": ("two good views", "flattering enrolments"),
    "at most half": ("two good views", "two useless views"),
    "So does": ("two good views", "two useless views"),
    "pseudo-labels": ("two good views", "one view twice"),
    "more updates": ("two good views", "two useless views"),
    "weakly correlated": ("two good views", "one view twice"),
}


@cache
def verdicts_on(population):
    return POPULATIONS[population]()


@pytest.mark.parametrize(
    "claim", [claim.text for paper in PAPERS.values() for claim in paper.CLAIMS]
)
def test_a_claim_holds_where_it_should_and_fails_where_it_should(claim):
    (populations,) = (each for text, each in CASES.items() if text in claim)
    assert [verdicts_on(name)[claim] for name in populations] == ["held", "not held"]


@pytest.mark.parametrize(
    ("population", "claims"),
    [
        ("one cluster", "matters less|larger gallery|gallery faster|lower FRR"),
        ("no errors", "verifies more|at least 0.54|Fusion beats|pseudo-labels"),
        ("two good views", "verifies more"),
    ],
)
def test_no_room_to_gain_or_no_clear_change_is_inconclusive(population, claims):
    assert set(verdicts_on(population).filter(regex=claims)) == {"inconclusive"}
