"""A whole study, validated before any job starts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PlainValidator, ValidationError, model_validator

from coupdate.config.classifiers import Classifiers
from coupdate.config.decision import Decision
from coupdate.config.section import Count, Name, Positive, Rate, Section
from coupdate.config.simulation import Simulation, Thresholds
from coupdate.config.views import ImageView, ScoreView, View, parse_view
from coupdate.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MOST_VIEWS = 8
MOST_ATTEMPTS = 10_000_000
BYTES_AN_ATTEMPT = 200
FUSIONS = {"fusion", "sum_fusion", "logistic_fusion", "likelihood_ratio_fusion"}


class System(Section):
    views: Annotated[list[str], Field(min_length=1, max_length=MOST_VIEWS)]
    chimeric: bool = False
    same_samples: bool | None = None


class Synthetic(Section):
    subjects: Annotated[int, Field(ge=2)] = 50
    sessions: Count = 6
    samples_per_session: Count = 5
    traits: list[Annotated[str, Field(pattern="^(face|thumb|index)$")]] = ["face", "thumb", "index"]


class Models(Section):
    target_frr: list[Rate] = [0.1, 0.05, 0.01]


class Report(Section):
    subjects: Annotated[list[str], Field(max_length=6)] = []
    thumbnails: bool = False


class Limits(Section):
    pairs: Count = 2_000_000_000
    hours: Positive = 2


class Study(Section):
    name: Name
    seed: int = 1
    data: str = "."
    cache: Annotated[str, Field(pattern=r"^[^{}]+$")] = "results/.cache"
    synthetic: Synthetic | None = None
    views: Annotated[dict[Name, Annotated[View, PlainValidator(parse_view)]], Field(min_length=1)]
    systems: dict[Name, System] = {}
    thresholds: Thresholds = Thresholds()
    simulation: Simulation = Simulation()
    classifiers: Classifiers = Classifiers()
    decision: Decision = Decision()
    models: Models = Models()
    report: Report = Report()
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _each_view_alone_by_default(self) -> Self:
        if not self.systems:
            self.systems.update({name: System(views=[name]) for name in self.views})
        return self

    @model_validator(mode="after")
    def _systems_use_known_views(self) -> Self:
        for name in self.views.keys() & FUSIONS:
            raise ValueError(f"views: '{name}' names a fused classifier; choose another name")
        current = self.decision.current
        if (
            current
            and current.system not in self.systems
            and (current.system or len(self.systems) > 1)
        ):
            hint = suggest(current.system or "", self.systems)
            raise ValueError(f"decision.current.system: say which system it runs on. {hint}")
        for name, system in self.systems.items():
            for view in system.views:
                if view not in self.views:
                    raise ValueError(
                        f"systems.{name}: there is no view '{view}'. {suggest(view, self.views)}"
                    )
            if len(set(system.views)) < len(system.views):
                raise ValueError(f"systems.{name}: its views must differ")
            if system.same_samples is None:
                folders = {self.views[view].paths.get("images") for view in system.views}
                shared = len(folders) == 1 and None not in folders and not system.chimeric
                self.systems[name] = system.model_copy(update={"same_samples": shared})
        return self

    @model_validator(mode="after")
    def _streams_fit_in_memory(self) -> Self:
        simulation = self.simulation
        if (attempts := simulation.runs * simulation.rounds * simulation.per_round) > MOST_ATTEMPTS:
            raise ValueError(
                f"simulation: runs x rounds x per_round is {attempts:,} attempts a subject, which"
                f" would take about {attempts * BYTES_AN_ATTEMPT / 1e9:,.0f} GB of memory. The"
                f" limit is {MOST_ATTEMPTS:,}; lower one of them."
            )
        return self

    @property
    def results(self) -> str:
        return f"results/{self.name}"

    @property
    def cache_folder(self) -> str:
        return str(Path(self.cache).expanduser())

    @property
    def imported_views(self) -> set[str]:
        return {name for name, view in self.views.items() if isinstance(view, ScoreView)}

    @property
    def plugins(self) -> list[tuple[str, str, str]]:
        """The key, the kind and the `module:Class` of each part of the user's own."""
        named = [("simulation.policies", "admission", name) for name in self.simulation.policies]
        named.append(("simulation.keep", "retention", self.simulation.keep))
        named += [(f"decision.{key}", kind, name) for key, kind, name in self.decision.parts]
        return [part for part in named if ":" in part[2]]

    def located(self, name: str, results: str | Path) -> View:
        """A view whose paths start from the working directory. `results` is the study's folder."""
        view = self.views[name]
        root = Path(results, "synthetic") if self.synthetic else Path(self.data).expanduser()
        given = view.paths
        found: dict[str, Any] = {
            k: str(root / Path(path).expanduser()) for k, path in given.items()
        }
        if isinstance(view, ImageView) and view.matcher == "dlib" and "models" in view.options:
            models = Path(self.data).expanduser() / Path(str(view.options["models"])).expanduser()
            found["options"] = view.options | {"models": str(models)}
        return view.model_copy(update=found)

    def inputs(self, results: str | Path) -> dict[str, str]:
        """The files and folders that the views name, by their keys."""
        views = {name: self.located(name, results) for name in self.views}
        return {
            f"views.{name}.{k}": path for name, v in views.items() for k, path in v.paths.items()
        }

    def as_config(self) -> dict[str, Any]:
        """Every setting, defaults included, as plain data."""
        views = {name: view.model_dump(exclude_none=True) for name, view in self.views.items()}
        return self.model_dump(exclude={"views"}) | {"views": views}


def parse_study(config: object, source: str = "the config") -> Study:
    """A validated study with defaults filled in. Raises InputError, which names `source`."""
    try:
        return Study.model_validate(config)
    except ValidationError as invalid:
        raise InputError(describe_errors(invalid, source)) from None


def describe_errors(invalid: ValidationError, source: str) -> str:
    """A line for each of pydantic's errors, with its source, its key and what is wrong."""
    return "\n".join(f"In {source}: {_describe(error)}" for error in invalid.errors())


def _describe(error: "ErrorDetails") -> str:
    place = ".".join(str(step) for step in error["loc"] if step != "[key]")
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "this key is required"
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"expected 'key: value' entries, not {error['input']!r}"
    else:
        problem = f"{error['msg']}, not {error['input']!r}"
    return f"{place}: {problem}" if place else problem
