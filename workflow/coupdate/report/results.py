"""Everything a study found, as the report's sections ask for it."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

RULES = {
    "simulations": "simulate_updates",
    "models": "compare_models",
    "classifiers": "update_classifiers",
    "decision": "search_policies",
}


@dataclass(frozen=True)
class Results:
    tables: dict[str, pd.DataFrame]
    about: dict[str, Any]

    @property
    def config(self) -> dict[str, Any]:
        return self.about["config"]

    @property
    def systems(self) -> dict[str, dict[str, Any]]:
        return self.about["systems"]

    @property
    def top_fraction(self) -> float:
        return max(self.config["thresholds"]["fractions"])

    def rows(self, name: str, **where: Any) -> pd.DataFrame:
        """The rows of a table with these values; none, if no job made the table."""
        if name not in self.tables:
            return pd.DataFrame(columns=list(where))
        return select(self.tables[name], **where)

    def lacking(self, analysis: str) -> dict[str, str]:
        """The systems that could not have an analysis, and why."""
        planned = {name: needs[analysis] for name, needs in self.about["needs"].items()}
        found = self.rows("unsupported", job=RULES[analysis])
        late = dict(zip(found["system"], found["reason"], strict=True)) if len(found) else {}
        return {name: reason for name, reason in (planned | late).items() if reason}

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        """An entry for each system, also for one whose data cannot give a verdict."""
        entries = {row.system: json.loads(row.entry) for row in self.rows("verdicts").itertuples()}
        for system, reason in self.lacking("decision").items():
            entries[system] = {
                "verdict": "not_enough_data",
                "reason": reason,
                "policy": "static",
                "thresholds": {},
            }
            entries[system] |= dict.fromkeys(["gallery_cap", "frr_change", "frr_change_interval"])
        return [{"system": system, **entries[system]} for system in self.about["needs"]]


def select(table: pd.DataFrame, **where: Any) -> pd.DataFrame:
    for column, value in where.items():
        table = table[table[column] == value]
    return table
