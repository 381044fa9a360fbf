"""The updater's cohort normalisation, with the gallery's other subjects as the cohort."""

import numpy as np

from coupdate.classifiers.cells import row_blocks
from coupdate.classifiers.trials import Grid, Trials
from coupdate.parts.normalisation.cohort import Cohort
from coupdate.update.cohort import find_neighbours
from coupdate.update.records import NEIGHBOUR


def normalised(trials: Trials) -> Trials:
    """Each score, less the mean of the probe's best scores against other people.

    Neither the claimed account nor the visitor is among them, as if impostors were not enrolled.
    """
    grids = [trials.probes, trials.for_classifiers, trials.for_fusion]
    distinct = {id(grid): grid for grid in grids}
    done = {key: _normalised(grid, trials.gallery_subject) for key, grid in distinct.items()}
    return Trials(trials.views, trials.gallery_subject, *(done[id(grid)] for grid in grids))


def _normalised(grid: Grid, gallery_subject: np.ndarray) -> Grid:
    people, starts = np.unique(gallery_subject, return_index=True)
    count, result = min(Cohort.nearest, len(people) - 2), np.empty_like(grid.scores)
    for rows in row_blocks(grid):
        for view, scores in enumerate(grid.scores[:, rows]):
            best = np.fmax.reduceat(scores, starts, axis=1)
            nearest = np.empty((len(best), count + 1), NEIGHBOUR)
            find_neighbours(best, people, grid.subject[rows], nearest)
            found = np.where(np.isfinite(nearest["score"]), nearest["score"], np.nan)
            # Of one more than are needed, the claimed account is left out, or else the last.
            left_out = np.repeat(found[:, -1:], len(people) + 1, axis=1)
            np.put_along_axis(left_out, nearest["subject"], found, axis=1)
            offset = (found.sum(axis=1, keepdims=True) - left_out[:, gallery_subject]) / count
            result[view, rows] = scores - offset
    result[:, np.isnan(result).any(axis=0)] = np.nan
    return Grid(result, grid.subject)
