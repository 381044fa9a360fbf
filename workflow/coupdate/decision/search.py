"""Choosing settings on one cohort."""

from dataclasses import dataclass

from coupdate.decision.assessment import Assessment, assess
from coupdate.decision.cohort import Cohort
from coupdate.decision.options import Option, capped, uncapped

SAFETY = 0.5
"""The search keeps to this share of the limit on contamination: its best result is a lucky one."""
CONTAMINATION_COSTS = 0.1
"""In FRR, for its share of accounts, so that of two options nearly as good the safer wins."""
CAP_MAY_COST = 0.002
"""In FRR. A bounded gallery is worth that much."""


@dataclass(frozen=True)
class Search:
    tried: list[Assessment]
    finalists: list[Assessment]
    """The best of each policy, the recommended one first."""


def assess_on(cohort: Cohort, option: Option) -> Assessment:
    return assess(option, list(cohort.play(option)), cohort.settings.far)


def search(cohort: Cohort) -> Search:
    """First the admission and its threshold; then, for each policy's best, the cap."""
    settings = cohort.settings

    def standing(each: Assessment) -> tuple[float, float]:
        excess = max(0, each.contaminated.mean() - SAFETY * settings.max_contamination)
        risk = CONTAMINATION_COSTS * each.contaminated.mean()
        return excess, each.mean_frr + risk - CAP_MAY_COST * bool(each.option.policy.cap)

    tried = [
        assess_on(cohort, option) for option in uncapped(settings, len(cohort.population.views))
    ]
    finalists = []
    for name in dict.fromkeys(each.option.name for each in tried):
        best = min((each for each in tried if each.option.name == name), key=standing)
        variants = capped(best.option, settings, cohort.traffic.templates, best.gallery_size)
        bounded = [assess_on(cohort, option) for option in variants]
        finalists.append(min([*bounded, best], key=standing))
        tried += bounded
    return Search(tried, sorted(finalists, key=standing))
