"""Planning everything that follows the scores."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from coupdate.config.simulation import Simulation, Traffic
from coupdate.config.study import Study
from coupdate.pipeline.plan import Cost, Plan, Product
from coupdate.pipeline.survey import Survey

PAIRS_READ_A_SECOND = 1e7


@dataclass
class Analyses:
    plan: Plan
    study: Study
    surveys: dict[str, Survey]
    scores: dict[str, Product]
    parts: dict[str, list[Product]] = field(default_factory=lambda: defaultdict(list))
    """For each target, the bundles of tables that make it up."""
    thresholds: dict[tuple[str, float], Product] = field(default_factory=dict)

    def add_view(self, view: str) -> None:
        survey, inputs = self.surveys[view], {"scores": [self.scores[view]]}
        genuine = sum(count**2 for count in survey.counts.values()) if survey.has_subjects else 0
        cost = Cost(
            5e8 + 80 * min(genuine, survey.pairs), 10 + 2 * survey.pairs / PAIRS_READ_A_SECOND
        )
        self._add("matchers", "evaluate_matcher", {"view": view}, inputs, {}, cost)
        for fraction in self.study.thresholds.fractions if survey.has_subjects else []:
            self.thresholds[view, fraction] = self._add(
                "thresholds",
                "estimate_thresholds",
                {"view": view, "fraction": fraction},
                inputs,
                {"repeats": self.study.thresholds.repeats},
                Cost(3e8, survey.pairs / PAIRS_READ_A_SECOND),
            )

    def add_system(self, name: str, needs: dict[str, str | None]) -> None:
        system, simulation = self.study.all_systems[name], self.study.simulation
        scores = {"scores": [self.scores[view] for view in system.views]}
        params = {"chimeric": system.chimeric, "simulation": simulation.model_dump()}
        cost = self._population_cost(system.views, simulation)
        plugins = self._plugins("simulation")
        fractions = [] if needs["simulations"] else self.study.thresholds.fractions
        for fraction in fractions:
            labels = {"system": name, "fraction": fraction}
            inputs = scores | {"thresholds": [self.thresholds[v, fraction] for v in system.views]}
            curves = self._add(
                "simulations", "simulate_updates", labels, inputs, params, cost, plugins
            )
            if not needs["models"]:
                self._add(
                    "models",
                    "compare_models",
                    labels,
                    inputs | {"simulated": [curves]},
                    params,
                    cost,
                )
            if fraction == fractions[-1]:
                asked = {
                    "examples": self.study.report.subjects,
                    "target_frr": self.study.models.target_frr,
                }
                self._add("models", "explore_graphs", labels, inputs, params | asked, cost)

        if not needs["classifiers"]:
            params = {
                "chimeric": system.chimeric,
                "classifiers": self.study.classifiers.model_dump(),
            }
            self._add(
                "classifiers",
                "update_classifiers",
                {"system": name},
                scores,
                params,
                self._trials_cost(system.views),
            )

        if not needs["decision"]:
            # Two views of one photo would otherwise gain from an attempt that brings two photos.
            pairing = {} if system.chimeric else {"pairing": "as_captured"}
            traffic = simulation.model_dump(include=Traffic.model_fields.keys() - {"runs"})
            params = {
                "chimeric": system.chimeric,
                "traffic": traffic | pairing,
                "max_subjects": simulation.max_subjects,
                "decision": self.study.decision.model_dump(),
            }
            cost = Cost(cost.bytes + 4e8, 5 * cost.seconds)
            self._add(
                "decision",
                "search_policies",
                {"system": name},
                scores,
                params,
                cost,
                self._plugins("decision"),
            )

    def _plugins(self, section: str) -> list[str]:
        return [rule for key, rule, _ in self.study.plugins if key.startswith(section)]

    def _trials_cost(self, views: list[str]) -> Cost:
        surveys = [self.surveys[view] for view in views]
        trials = min(1e8, *(2 * len(survey.counts) * survey.samples for survey in surveys))
        return Cost(
            4e8 + 30 * trials,
            30 + trials / 1e5 + sum(s.pairs for s in surveys) / PAIRS_READ_A_SECOND,
        )

    def _population_cost(self, views: list[str], simulation: Simulation) -> Cost:
        surveys = [self.surveys[view] for view in views]
        subjects = min(simulation.max_subjects, *(len(survey.counts) for survey in surveys))
        captures = subjects * min(survey.samples / len(survey.counts) for survey in surveys)
        attempts = simulation.runs * simulation.rounds * simulation.per_round
        return Cost(
            5e8 + 200 * attempts + min(2.2e9, 5 * len(views) * captures**2),
            sum(s.pairs for s in surveys) / PAIRS_READ_A_SECOND + subjects * (1 + attempts / 1e5),
        )

    def _add(
        self,
        target: str,
        rule: str,
        labels: dict[str, Any],
        inputs: dict[str, list[Product]],
        params: dict[str, Any],
        cost: Cost,
        classes: list[str] | None = None,
    ) -> Product:
        name = "-".join([*map(str, labels.values()), "{key}"])
        params = params | {"labels": labels, "seed": self.study.seed}
        part = self.plan.derive(rule, name, inputs, params, cost, classes=classes or [])
        self.parts[target].append(part)
        return part
