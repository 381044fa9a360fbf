"""Synthetic studies whose verdicts are then checked on fresh subjects."""

import coupdate
import numpy as np
import pandas as pd

from tests.service import drifting, serve, taken_over

VARIETY = [{}, {"uneven": True}, {"views": 2, "size": 16}, {"twins": 0.02}]
FIXED = {"galleries": ["average"], "folds": 5}
LIFTED = {"max_contamination": 1, "max_takeover": 1}
NOISY = {"subjects": 80, "samples": 12, "noise": 0.8, "drift": 0.3}


def cannot_help(seed):
    """No errors to begin with; no identity at all; or errors that no template could mend."""
    kind = {"subjects": 80, "samples": 8, "drift": 0} | VARIETY[seed % 4]
    people = drifting(seed, **kind, noise=[0.05, 100, 0.05][seed % 3])
    if seed % 3 == 2:  # a fifth of the logins are of nobody
        rng = np.random.default_rng(seed)
        ruined = (rng.random(len(people.subjects)) < 0.2) & (
            np.diff(people.subjects, prepend=-1) == 0
        )
        for view in people.views:
            view[ruined] = rng.normal(size=view[ruined].shape)
    return people, None, {}


def contaminating(seed):
    """About 6% of accounts learn an impostor, whichever of the settings is chosen."""
    asked = {"update_far": [0.01], "anchor_far": 0.99, "impostor_rate": 0.3, "max_takeover": 1}
    return *_two_of(seed), FIXED | asked | {"normalisations": ["none"]}


def with_twins(seed):
    """Some people have a twin. About 20% more accounts are taken over, and the limit is 18%."""
    asked = {"far": 0.001, "update_far": [0.001], "anchor_far": 0.99, "normalisations": ["none"]}
    return *_two_of(seed, twins=0.08, drift=0.6), FIXED | asked | LIFTED | {"max_takeover": 0.18}


def strong_drift(seed):
    return *_two_of(seed, **VARIETY[seed % 3]), {}


def noisy(far, normalisation):
    def study(seed):
        shape = NOISY | VARIETY[seed % 4] | ({"subjects": 150} if far < 0.001 else {})
        asked = {"far": far, "normalisations": [normalisation], "update_far": [far]}
        return *_two_of(seed, **shape), FIXED | LIFTED | asked

    return study


def _two_of(seed, **shape):
    return drifting(seed, **shape), drifting(10_000 + seed, **shape | {"subjects": 400})


def outcomes(study, seeds, probes=4):
    """A row for each seed: what was stated of the candidate, and what fresh subjects then gave."""
    rows = []
    for seed in seeds:
        people, fresh, settings = study(seed)
        decision = coupdate.decide(
            people.vectors, people.subjects, templates=1, seed=seed, **settings
        )
        row = decision.summary | decision.summary["candidate"]
        if fresh is not None and probes:
            found = serve(decision.candidate, fresh, probes, settings.get("impostor_rate", 0.1))
            off = decision.updating_off
            crowd = study(24_000 + seed)[0]  # a look-alike is the nearest of as many people
            found["takeover"] = taken_over(decision.candidate, crowd) - taken_over(off, crowd)
            row |= {f"fresh_{name}": value for name, value in found.items()}
        rows.append(row)
    return pd.DataFrame(rows)


def coverage(table):
    low, high = np.array(table["shipped_frr_interval"].tolist()).T
    return {
        "FRR": ((low <= table["fresh_frr"]) & (table["fresh_frr"] <= high)).mean(),
        "FAR": (table["fresh_far"] <= table["shipped_far_high"]).mean(),
        "contamination": (table["fresh_contaminated"] <= table["contaminated_high"]).mean(),
        "takeover": (table["fresh_takeover"] <= table["takeover_high"]).mean(),
    }
