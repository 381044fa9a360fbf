"""From a policy's figures to a verdict and its reason."""

from math import ceil, floor, isfinite, log10
from typing import Any, NamedTuple

from coupdate.config.decision import Decision
from coupdate.decision.bounds import subjects_to_settle
from coupdate.wording import percent, share

ENABLE, DO_NOT_ENABLE, NOT_ENOUGH_DATA = "enable", "do_not_enable", "not_enough_data"
DIGITS = 9
"""Figures are compared to so many, so that the last bit of a sum decides nothing."""


class Requirement(NamedTuple):
    key: str
    """Its limit's, in the config."""
    name: str
    value: float
    bound: float
    limit: float
    least: float
    """The other bound. Only when that is over the limit too do the data speak against a policy."""

    @property
    def is_broken(self) -> bool:
        return round(self.least - self.limit, DIGITS) > 0

    def subjects_needed(self, subjects: int, rare: bool) -> float:
        if self.value > self.limit:  # to show that it is over
            return subjects_to_settle(-self.value, -self.least, -self.limit, subjects, rare=False)
        return subjects_to_settle(self.value, self.bound, self.limit, subjects, rare)

    @property
    def is_shown(self) -> bool:
        return round(self.bound - self.limit, DIGITS) <= 0


def judge(figures: dict[str, Any], settings: Decision, subjects: int) -> dict[str, Any]:
    """The verdict, its reason and, where only bounds fail, what would settle it."""
    low, high = figures["frr_change_interval"]
    gain = Requirement(
        "least_gain", "the gain", figures["frr_change"], high, -settings.least_gain, low
    )
    far = max(figures["shipped_far"], figures["highest_far"])
    risks = [
        Requirement(
            "max_far", "FAR", far, max(far, figures["shipped_far_high"]), settings.far_limit, far
        ),
        *(
            Requirement(
                f"max_{name}",
                name,
                max(figures[key], figures[f"{key}_by_login"]),
                figures[f"{key}_high"],
                getattr(settings, f"max_{name}"),
                figures[f"{key}_low"],
            )
            for name, key in (("contamination", "contaminated"), ("takeover", "takeover"))
        ),
    ]
    if gain.is_broken or figures["static_frr"] <= settings.least_gain:
        reason = "The best policy found within the limits does not lower FRR by enough to matter."
        return {"verdict": DO_NOT_ENABLE, "reason": reason}
    if broken := [risk for risk in risks if risk.is_broken]:
        said = [
            f"{r.name} is {percent(r.value)}, over the limit of {share(r.limit)}" for r in broken
        ]
        return {
            "verdict": DO_NOT_ENABLE,
            "reason": f"With the best policy found, {' and '.join(said)}.",
        }
    if not (
        open_ones := [
            each for each in [gain, *risks] if not each.is_shown or (high >= 0 and each is gain)
        ]
    ):
        return {
            "verdict": ENABLE,
            "reason": "Updating lowers FRR, and keeps FAR and both risks within their limits.",
        }

    needed = max(each.subjects_needed(subjects, rare=each in risks[1:]) for each in open_ones)
    more = _rounded_up(max(needed - subjects, 1)) if isfinite(needed) else None
    said = [
        "these subjects cannot tell a useful gain from none"
        if each is gain
        else f"{each.name} could be as high as {percent(each.bound)} (limit {share(each.limit)})"
        for each in open_ones
    ]
    reason = "; ".join(said)
    reason = f"{reason[0].upper()}{reason[1:]}."
    supported = {each.key: each.bound for each in open_ones if each is not gain}
    return {
        "verdict": NOT_ENOUGH_DATA,
        "reason": reason + (f" About {more:,} more subjects would settle it." if more else ""),
        "more_subjects": more,
        "supported_limits": supported
        | ({"least_gain": -high} if gain in open_ones and high < 0 else {}),
    }


def _rounded_up(count: float) -> int:
    """To two digits."""
    unit = 10 ** max(floor(log10(count)) - 1, 0)
    return ceil(count / unit) * unit
