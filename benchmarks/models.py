"""The models' errors against simulations long enough for their noise not to matter."""

import pandas as pd
import yaml

from benchmarks.common import data, demo, show, workspace
from tests.studies import ROOT

RUNS = 2000


def yale_with_keystrokes(matcher):
    face = {
        "images": "faces/yale_b",
        "pattern": "yaleB{subject}/{sample}.png",
        "matcher": matcher,
        "cropped": True,
    }
    typing = yaml.safe_load((ROOT / "config/keystrokes.yaml").read_text())["views"]["typing"]
    return {
        "data": str(data()),
        "views": {matcher: face, "typing": typing | {"samples_per_subject": 50}},
        "systems": {f"yale_{matcher}": {"views": [matcher, "typing"], "chimeric": True}},
    }


def main():
    synthetic = demo()
    del synthetic["systems"]["faces"], synthetic["views"]["surf"], synthetic["views"]["uclbp"]
    del synthetic["systems"]["M1"], synthetic["systems"]["M3"], synthetic["views"]["thumb"]
    long = {
        "thresholds": {"fractions": [0.2, 1.0]},
        "simulation": {"runs": RUNS, "policies": ["self", "co"]},
    }
    tables = []
    for study in synthetic, yale_with_keystrokes("uclbp"), yale_with_keystrokes("pca"):
        with workspace() as place:
            assert place.run(study | long, "models", cores=2).jobs
            tables.append(place.table("model_error"))
    errors = pd.concat(tables)
    keys = ["system", "policy", "model"]
    worst = errors[errors["fraction"] == 1].groupby(keys)[["max_frr_error", "max_size_error"]].max()
    show([*keys, "FRR error", "Size error"], worst.reset_index().to_numpy().tolist())
    lax = errors[(errors["fraction"] < 1) & (errors["model"] == "refined")]
    ratios = lax.assign(ratio=lax["impostors_predicted"] / lax["impostors_simulated"])
    ranges = ratios.groupby(["system", "policy"])["ratio"].agg(["min", "max"]).reset_index()
    show(
        ["system", "policy", "Impostors predicted / simulated, least", "most"],
        ranges.to_numpy().tolist(),
    )
