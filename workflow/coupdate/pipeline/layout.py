"""Where each job's files go."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from coupdate.config.study import Study

TABLES = {
    "matchers": {
        "matchers": (
            "view genuine impostor failed_samples eer zero_far frr_at_far_1e-3 frr_at_far_1e-4"
        ),
        "det": "view far frr",
        "samples": "view sample subject",
    },
    "thresholds": {"thresholds": "view fraction repeat subject threshold"},
    "simulations": {
        "update_curves": (
            "system policy view fraction submitted gallery_size impostors_in_gallery "
            "frr far roc_error_area"
        ),
        "admissions": "system policy view fraction subject submitted sample",
        "review_list": "system policy view fraction subject rank sample",
        "review_quality": "system policy view fraction listed precision recall",
    },
    "models": {
        "model_error": "system policy view fraction model max_size_error max_frr_error",
        "model_curves": "system policy view fraction model submitted",
        "clusters": "system view subject samples clusters isolated dominant_size",
        "graph_nodes": "system view subject sample cluster degree reach enrolment_rank",
        "first_template": "system policy view subject best_frr mean_frr worst_frr",
        "design": "system policy view target_frr answer attempts gallery_size limit_frr",
        "independence": "system correlation p_value",
    },
    "classifiers": {
        "classifiers": (
            "system protocol view gar_at_far_1e-4 far frr train_seconds updates "
            "pseudo_label_precision"
        ),
        "classifier_roc": "system protocol view far frr",
        "classifier_effects": "system protocol baseline view measure change",
        "pseudo_labels": "system protocol view label progress given precision",
        "confidence_sweep": "system confidence view",
        "view_correlation": "system genuine impostor",
    },
    "decision": {
        "decision_options": "system option settings frr change change_low change_high recovered",
        "decision_search": "system option settings change contaminated",
        "decision_timeline": "system option period far frr eer",
        "decision_subjects": "system subject static_frr frr change contaminated",
    },
}
"""For each target, its CSV files and their leading columns."""

SHARED = {"fit_matcher": ".npz", "extract_features": ".npz", "score_tile": ".npz"}
"""Rules whose outputs go to the cache, with their file endings."""
PUBLISHED = {
    "generate_images": "synthetic",
    "write_scores": "scores/{job}",
    "import_scores": "scores/{job}",
    "list_missing_pairs": "missing_pairs/{job}.csv",
    "write_verdicts": "decision.json",
    "write_report": "report.html",
}
"""Rules whose outputs have fixed names. Any other output's name holds a digest of its sources."""


@dataclass(frozen=True)
class Layout:
    folder: str
    cache: str

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study.folder, str(Path(study.cache).expanduser()))

    @property
    def work(self) -> Path:
        return Path(self.folder, ".work")

    @property
    def start_marker(self) -> Path:
        """Written as each run starts, so it is newer than every output."""
        return self.work / "started"

    def output(self, rule: str, job: str = "{job}") -> str:
        if rule in SHARED:
            return f"{self.cache}/{rule}/{job}{SHARED[rule]}"
        if rule in PUBLISHED:
            return f"{self.folder}/{PUBLISHED[rule].format(job=job)}"
        return f"{self.work}/parts/{rule}/{job}.zip"

    def tables(self, target: str) -> dict[str, str]:
        return {name: f"{self.folder}/tables/{name}.csv" for name in TABLES[target]}

    def version(self, rule: str, job: str) -> Path:
        """Holds the key of what a fixed name now contains."""
        return self.work / "versions" / rule / job
