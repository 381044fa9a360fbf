"""What a stage's declaration says, and the jobs that follow from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from coupdate.config.study import Study
from coupdate.scores.extent import Extent, Extents
from coupdate.stages import costs, needs


@dataclass(frozen=True)
class Analysis:
    """A rule whose jobs each make a bundle of tables."""

    path: str
    """The rule's name, then {view} or {system}, and maybe {fraction} or {top_fraction}."""
    lacks: Callable[[Study, Extents], str | None] = needs.nothing
    """Why a job's views cannot have this analysis, or None if they can."""
    cost: Callable[[Study, list[Extent]], costs.Cost] = costs.reading

    @property
    def rule(self) -> str:
        return self.path.partition("/")[0]

    def jobs(self, study: Study, extents: Extents) -> Iterator[tuple[str, costs.Cost]]:
        """The path and the cost of each job that the data support."""
        fractions = study.thresholds.fractions
        for name, views in self.groups(study, extents).items():
            if self.lacks(study, views) is None:
                for fraction in fractions if "{fraction}" in self.path else fractions[-1:]:
                    path = self.path.format(
                        view=name, system=name, fraction=fraction, top_fraction=fraction
                    )
                    yield path, self.cost(study, list(views.values()))

    def groups(self, study: Study, extents: Extents) -> Mapping[str, Extents]:
        """The views of each view or system that the rule runs on."""
        if "{view}" in self.path:
            return {name: {name: extent} for name, extent in extents.items()}
        return {
            name: {view: extents[view] for view in system.views}
            for name, system in study.systems.items()
        }


@dataclass(frozen=True)
class Stage:
    name: str
    """Also the target that builds it."""
    analyses: list[Analysis]
    tables: dict[str, str]
    """The CSV files that it publishes, and the leading columns of each."""
    sections: dict[str, str] = field(default_factory=dict)
    """Its part of the report: titles, and the `module:function` that gives each one's blocks.
    With none, the report shows the tables as they are."""
    files: list[str] = field(default_factory=list)
    """What else its target builds."""
    is_from_a_paper: bool = False
    """Its sections then come in the report's second part."""

    def jobs(self, study: Study, extents: Extents) -> dict[str, costs.Cost]:
        return dict(job for analysis in self.analyses for job in analysis.jobs(study, extents))

    def lacking(self, study: Study, extents: Extents) -> dict[str, str]:
        """The views or systems that cannot have this stage, and why."""
        main = self.analyses[0]
        groups = main.groups(study, extents).items()
        return {name: reason for name, views in groups if (reason := main.lacks(study, views))}
