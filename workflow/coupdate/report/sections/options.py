"""The evidence behind the verdict."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from coupdate.report.blocks import (
    Block,
    Heading,
    Picture,
    Table,
    Text,
    labels,
    number,
    points,
    whole,
)
from coupdate.report.plotting import as_percent, finish, panels, policy_colour
from coupdate.report.results import Results
from coupdate.wording import percent, share

ALTERNATIVES = ("more_enrolment", "re_enrolment", "plain_fusion")


def blocks(results: Results) -> Iterator[Block]:
    for entry in (entry for entry in results.verdicts if "candidate" in entry):
        system = entry["system"]
        yield Heading(system)
        order = "in time order" if entry["order"] == "time" else "drawn with replacement"
        yield Text(
            f"Settings were chosen on {entry['search_subjects']} subjects. These figures are of the"
            f" other {entry['confirming_subjects']}, with attempts {order} and each scored before"
            " it is learnt from."
        )
        yield Table(
            f"options_{system}",
            results.rows("decision_options", system=system),
            labels("option")
            | {
                "frr": (f"FRR at FAR {share(entry['far'])}", percent),
                "change": ("Change, points", points),
                "recovered": ("Share of supervised gain", percent),
                "highest_far": ("Highest FAR", percent),
                "contaminated": ("Accounts contaminated", percent),
                "first_intrusion": ("First intrusion", whole),
                "subjects_worse": ("Subjects worse", percent),
                "gallery_size": ("Gallery", number),
            },
            "The recommended option is first. Supervised updating, which admits every genuine"
            " sample and no other, is the yardstick. The first intrusion is the median attempt,"
            " where there is one.",
        )
        yield Picture(
            f"timeline_{system}",
            partial(_draw, results.rows("decision_timeline", system=system)),
            "Each option over time, at the threshold frozen on the search subjects. Where the"
            " static gallery's errors rise, templates are going stale; where FAR rises, updating"
            " has a price.",
        )
        yield Table(
            f"subjects_{system}",
            results.rows("decision_subjects", system=system),
            labels("subject")
            | {
                "static_frr": ("Static FRR", percent),
                "frr": ("Updated", percent),
                "change": ("Change, points", points),
                "contaminated": ("Runs contaminated", percent),
            },
            "Each subject under the recommended option, those who lose most first",
            folded=True,
        )


def _draw(timeline: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 3, height=2.2)
    for ax, measure, title in zip(
        axes, ("eer", "frr", "far"), ("Mean EER a subject", "FRR", "FAR"), strict=True
    ):
        for option, rows in timeline[~timeline["option"].isin(ALTERNATIVES)].groupby(
            "option", sort=False
        ):
            ax.plot(rows["period"], rows[measure], ".-", color=policy_colour(option), label=option)
        ax.set_title(title)
        as_percent(ax.yaxis)
    return finish(figure, "Eighth of the stream", list(axes))
