"""The worst case: an impostor who has a sample of the owner's, and steps from it to their own.

It needs vectors, which can be blended. It is played on the final policy, and sets no limit.
"""

from dataclasses import replace

import numpy as np

from coupdate.decision.data import Data
from coupdate.runtime.policy import Policy
from coupdate.runtime.view import View

STEPS = 20
MOST_ACCOUNTS = 50
MOST_TESTED = 5


def stepping_takeover(data: Data, policy: Policy) -> tuple[float, int]:
    """The share of accounts that end up accepting the impostor more often than not, and how many
    accounts were attacked."""
    policy = replace(policy, views=list(map(_taking_prepared_vectors, policy.views)))
    in_cohort = np.isin(np.array(data.names)[data.impostors], policy.cohort)
    impostors = data.impostors[np.argsort(in_cohort, kind="stable")][:MOST_ACCOUNTS]
    usable = data.panel_captures(impostors)
    taken = []
    for index, own in enumerate(usable):
        theirs = usable[index - 1]
        if len(own) <= policy.templates or not len(theirs):
            continue
        blind_policy = policy.without(
            data.names[impostors[index]], data.names[impostors[index - 1]]
        )
        account = blind_policy.enrol(
            [_blend(data, each, each, 0) for each in own[: policy.templates]]
        )
        for step in range(STEPS + 1):
            sample = _blend(data, own[policy.templates - 1], theirs[0], step / STEPS)
            account = blind_policy.attempt(account, sample, quality=np.inf).account
        accepted: list[bool] = []
        for capture in theirs[1 : 1 + MOST_TESTED] if len(theirs) > 1 else theirs:
            outcome = blind_policy.attempt(
                account, _blend(data, capture, capture, 0), quality=np.inf
            )
            account, accepted = outcome.account, [*accepted, outcome.accepted]
        taken.append(np.mean(accepted) > 0.5)
    return float(np.mean(taken or 0)), len(taken)


def _taking_prepared_vectors(view: View) -> View:
    """The data's vectors are standardised already."""
    options = {"metric": view.matcher["metric"]}
    return replace(
        view, matcher=view.matcher | {"name": "vectors", "options": options}, matcher_model={}
    )


def _blend(data: Data, start: int, end: int, share: float) -> object:
    vectors = [
        (1 - share) * v.source.vectors[start] + share * v.source.vectors[end] for v in data.views
    ]
    return vectors if len(vectors) == 2 else vectors[0]
