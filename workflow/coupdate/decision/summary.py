"""A system's entry of decision.json and its tables, from the evidence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coupdate.decision import breakdowns
from coupdate.decision.describing import as_entry, in_words
from coupdate.decision.evidence import EQUAL_FAR, SHIPPED, Evidence
from coupdate.decision.figures import change, logins_of, rates, risks
from coupdate.decision.judgement import ENABLE, NOT_ENOUGH_DATA, judge
from coupdate.decision.options import Option
from coupdate.decision.search import Search
from coupdate.decision.space import scoring_of
from coupdate.decision.stepping import STEPS, stepping_takeover
from coupdate.decision.training import Context
from coupdate.decision.wording import VerdictEntry
from coupdate.runtime.policy import Policy
from coupdate.wording import percent

SIMPLER = {
    "normalisation": "Normalising the scores, with no updating,",
    "fusion": "Adding the two views' scores, with no updating,",
    "more_enrolment": "Enrolling three times as many samples",
    "re_enrolment": "Enrolling again three times over the history",
}


@dataclass(frozen=True)
class Findings:
    context: Context
    evidence: dict[str, Evidence]
    """Of each course, on unseen subjects."""
    options: dict[str, Option]
    policies: dict[str, Policy]
    """The `candidate`, the best `static` one, and the candidate's scoring `alone`, all chosen and
    fitted on everyone."""
    search: Search

    @cached_property
    def baseline(self) -> Evidence:
        """The better of the best static policy and the candidate with updating off, so that
        updating is never credited with what normalisation gives."""
        both = self.evidence["static"], self.evidence["alone"]
        return min(both, key=lambda each: each.frr(EQUAL_FAR).mean())

    def figures(self, name: str, without: str = "alone", at: int = EQUAL_FAR) -> dict[str, Any]:
        baseline = self.baseline if without == "alone" else self.evidence[without]
        value, low, high = change(self.evidence[name], baseline, at)
        return {
            "static_frr": float(baseline.frr(at).mean()),
            "frr_change": value,
            "frr_change_interval": [low, high],
            **rates(self.evidence[name], is_fitted=name != "current"),
            **risks(self.evidence[name], self.evidence[without]),
        }


def summarise(findings: Findings) -> tuple[VerdictEntry, dict[str, pd.DataFrame]]:
    """Judge the candidate policy, and return the system's entry of decision.json and its tables."""
    context, evidence = findings.context, findings.evidence
    data, settings, updated = context.data, context.settings, evidence["candidate"]
    figures = findings.figures("candidate")
    judgement = judge(figures, settings, len(data.names))
    if logins_of(updated).max() < 2:
        reason = "No subject has two samples after the enrolment, so no update could ever show."
        judgement = {"verdict": NOT_ENOUGH_DATA, "reason": reason}
    shipped = "candidate" if judgement["verdict"] == ENABLE else "static"

    def described(name: str) -> dict[str, Any]:
        return as_entry(findings.options[name], findings.policies[name], data)

    tables = _tables(findings, figures)
    simpler = _simpler_courses(findings) if logins_of(updated).max() > 1 else {}
    groups, ages = tables["decision_groups"], tables["decision_ageing"]
    worse = groups[groups["change_low"] > 0] if len(groups) else groups
    said = [
        f"{SIMPLER[name]} does as well or better (FRR {percent(frr)})."
        for name, frr in simpler.items()
    ]
    said = [*said[:1], judgement["reason"]] + [
        f"Updating makes the group {row.group} worse: its FRR rises from"
        f" {percent(row.static_frr)} to {percent(row.frr)}."
        for row in worse.itertuples()
    ]
    entry = {
        **judgement,
        "reason": " ".join(said),
        "simpler": list(simpler),
        **described(shipped),
        "far": settings.far,
        **figures,
        **{key: value for key, value in rates(evidence[shipped]).items() if "shipped" in key},
        "plain_frr": float(evidence["plain"].frr(EQUAL_FAR).mean()),
        "candidate": described("candidate") | {k: v for k, v in figures.items() if "shipped" in k},
        "stepping": _stepping(findings),
        "looser_limits": [
            {"limit": float(name.split()[1])}
            | {k: findings.figures(name)[k] for k in ("frr", "contaminated", "takeover")}
            for name in evidence
            if name.startswith("limits")
        ],
        "worse_groups": list(worse["group"]) if len(worse) else [],
        "re_enrol_after_days": {
            name: breakdowns.days_to_re_enrol(rows)
            for name, rows in (ages.groupby("option") if len(ages) else [])
        },
        "order": context.traffic.order,
        "subjects": len(data.names),
        "folds": settings.folds,
        "attempts": {
            "logins": int((updated.tried > 0).sum()),
            "impostor": updated.impostor_attempts,
            "look_alike": updated.look_alike_attempts,
            "far": int(updated.probes.sum()),
        },
    }
    if "current" in evidence:
        own = findings.figures("current", "current_static", SHIPPED)
        value, *interval = change(evidence["current"], updated)
        against_ours = {"frr_above_candidate": value, "frr_above_candidate_interval": interval}
        entry["current"] = judge(own, settings, len(data.names)) | own | against_ours
    return entry, tables


def _simpler_courses(findings: Findings) -> dict[str, float]:
    """Those that clearly help and whose FRR is as low as the candidate's, the simplest first."""
    evidence, settings = findings.evidence, findings.context.settings
    frr = {name: float(each.frr(EQUAL_FAR).mean()) for name, each in evidence.items()}
    courses = {"fusion": "plain"} if len(findings.context.data.views) == 2 else {}
    helps = {"normalisation": min("static", "alone", key=frr.__getitem__)}
    helps |= {name: name for name in ("more_enrolment", "re_enrolment")}
    for name, course in helps.items():
        if change(evidence[course], evidence["plain"])[2] < 0:
            courses[name] = course
    most = frr["candidate"] + settings.least_gain
    return {name: frr[course] for name, course in courses.items() if frr[course] <= most}


def _stepping(findings: Findings) -> dict[str, Any] | None:
    data, option = findings.context.data, findings.options["candidate"]
    if not all(view.view.size for view in data.views):
        return None
    policy = findings.policies["candidate"]
    anchor = findings.search.training.anchor(scoring_of(option.recipe))
    levels = replace(policy.levels, thresholds=np.array([*policy.levels.thresholds[:-1], anchor]))
    variants = {
        "takeover": policy,
        "without_updating": findings.policies["alone"],
        "without_anchor": replace(policy, recipe=option.having(anchored=False).recipe),
        "with_anchor": replace(policy, recipe=option.having(anchored=True).recipe, levels=levels),
    }
    played = {each.recipe: each for each in reversed(variants.values())}
    found = {recipe: stepping_takeover(data, each) for recipe, each in played.items()}
    shares = {name: found[each.recipe][0] for name, each in variants.items()}
    return shares | {"accounts": found[policy.recipe][1], "attempts_each": STEPS + 1}


def _tables(findings: Findings, figures: dict[str, Any]) -> dict[str, pd.DataFrame]:
    evidence, baseline = findings.evidence, findings.baseline
    names = {"candidate": findings.options["candidate"].recipe.admit, "alone": "updating_off"}
    names["plain"] = "plain_fusion" if len(findings.context.data.views) == 2 else "plain"
    gap = evidence["supervised"].frr(EQUAL_FAR).mean() - baseline.frr(EQUAL_FAR).mean()
    rows = []
    for name, each in evidence.items():
        found = (
            figures
            if name == "candidate"
            else findings.figures(name, "current_static" if "current" in name else "alone")
        )
        value, low, high = change(each, baseline)
        option = findings.options.get(name) or max(each.options, key=each.options.count)
        is_unsupervised = option.learns and not option.recipe.part("admission").is_supervised
        intrusions = np.concatenate(each.first_intrusions)
        row = {
            "option": names.get(name, name.replace(" ", "_")),
            "settings": "as in decision.current" if "current" in name else in_words(option),
            "frr": found["frr"],
            "change": value,
            "change_low": low,
            "change_high": high,
            "recovered": value / gap + 0.0 if gap < 0 else np.nan,
            "first_intrusion": np.median(intrusions) if len(intrusions) else np.nan,
            "subjects_worse": (each.frr(EQUAL_FAR) > baseline.frr(EQUAL_FAR) + 1e-9).mean(),
            "gallery_size": max(each.gallery_sizes.mean(), 1),
        }
        if name in ("candidate", "static", "alone") or "current" in name:
            row |= {key: found[key] for key in ("shipped_frr", "shipped_far", "highest_far")}
        risk_keys = [key for key in found if "contaminated" in key or "takeover" in key]
        rows.append(row | ({key: found[key] for key in risk_keys} if is_unsupervised else {}))

    search, static = findings.search, findings.search.static().frr.mean()
    tried = [
        {
            "option": option.recipe.admit,
            "settings": in_words(option),
            "change": trial.frr.mean() - static,
            "contaminated": trial.contaminated,
        }
        for option, trial in list(search.trials.items())
        if option.learns
    ]
    over_time = {
        names.get(name, name): evidence[name] for name in ("candidate", "static", "supervised")
    }
    return {
        "decision_options": pd.DataFrame(rows),
        "decision_search": pd.DataFrame(tried),
        "decision_timeline": pd.concat(
            breakdowns.timeline(each).assign(option=name) for name, each in over_time.items()
        ),
        "decision_subjects": breakdowns.by_subject(evidence["candidate"], baseline),
        "decision_groups": pd.DataFrame(
            breakdowns.by_group(evidence["candidate"], baseline, evidence["alone"])
        ),
        "decision_ageing": pd.DataFrame(
            breakdowns.by_age({"static": evidence["static"], "updated": evidence["candidate"]})
        ),
    }
