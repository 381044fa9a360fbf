"""The classifier-update paper's scale, from synthetic images to tables, on two cores."""

import time

from benchmarks.classifiers import show_protocols
from benchmarks.common import show, stage_costs, workspace
from tests.studies import PATTERN


def main():
    face = {"images": "face", "pattern": PATTERN, "cropped": True}
    study = {
        "synthetic": {
            "subjects": 1833,
            "sessions": 11,
            "samples_per_session": 1,
            "traits": ["face"],
        },
        "views": {name: face | {"matcher": name} for name in ("surf", "uclbp")},
        "systems": {"faces": {"views": ["surf", "uclbp"]}},
    }
    with workspace() as place:
        start = time.perf_counter()
        assert place.run(study, "matchers", "classifiers", cores=2).jobs
        print(f"20,163 faces in {(time.perf_counter() - start) / 60:.1f} minutes\n")
        show(
            ["Rule", "Jobs", "Seconds", "Peak MB"],
            stage_costs(place).reset_index().to_numpy().tolist(),
        )
        show_protocols(place.table("classifiers"))
