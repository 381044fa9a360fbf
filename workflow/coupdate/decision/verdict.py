"""Confirming the chosen settings on the other subjects, and the verdict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic, applicable
from coupdate.decision.assessment import Assessment, assess, timeline
from coupdate.decision.cohort import Cohort
from coupdate.decision.deployment import deployable
from coupdate.decision.options import STATIC, SUPERVISED, alternatives
from coupdate.decision.search import assess_on, search
from coupdate.errors import Unsupported
from coupdate.evaluation.intervals import (
    bound_without_errors,
    interval,
    mean_interval,
    resampled_subjects,
)
from coupdate.files import digest
from coupdate.scores.store import About
from coupdate.seeds import generator
from coupdate.update.population import Population

ENABLE, DO_NOT_ENABLE, NOT_ENOUGH_DATA = "enable", "do_not_enable", "not_enough_data"
LEAST_SUBJECTS = 16


class Answer(NamedTuple):
    entry: dict[str, Any]
    """For decision.json."""
    tables: dict[str, pd.DataFrame]


def cohorts(
    population: Population, traffic: Traffic, settings: Decision, seed: int
) -> tuple[Cohort, Cohort]:
    """The subjects to search on, and those to confirm on."""
    is_dated = any(table[["session", "date"]].any(axis=None) for table in population.samples)
    order = settings.order or ("time" if is_dated else traffic.order)
    traffic = traffic.model_copy(update={"order": order, "runs": settings.runs})
    draws = [digest(seed, "cohort", member.name) for member in population.members]
    searched = np.argsort(np.argsort(draws)) < len(draws) // 2
    first = Cohort(population, searched, traffic, settings, seed)
    return first, Cohort(population, ~searched, traffic, settings, seed, sets_global=first)


def decide(
    population: Population, units: Sequence[About], traffic: Traffic, settings: Decision, seed: int
) -> Answer:
    _check_enough(population, settings)
    searching, confirming = cohorts(population, traffic, settings, seed)
    found = search(searching)
    others = [STATIC, SUPERVISED, *alternatives(len(population.views), traffic.templates)]
    chosen = [*found.finalists, *(assess_on(searching, option) for option in others)]

    confirmed, periods = {}, {}
    for each in chosen:
        records = list(confirming.play(each.option))
        confirmed[each.option.name] = assess(each.option, records, settings.far)
        periods[each.option.name] = pd.DataFrame(timeline(records, each.thresholds))
    options = _compare(confirmed, periods, seed)
    best, static = chosen[0], chosen[len(found.finalists)]
    figures = options.iloc[0]
    verdict, reason = _judge(figures, settings)

    def deployed(each: Assessment) -> dict[str, Any]:
        return deployable(each, [searching, confirming], units)

    entry = {
        "verdict": verdict,
        "reason": reason,
        **deployed(best if verdict == ENABLE else static),
        "frr_change": figures["change"],
        "frr_change_interval": [figures["change_low"], figures["change_high"]],
        "far": settings.far,
        "static_frr": confirmed["static"].mean_frr,
        **figures[["frr", "highest_far", "contaminated", "contaminated_high"]],
        "candidate": deployed(best) | {"settings": best.option.describe()},
        "order": searching.traffic.order,
        "search_subjects": len(searching.subjects),
        "confirming_subjects": len(confirming.subjects),
    }
    tried = [
        {
            "option": e.option.name,
            "settings": e.option.describe(),
            "change": e.mean_frr - static.mean_frr,
            "contaminated": e.contaminated.mean(),
        }
        for e in found.tried
    ]
    recommended = confirmed[best.option.name]
    subjects = {
        "subject": [population.members[subject].name for subject in confirming.subjects],
        "static_frr": confirmed["static"].subject_frr,
        "frr": recommended.subject_frr,
        "change": recommended.subject_frr - confirmed["static"].subject_frr,
        "contaminated": recommended.contaminated,
    }
    tables = {
        "decision_options": options,
        "decision_search": pd.DataFrame(tried),
        "decision_timeline": pd.concat(
            table.assign(option=name) for name, table in periods.items()
        ),
        "decision_subjects": (
            pd.DataFrame(subjects).sort_values("change", ascending=False, kind="stable")
        ),
    }
    return Answer(entry, tables)


def _check_enough(population: Population, settings: Decision) -> None:
    if (subjects := len(population.members)) < LEAST_SUBJECTS:
        raise Unsupported(
            f"A verdict needs {LEAST_SUBJECTS} subjects, half to choose settings on and half to "
            f"confirm them; {subjects} could be used."
        )
    if (comparisons := subjects * len(population.panel) // 4) * settings.far < 3:
        raise Unsupported(
            f"About {comparisons:,} impostor attempts are too few for a FAR of {settings.far:g}."
            " Raise decision.far."
        )
    if not applicable(settings.policies, len(population.views)):
        raise Unsupported("All of decision.policies need two views. Add self.")


def _compare(
    confirmed: dict[str, Assessment], periods: dict[str, pd.DataFrame], seed: int
) -> pd.DataFrame:
    static = confirmed["static"]
    subjects = len(static.contaminated)
    drawn = resampled_subjects(subjects, generator(seed, "decision"))
    baseline, gap = static.frr(drawn), confirmed["supervised"].mean_frr - static.mean_frr
    rows = []
    for name, each in confirmed.items():
        change, (low, high) = (
            each.mean_frr - static.mean_frr,
            interval(each.frr(drawn) - baseline, subjects),
        )
        fewest, most = mean_interval(each.contaminated, generator(seed, "decision"))
        unsupervised = bool(each.option.describe())
        rows.append(
            {
                "option": name,
                "settings": each.option.describe(),
                "frr": each.mean_frr,
                "change": change,
                "change_low": low,
                "change_high": high,
                "recovered": change / gap + 0.0 if gap < 0 else np.nan,
                "highest_far": periods[name]["far"].max(),
                "contaminated": each.contaminated.mean(),
                "contaminated_low": fewest if unsupervised else np.nan,
                "contaminated_high": most or bound_without_errors(subjects)
                if unsupervised
                else np.nan,
                "first_intrusion": pd.Series(each.first_intrusion.ravel()).dropna().median(),
                "subjects_worse": (each.subject_frr > static.subject_frr + 1e-9).mean(),
                "gallery_size": each.gallery_size,
            }
        )
    return pd.DataFrame(rows)


def _judge(figures: pd.Series, settings: Decision) -> tuple[str, str]:
    if figures["change_low"] > -settings.least_gain or figures["change_low"] == 0:
        return DO_NOT_ENABLE, "No setting within the limits lowers FRR by enough to matter."
    if figures["contaminated"] > settings.max_contamination:
        return DO_NOT_ENABLE, "Too many accounts admit an impostor."
    if figures["change_high"] >= 0 or figures["change"] > -settings.least_gain:
        return NOT_ENOUGH_DATA, "These subjects cannot tell a useful gain from none."
    if figures["highest_far"] > settings.far_limit:
        return DO_NOT_ENABLE, "FAR rises past its limit at the frozen threshold."
    return ENABLE, "It lowers FRR at equal FAR, within the limits."
