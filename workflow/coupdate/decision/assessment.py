"""An option's FRR at a given FAR, and its risk, from a cohort's records."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coupdate.decision.cohort import PERIODS, Record
from coupdate.decision.options import Option
from coupdate.evaluation.rates import Scores, error_rates

GRID = 2.0 ** (np.arange(-12, 13) / 3)
"""FARs, as multiples of the one asked for, between which resampled curves are interpolated."""


@dataclass(frozen=True)
class Assessment:
    """Subjects count equally, and rates are means over the views."""

    option: Option
    far: float
    thresholds: np.ndarray
    """For each view, the accept threshold that gives that FAR over the whole stream."""
    curves: np.ndarray
    """[(FAR, FRR), view, subject, threshold], by rising FAR."""
    first_intrusion: np.ndarray
    """[subject, run]."""
    gallery_size: float

    def frr(self, drawn: np.ndarray) -> np.ndarray:
        """At the FAR asked for, with the threshold set anew for each row of subjects' counts."""
        far, frr = np.moveaxis(drawn @ self.curves / drawn.sum(axis=1)[:, None], 1, 2)
        return np.array(
            [
                np.mean([np.interp(self.far, *view) for view in zip(*row, strict=True)])
                for row in zip(far, frr, strict=True)
            ]
        )

    @cached_property
    def mean_frr(self) -> float:
        return float(self.frr(np.ones((1, len(self.first_intrusion))))[0])

    @property
    def subject_frr(self) -> np.ndarray:
        """Each subject's share of `mean_frr`, which is their mean."""
        return np.mean(
            [
                [np.interp(self.far, far.mean(axis=0), own) for own in frr]
                for far, frr in zip(*self.curves, strict=True)
            ],
            axis=0,
        )

    @property
    def contaminated(self) -> np.ndarray:
        """For each subject, the share of runs in which an impostor was admitted."""
        return np.isfinite(self.first_intrusion).mean(axis=1)


def assess(option: Option, records: list[Record], far: float) -> Assessment:
    curves, thresholds = [], []
    for view in range(len(records[0].genuine)):
        impostors = [Scores(np.sort(record.impostor[view], axis=None)) for record in records]
        genuines = [Scores(np.sort(record.genuine[view])) for record in records]
        pooled = Scores(np.sort(np.concatenate([each.values for each in impostors])))
        thresholds.append(pooled.passing(far))
        grid = np.concatenate([pooled.passing(np.r_[0, far * GRID]), [-np.inf]]).astype(np.float32)
        curves.append(
            [
                [1 - each.up_to(grid) / each.count for each in impostors],
                [each.up_to(grid) / max(each.count, 1) for each in genuines],
            ]
        )
    return Assessment(
        option,
        far,
        np.array(thresholds),
        np.swapaxes(curves, 0, 1),
        np.array([record.first_intrusion for record in records]),
        float(np.mean([record.gallery_size for record in records])),
    )


def timeline(records: list[Record], thresholds: np.ndarray) -> Iterator[dict[str, float]]:
    """FAR and FRR at frozen thresholds, and the subjects' mean EER, in each period."""
    for period in range(PERIODS):
        far, frr, eer = [], [], []
        for record in records:
            for genuine, impostor, threshold in zip(
                record.genuine[:, record.period == period],
                record.impostor[:, period],
                thresholds,
                strict=True,
            ):
                far.append((impostor > threshold).mean())
                if len(genuine):
                    frr.append((genuine <= threshold).mean())
                    eer.append(error_rates(genuine, impostor).eer)
        yield {
            "period": period + 1,
            **{
                name: float(np.mean(values or np.nan))
                for name, values in (("far", far), ("frr", frr), ("eer", eer))
            },
        }
