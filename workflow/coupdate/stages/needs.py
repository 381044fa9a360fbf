"""What analyses need of the data. Each function says what is lacking, or returns None."""

from coupdate.config.study import Study
from coupdate.parts import applicable
from coupdate.scores.extent import Extents
from coupdate.update.records import MOST_VIEWS

ONE_VIEW = "Classifier update needs a system of two views or more."
TOO_MANY_VIEWS = "Template update takes a system of one view or two."


def nothing(study: Study, views: Extents) -> str | None:
    """For an analysis that any data can have: always None."""
    return None


def subjects(study: Study, views: Extents) -> str | None:
    """Needs every view's scores to say whose samples they are of."""
    for name, view in views.items():
        if not view.subjects:
            return (
                f"The scores of {name} name no subjects, so they give error rates only. "
                "Bring them as a table of probe, reference and score."
            )
    return None


def several_views(study: Study, views: Extents) -> str | None:
    """Needs two views or more, all with named subjects."""
    reason = None if len(views) > 1 else ONE_VIEW
    return subjects(study, views) or reason


def all_pairs(study: Study, views: Extents) -> str | None:
    """Needs one view or two, with named subjects and every sample scored against every other."""
    if len(views) > MOST_VIEWS:
        return TOO_MANY_VIEWS
    for name, view in views.items():
        if view.missing_pairs:
            return the_verdicts_pairs(study, views) or (
                "The papers' simulations need every sample scored against every other. The view"
                f" {name} lacks {view.missing_pairs:,} pairs, listed in missing_pairs/{name}.csv."
            )
    return subjects(study, views)


def the_verdicts_pairs(study: Study, views: Extents) -> str | None:
    """Needs one view or two, with each subject's own pairs and all samples against the panel."""
    if len(views) > MOST_VIEWS:
        return TOO_MANY_VIEWS
    for name, view in views.items():
        if view.missing_for_verdict:
            return (
                "Template update turns today's probe into tomorrow's template, so a verdict needs"
                " each subject's samples scored against each other, and all against a panel of"
                f" impostors' samples. The view {name} lacks {view.missing_for_verdict:,} such"
                f" pairs; they are listed in missing_pairs/{name}.csv. If the matcher is symmetric"
                " and each pair is there once, set symmetric: true."
            )
    return subjects(study, views)


def a_policy(study: Study, views: Extents) -> str | None:
    """Needs all pairs, and one of `simulation.policies` that can run on this many views."""
    if not applicable(study.simulation.policies, len(views)):
        return "All of simulation.policies need two views. Add self."
    return all_pairs(study, views)


def the_papers_protocol(study: Study, views: Extents) -> str | None:
    """Needs a simulation of self- or co-update with none of the settings that the models lack."""
    if reason := a_policy(study, views):
        return reason
    simulation = study.simulation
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
    if not {"self", "co"} & set(simulation.policies):
        return "The models are of self and co only."
    return None
