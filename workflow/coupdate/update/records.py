"""The plain data on which the step works."""

from typing import NamedTuple

import numpy as np

MOST_VIEWS = 2
ACCEPT, UPDATE, ANCHOR = range(3)
NOBODY = -1
BY_TABLE = -1
"""The metric of a source whose scores are looked up."""
MODEL_ROWS = 5
NO_SCORE = np.float32(-np.inf)

_EACH_VIEW = (MOST_VIEWS,)
ATTEMPT = np.dtype(
    [
        # Given to the step:
        ("captures", "i4", _EACH_VIEW),  # the sample of each view, as its source numbers them
        ("draws", "f4", _EACH_VIEW),  # uniform from 0 to 1
        ("number", "i4"),  # how many samples, the enrolment's too, came before
        ("owner", "i4"),  # the account's subject, who is left out of the cohort
        ("master", "i4"),  # the view whose turn it is to vouch for the other
        ("enrolling", "?"),
        ("vouched_for", "?"),  # a supervisor or a second factor would say that it is the owner
        # Filled in by the step, for the parts:
        ("quality", "f4", _EACH_VIEW),  # NaN where unknown
        ("time", "f8"),  # seconds since 1970, or NaN
        ("scores", "f4", _EACH_VIEW),
        ("score", "f8"),  # the system's: the sum of the views' scores, each over its scale
        ("update_margin", "f4"),  # the like sum of their margins over the update thresholds
        ("accepted", "?"),
        ("near_miss", "?"),  # rejected, but not by much
        ("trusted", "?"),  # vouched for, and the policy may know it
        # Of the view in hand:
        ("draw", "f4"),
        ("metric", "i4"),
        ("samples_learnt", "i4"),
        # What came of it:
        ("eligible", "u1", _EACH_VIEW),  # it passed the anchor and the quality gate, and is new
        ("nearest", "i4", _EACH_VIEW),  # the position of the best template
        ("voucher", "i4", _EACH_VIEW),  # that template's capture
        ("learnt", "u1", _EACH_VIEW),
        ("dropped", "i4", _EACH_VIEW),  # the `number` of a template that left
    ],
    align=True,
)

PartsRecord = np.record
"""A policy's parts, settings and current attempt. `recipe.PARTS` lists its fields."""
PartsArray = np.ndarray
"""An array of one PartsRecord, which is how Python hands it to compiled code."""

MEMBER = np.dtype(
    [
        ("capture", "i4"),
        ("number", "i4"),
        ("uses", "i4"),
        ("idle", "i4"),  # accepted attempts since it last matched best
        ("provisional", "?"),  # learnt from a near miss
        ("cleared", "?"),  # by a supervisor
    ],
    align=True,
)

CAPTURE = np.dtype(
    [("column", "i4"), ("own_row", "i8"), ("usable", "?"), ("quality", "f4"), ("time", "f8")],
    align=True,
)
NEIGHBOUR = np.dtype([("score", "f4"), ("subject", "i4")])


class Source(NamedTuple):
    """One view's scores: computed from `vectors`, or looked up in `panel` and `own`."""

    captures: np.ndarray
    """CAPTURE [capture]."""
    panel: np.ndarray = np.empty((1, 0, 0), np.float32)
    """[direction, capture, column]: with the column's capture as the probe and, unless the matcher
    is symmetric, as the reference."""
    own: np.ndarray = np.empty(0, np.float32)
    """For two captures of one subject, at the reference's `own_row` plus the probe."""
    metric: int = BY_TABLE
    vectors: np.ndarray = np.empty((1, 0), np.float32)
    cohort: np.ndarray = np.empty((1, 0), NEIGHBOUR)
    """NEIGHBOUR: each sample's nearest people in the cohort, highest score first."""
    rows: np.ndarray = np.empty(0, np.int32)
    """Each capture's row of `vectors` and of `cohort`. Empty where it has neither."""


class Holdings(NamedTuple):
    """What an account holds for one view."""

    members: np.ndarray
    """MEMBER, oldest first, with room to spare."""
    model: np.ndarray
    counts: np.ndarray
    """int32 [SIZE, SAMPLES_LEARNT]."""


SIZE, SAMPLES_LEARNT = range(2)


class Scratch(NamedTuple):
    """Memory for the step, which allocates none."""

    scores: np.ndarray
    mutual: np.ndarray
    uses: np.ndarray
    neighbours: np.ndarray


def captures_of(usable: np.ndarray, quality: object = np.nan, time: object = np.nan) -> np.ndarray:
    """CAPTURE records, each in the panel's column of its own number."""
    captures = np.zeros(len(usable), CAPTURE)
    captures["column"], captures["usable"] = np.arange(len(usable)), usable
    captures["quality"], captures["time"] = quality, time
    return captures
