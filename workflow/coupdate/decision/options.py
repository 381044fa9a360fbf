"""The ways of running a system that the decision compares."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from coupdate.config.decision import Decision
from coupdate.config.simulation import Scope, Threshold, applicable
from coupdate.update.simulator import Policy
from coupdate.update.streams import Streams

MORE_ENROLMENT = 3
"""Times as many templates."""
ENROLMENTS_IN_ALL = 4


@dataclass(frozen=True)
class Option:
    name: str
    policy: Policy
    update: Threshold = Threshold()

    def trusted(self, streams: Streams) -> np.ndarray:
        """The slots that a supervisor vouches for."""
        count = np.cumsum(streams.genuine, axis=1) - 1
        if self.name == "more_enrolment":
            return streams.genuine & (count < MORE_ENROLMENT * streams.enrolled)
        if self.name == "re_enrolment":
            interval = np.ceil((count[:, -1:] + 1) / ENROLMENTS_IN_ALL)
            return streams.genuine & (count % interval < streams.enrolled)
        return streams.genuine

    def describe(self) -> str:
        if self.policy.admit in ("static", "supervised"):
            return ""
        whose = "per-subject" if self.update.scope == "subject" else "global"
        level = f"FAR {100 * self.update.far:g}%" if self.update.far else "zeroFAR"
        cap = (
            f"at most {self.policy.cap} templates ({self.policy.keep})"
            if self.policy.cap
            else "no cap"
        )
        return f"{whose} update threshold at {level}, {'anchored, ' * self.policy.anchored}{cap}"


STATIC = Option("static", Policy("static"))
SUPERVISED = Option("supervised", Policy("supervised"))


def alternatives(views: int, templates: int) -> list[Option]:
    """What a deployer could do without unsupervised updating."""
    return [
        Option("more_enrolment", Policy("supervised")),
        Option("re_enrolment", Policy("supervised", cap=templates)),
        *[Option("plain_fusion", Policy("static"))] * (views == 2),
    ]


def uncapped(settings: Decision, views: int) -> list[Option]:
    """From strict to lax, so that of two equally good options the safer comes first."""
    names = applicable(settings.policies, views)
    scopes: list[Scope] = ["global", "subject"]
    grid = product(sorted(settings.update_far), scopes, (True, False), names)
    return [
        Option(name, Policy(name, anchored=anchored), Threshold(scope=scope, far=far))
        for far, scope, anchored, name in grid
    ]


def capped(
    option: Option, settings: Decision, templates: int, largest_gallery: float
) -> list[Option]:
    """From small galleries to large."""
    caps = [cap for cap in sorted(settings.caps) if templates < cap < largest_gallery]
    return [
        Option(option.name, Policy(option.name, cap, keep, option.policy.anchored), option.update)
        for cap, keep in product(caps, settings.keep)
    ]
