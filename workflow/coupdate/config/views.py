"""Views: the ways to score a population's samples."""

from typing import Any, Literal, Self

from pydantic import model_validator

from coupdate.config.section import Count, Positive, Section
from coupdate.errors import suggest

PATH_KEYS = (
    "images",
    "templates",
    "features",
    "scores",
    "impostor_scores",
    "manifest",
    "training",
    "exclude",
)
COLUMN_KEYS = (
    *("subject", "session", "sample", "date", "quality", "group", "columns", "ignore"),
    *("probe", "reference", "score", "probe_subject", "reference_subject"),
)


class AnyView(Section):
    exclude: list[str] | str = []
    """The ids of samples or subjects to leave out, or a table of them such as the audit's."""

    @property
    def paths(self) -> dict[str, str]:
        """The files and folders that it names, by their keys."""
        given = {key: getattr(self, key, None) for key in PATH_KEYS}
        return {key: path for key, path in given.items() if path and isinstance(path, str)}


class FileView(AnyView):
    """One file a sample, found by a pattern or listed in a manifest."""

    takes_options = True

    pattern: str | None = None
    manifest: str | None = None
    matcher: str = "minutiae"
    training: str | None = None
    samples_per_subject: Count | None = None
    options: dict[str, Any] = {}

    @model_validator(mode="after")
    def _one_way_to_list(self) -> Self:
        if self.pattern and self.manifest:
            raise ValueError("give 'pattern' or 'manifest', not both")
        return self


class ImageView(FileView):
    images: str


class TemplateView(FileView):
    templates: str
    matcher: Literal["minutiae"] = "minutiae"
    xyt: Literal["nist", "m1"] = "nist"
    dpi: Positive = 500
    trust_headers: bool = True


class FeatureView(AnyView):
    features: str
    manifest: str | None = None
    subject: str = "subject"
    session: str | None = None
    sample: str | None = None
    date: str | None = None
    quality: str | None = None
    group: str | None = None
    columns: list[str] | None = None
    ignore: list[str] = []
    metric: Literal["cosine", "euclidean", "manhattan", "chi_square"] = "cosine"
    standardise: bool = False
    decimal: Literal[".", ","] | None = None
    samples_per_subject: Count | None = None


class ScoreView(AnyView):
    scores: str
    format: Literal["table", "matrix", "bob", "bozorth3", "lists", "trials"] = "table"
    higher_is: Literal["similar", "different"]
    impostor_scores: str | None = None
    pattern: str | None = None
    manifest: str | None = None
    probe: str | None = None
    reference: str | None = None
    score: str | None = None
    probe_subject: str | None = None
    reference_subject: str | None = None
    failure_score: float | None = None
    symmetric: bool = False
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="before")
    @classmethod
    def _direction_is_stated(cls, given: Any) -> Any:
        if "higher_is" not in given and given.keys() <= cls.model_fields.keys():
            raise ValueError(
                "say which way the scores run: 'higher_is: similar' for similarities, "
                "'higher_is: different' for distances"
            )
        return given

    @model_validator(mode="after")
    def _second_file_is_a_list(self) -> Self:
        if self.impostor_scores and self.format != "lists":
            raise ValueError("'impostor_scores' goes with 'format: lists'")
        return self


View = ImageView | TemplateView | FeatureView | ScoreView

KINDS: dict[str, type[View]] = {
    "images": ImageView,
    "templates": TemplateView,
    "features": FeatureView,
    "scores": ScoreView,
}


def parse_view(given: Any) -> View:
    """A validated view, whose kind is told by the one key of KINDS that it has."""
    keys = [str(key) for key in given] if isinstance(given, dict) else []
    kinds = [kind for kind in KINDS if kind in keys]
    if len(kinds) == 1:
        return KINDS[kinds[0]].model_validate(given)
    for key in keys:
        if key not in KINDS and (hint := suggest(key, KINDS)).startswith("Did") and key != "score":
            raise ValueError(f"unknown key '{key}'. {hint}")
    raise ValueError(f"a view needs exactly one of the keys {', '.join(KINDS)}")
