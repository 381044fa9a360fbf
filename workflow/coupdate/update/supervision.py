"""What a supervisor needs: who let each sample in, and which samples to look at first."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from coupdate.update.population import Population
from coupdate.update.review import suspicion
from coupdate.update.simulator import History
from coupdate.update.streams import Streams

RUNS_REVIEWED = 20
ADMISSION_COLUMNS = "policy subject view submitted sample vouching_view vouched_by score impostor"
REVIEW_COLUMNS = "policy subject view rank sample suspicion impostor"


@dataclass
class Supervision:
    """The log and the list are of each subject's first run; their quality is over more runs."""

    population: Population
    list_length: int
    admissions: list[tuple] = field(default_factory=list)
    review_list: list[tuple] = field(default_factory=list)
    tallies: dict[tuple[str, str], Any] = field(default_factory=lambda: defaultdict(Counter))

    def __post_init__(self) -> None:
        self._ids = [table["sample"].tolist() for table in self.population.samples]

    def record(self, policy: str, subject: int, streams: Streams, history: History) -> None:
        for view, name in enumerate(self.population.views):
            labels = policy, self.population.members[subject].name, name
            self._log(labels, view, streams, history)
            remains = history.remains[:RUNS_REVIEWED, view]
            ranked = remains.sum(axis=1) - remains[:, : streams.enrolled].sum(axis=1).clip(min=1)
            self.tallies[policy, name].update(listed=ranked.clip(0, self.list_length).sum())
            has_impostors = (remains & ~streams.genuine[:RUNS_REVIEWED]).any(axis=1)
            for run in np.flatnonzero(ranked > 0).tolist():
                if run == 0 or has_impostors[run]:  # elsewhere the order changes no figure
                    self._review(labels, view, run, np.flatnonzero(remains[run]), streams)

    def _log(self, labels: tuple[str, ...], view: int, streams: Streams, history: History) -> None:
        judge = 1 - view if labels[0] == "co" else view
        for slot in np.flatnonzero(history.admitted[0, view])[streams.enrolled :]:
            voucher = history.voucher[0, judge, slot]
            self.admissions.append(
                (
                    *labels,
                    slot + 1 - streams.enrolled,
                    self._ids[view][streams.captures[0, view, slot]],
                    self.population.views[judge],
                    self._ids[judge][voucher] if voucher >= 0 else "",
                    history.score[0, judge, slot],
                    not streams.genuine[0, slot],
                )
            )

    def _review(
        self, labels: tuple[str, ...], view: int, run: int, slots: np.ndarray, streams: Streams
    ) -> None:
        gallery, impostor = streams.captures[run, view, slots], ~streams.genuine[run, slots]
        enrolled = max(1, int((slots < streams.enrolled).sum()))
        doubts = suspicion(self.population.scores[view], gallery, enrolled)
        ranked = enrolled + np.argsort(-doubts[enrolled:], kind="stable")
        listed, present = ranked[: self.list_length], int(impostor[ranked].sum())
        self.tallies[labels[0], labels[2]].update(
            impostors=present,
            found=int(impostor[listed].sum()),
            found_at_random=present * len(listed) / max(len(ranked), 1),
        )
        if run == 0:
            self.review_list += [
                (*labels, rank, self._ids[view][gallery[i]], doubts[i], impostor[i])
                for rank, i in enumerate(ranked, start=1)
            ]

    def tables(self) -> dict[str, pd.DataFrame]:
        quality = [
            {
                "policy": policy,
                "view": view,
                "listed": self.list_length,
                "precision": tally["found"] / tally["listed"],
                "recall": tally["found"] / tally["impostors"],
                "random_precision": tally["found_at_random"] / tally["listed"],
                "random_recall": tally["found_at_random"] / tally["impostors"],
            }
            for (policy, view), tally in self.tallies.items()
            if tally["impostors"]
        ]
        return {
            "admissions": pd.DataFrame(self.admissions, columns=ADMISSION_COLUMNS.split()),
            "review_list": pd.DataFrame(self.review_list, columns=REVIEW_COLUMNS.split()),
            "review_quality": pd.DataFrame(quality),
        }
