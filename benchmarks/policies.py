"""Policies on public data. Each is made from half the subjects, and serves the other half."""

import coupdate
import numpy as np
import pandas as pd

from benchmarks.common import data, show
from tests.service import People, serve
from tests.trials import LIFTED

SETS = {
    "CMU keystrokes": (["cmu_keystroke"], ["sessionIndex", "rep"], "manhattan", 10),
    "FG-NET": (["fgnet_dlib"], ["age"], "euclidean", 2),
    "MOBIKEY": (["mobikey_timing", "mobikey_touch"], ["sample"], "manhattan", 10),
}


def load(name):
    """The people, and the keywords for `decide`."""
    files, order, metric, templates = SETS[name]
    tables = [
        pd.read_csv(data() / f"features/{file}.csv").sort_values(["subject", *order], kind="stable")
        for file in files
    ]
    views = [table.iloc[:, 3:].to_numpy(np.float32) for table in tables]
    asked = {"metric": metric, "templates": templates, "standardise": metric == "manhattan"}
    return People(views, pd.factorize(tables[0]["subject"])[0]), asked


def on_other_half(people, asked):
    half, found = np.random.default_rng(0).permutation(people.subjects.max() + 1) % 2, []
    for side in 0, 1:
        known, fresh = (people.only(np.flatnonzero(half == each)) for each in (side, 1 - side))
        policy = coupdate.decide(known.vectors, known.subjects, **asked).candidate
        served = serve(policy, fresh, probes=max(1, 20_000 // len(fresh.subjects)))
        found.append([served["frr"], served["far"]])
    return "{:.1%} at {:.2%}".format(*np.mean(found, axis=0))


def main():
    rows = []
    for name in SETS:
        people, asked = load(name)
        for limits, keys in ("lifted", asked | LIFTED), ("default", asked):
            summary = coupdate.decide(people.vectors, people.subjects, **keys).summary
            shares = (
                f"{summary[key]:.1%}"
                for key in ("plain_frr", "static_frr", "frr", "contaminated", "takeover")
            )
            rows.append([name, limits, *shares, on_other_half(people, keys), summary["verdict"]])
    columns = ["Plain", "Normalised", "Updated", "Contamination", "Takeover", "Served", "Verdict"]
    show(["FRR at FAR 1%", "Limits", *columns], rows)
