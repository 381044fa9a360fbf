"""Classifier update on public data, and what reweighting wins back when a view turns noisy."""

import yaml
from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.outcome import GAR
from coupdate.classifiers.trials import load_trials
from coupdate.config.classifiers import Classifiers
from coupdate.scores.store import Store

from benchmarks.common import data, show, workspace
from tests.populations import with_probes_changed
from tests.studies import ROOT

NOISY = {"bssr1": [("face-G", 3), ("finger-right", 10)], "faces94": [("uclbp", 3)]}
"""A view of the config's first system, and its noise in impostor standard deviations."""


def show_protocols(table):
    table = table.assign(drop=table["gar_first"] - table["gar_last"])
    kept = table[(table["protocol"] == "raw") | (table["view"] == "fusion")]
    columns = ["system", "protocol", "view", GAR, "far_at_first_threshold", "drop"]
    show(
        columns, (kept.set_index(columns[:3])[columns[3:]] * 100).reset_index().to_numpy().tolist()
    )


def won_back(stores, view, noise):
    trials = load_trials(stores, False, 1)
    noisy = with_probes_changed(trials, trials.views.index(view), noise)
    clean, after = (
        run_protocols(each, Classifiers(confidence_sweep=[]), 1)["classifiers"]
        .query("view == 'fusion'")
        .set_index("protocol")["gar_last"]
        for each in (trials, noisy)
    )
    before, frozen, *new = clean["batch"], *after[["batch", "reweighting", "cohort_reweighting"]]
    cells = (f"{rate:.1%}, {(rate - frozen) / (before - frozen):.0%} of the loss" for rate in new)
    return [view, noise, f"{before:.1%}", f"{frozen:.1%}", *cells]


def main():
    rows = []
    for name in "bssr1", "faces94", "yale_b":
        config = yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())
        with workspace() as place:
            assert place.run(config | {"name": "study", "data": str(data())}, "classifiers").jobs
            show_protocols(place.table("classifiers"))
            views = next(iter(config["systems"].values()))["views"]
            stores = [Store(place.results / "scores" / view) for view in views]
            rows += [won_back(stores, *each) for each in NOISY.get(name, [])]
    show(["Noisy view", "Noise", "Before", "Frozen", "Reweighting", "With a cohort"], rows)
