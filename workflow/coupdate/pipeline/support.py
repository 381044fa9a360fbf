"""Which analyses a system's data support, and what the others would need."""

from collections.abc import Sequence

from coupdate.config.simulation import Simulation
from coupdate.config.study import Study, System
from coupdate.errors import InputError
from coupdate.pipeline.survey import Survey
from coupdate.scores.systems import pair_subjects

ANALYSES = ("simulations", "models", "classifiers", "decision")


def needs(study: Study, name: str, surveys: dict[str, Survey]) -> dict[str, str | None]:
    """For each analysis, why the system cannot have it, or None if it can."""
    system = study.all_systems[name]
    views = {view: surveys[view] for view in system.views}
    unlabelled = [view for view, survey in views.items() if not survey.has_subjects]
    if unlabelled:
        reason = (
            f"The scores of {unlabelled[0]} name no subjects, so they give error rates only. "
            "Bring them as a table of probe, reference and score."
        )
        return dict.fromkeys(ANALYSES, reason)
    _check_shared_subjects(name, system, list(views.values()), study.seed)
    update = next((_lacks_pairs(v, s) for v, s in views.items() if s.missing_pairs), None)
    return {
        "simulations": update,
        "models": update or _beyond_the_models(study.simulation),
        "classifiers": (
            None if len(views) == 2 else "Classifier update needs a system of two views."
        ),
        "decision": update,
    }


def _beyond_the_models(simulation: Simulation) -> str | None:
    departures = {
        "time order": simulation.order == "time",
        "a gallery cap": simulation.cap,
        "an anchor": simulation.anchor,
        "reviews": simulation.review,
        "impostors that are not random": simulation.impostors != "random",
        "different accept and update thresholds": simulation.accept != simulation.update,
    }
    if found := [name for name, departs in departures.items() if departs]:
        return (
            "The models describe the paper's protocol, and this simulation has"
            f" {' and '.join(found)}."
        )
    return (
        None if {"self", "co"} & set(simulation.policies) else "The models are of self and co only."
    )


def _lacks_pairs(view: str, survey: Survey) -> str:
    return (
        "Template update turns today's probe into tomorrow's template, so it needs every sample "
        f"scored against every other, probes against probes too. The view {view} lacks "
        f"{survey.missing_pairs:,} such pairs; they are listed in missing_pairs/{view}.csv. "
        "If the matcher is symmetric and each pair is there once, set symmetric: true."
    )


def _check_shared_subjects(name: str, system: System, surveys: Sequence[Survey], seed: int) -> None:
    subjects = [list(survey.counts) for survey in surveys]
    if not pair_subjects(subjects, system.chimeric, seed):
        first, second = system.views
        raise InputError(
            f"systems.{name}: the views {first} and {second} have no subject in common: {first} "
            f"has ids like '{subjects[0][0]}' and {second} like '{subjects[1][0]}'. Make the ids "
            "agree or, to pair unrelated subjects, set chimeric: true."
        )
