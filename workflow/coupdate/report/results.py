"""Everything a study found, as the report's sections ask for it."""

import json
from dataclasses import dataclass
from itertools import cycle
from pathlib import PurePath
from typing import Any

import pandas as pd

from coupdate.audit.wording import doubt
from coupdate.config.simulation import Simulation
from coupdate.decision.wording import VerdictEntry, without_verdict
from coupdate.stages import STAGES


@dataclass(frozen=True, eq=False)
class Results:
    tables: dict[str, pd.DataFrame]
    about: dict[str, Any]

    @property
    def config(self) -> dict[str, Any]:
        return self.about["config"]

    @property
    def systems(self) -> dict[str, dict[str, Any]]:
        return self.config["systems"]

    @property
    def top_fraction(self) -> float:
        return max(self.config["thresholds"]["fractions"])

    @property
    def colours(self) -> dict[str, str]:
        from coupdate.report.plotting import VIEW_COLOURS  # decision.json needs no matplotlib

        return dict(zip(self.config["views"], cycle(VIEW_COLOURS)))

    def title(self, system: str) -> str:
        """A system's name, with its views' where they differ."""
        views = self.systems[system]["views"]
        return system if views == [system] else f"{system} ({', '.join(views)})"

    def describe(self, system: str) -> str:
        """What a system is, in a sentence."""
        views = [f"{view} ({self.source(view)})" for view in self.systems[system]["views"]]
        together = ", decided together" if len(views) > 1 else ""
        paired = (
            ", from unrelated people paired at random" if self.systems[system]["chimeric"] else ""
        )
        return f"{' and '.join(views)}{together}{paired}."

    def source(self, name: str) -> str:
        """Where a view's scores come from."""
        view = self.config["views"][name]
        if "scores" in view:
            return f"scores in {PurePath(view['scores']).name}"
        if "features" in view:
            return f"{view['metric']} scores of the vectors in {PurePath(view['features']).name}"
        return f"the {view['matcher']} matcher on {'images' if 'images' in view else 'templates'}"

    def pairing(self, system: str) -> str:
        """How the simulation draws the samples of a system's views."""
        simulation = Simulation(**self.config["simulation"])
        return simulation.for_views(self.systems[system]["same_samples"]).pairing

    def rows(self, name: str, **where: object) -> pd.DataFrame:
        """The rows of a table with these values; none, if no job made the table."""
        if name not in self.tables:
            return pd.DataFrame(columns=list(where))
        return select(self.tables[name], **where)

    def lacking(self, stage: str) -> dict[str, str]:
        """The systems that could not have a stage, and why."""
        found = self.rows("unsupported", job=STAGES[stage].analyses[0].rule)
        late = dict(zip(found["system"], found["reason"], strict=True)) if len(found) else {}
        return self.about["lacking"][stage] | late

    @property
    def verdicts(self) -> list[VerdictEntry]:
        """An entry for each system, also for one whose data cannot give a verdict."""
        entries = {row.system: json.loads(row.entry) for row in self.rows("verdicts").itertuples()}
        for system, reason in self.lacking("decision").items():
            entries[system] = without_verdict(reason)
        costs = self.rows("audit_costs").to_dict("records")
        return [
            {"system": name, **entries[name]}
            | {"doubt": doubt(cost for cost in costs if cost["view"] in views)}
            for name, views in self.about["systems"]
        ]


def select(table: pd.DataFrame, **where: object) -> pd.DataFrame:
    """The rows in which each named column has the given value."""
    for column, value in where.items():
        table = table[table[column] == value]
    return table
