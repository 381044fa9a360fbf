"""What each view holds, found out before any job starts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from coupdate.config.study import PATH_KEYS, Study
from coupdate.config.views import FeatureView, FileView, ImageView, ScoreView, TemplateView
from coupdate.errors import InputError
from coupdate.files import digest, digest_file, read_json, write_json
from coupdate.matchers.registry import BUILT_IN, checked_options, matcher_class
from coupdate.pipeline.code import Code
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.watching import remembered_digests
from coupdate.samples.contents import sample_digest
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.listing import STRAY, files_under, list_files
from coupdate.samples.sample import Sample, in_order
from coupdate.samples.tables import check_is_file
from coupdate.samples.vectors import read_vectors
from coupdate.scores import importing
from coupdate.scores.shards import Item

TRAITS = {
    "symmetric": False,
    "comparisons_per_second": 10_000,
    "samples_per_second": 20,
    "extraction_mb": 500,
    "learns": False,
    "min_max": False,
    "negated_distance": False,
}
"""What a matcher may say of itself, and what is assumed when it does not."""


@dataclass(frozen=True)
class Matching:
    """How a view's scores are to be computed."""

    matcher: dict[str, Any]
    """`name` and `options`, for make_matcher."""
    reader: dict[str, Any]
    """`name` (module:Class) and `options`."""
    samples: list[Sample]
    items: list[Item]
    training: list[Item]
    option_files: dict[str, str]
    """Digests of the files that options name, such as a plug-in's weights."""
    traits: dict[str, Any]

    @property
    def classes(self) -> list[str]:
        return [BUILT_IN.get(self.matcher["name"], self.matcher["name"]), self.reader["name"]]


@dataclass(frozen=True)
class Survey:
    counts: dict[str, int]
    """Samples of each subject."""
    pairs: int
    skipped: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    missing_pairs: int = 0
    has_subjects: bool = True
    matching: Matching | None = None
    source: str = ""
    """For imported scores, a digest of the files they come from."""

    @property
    def samples(self) -> int:
        return sum(self.counts.values())


def survey_view(study: Study, name: str, layout: Layout) -> Survey:
    view, memory = study.located(name), layout.work / "digests" / name
    with _blaming(name):
        if isinstance(view, ScoreView):
            survey = _survey_scores(view, memory)
        elif isinstance(view, FeatureView):
            survey = _survey_vectors(view)
        else:
            survey = _survey_files(view, memory)
        if survey.has_subjects and len(survey.counts) < 2:
            raise InputError(
                f"all samples are of one subject, '{next(iter(survey.counts))}', so there are no "
                "impostors. Check which part of the name or which column is the subject."
            )
        if survey.has_subjects and max(survey.counts.values()) < 2:
            raise InputError(
                "no subject has two samples, so there are no genuine scores. Check which part "
                "of the name or which column is the subject."
            )
    return survey


def matcher_of(view: FileView) -> dict[str, Any]:
    name = "templates" if isinstance(view, TemplateView) else view.matcher
    return {"name": name, "options": checked_options(name, view.options, type(view).model_fields)}


def _survey_files(view: ImageView | TemplateView, memory: Path) -> Survey:
    matcher = matcher_of(view)
    if isinstance(view, TemplateView):
        folder, options = view.templates, {"xyt": view.xyt, "dpi": view.dpi}
        reader = {"name": "coupdate.samples.templates:TemplateFiles", "options": options}
    else:
        folder, reader = view.images, {"name": "coupdate.samples.images:ImageFiles", "options": {}}
    listing = list_files(folder, view)
    items = training = _items(folder, listing.samples, memory / "samples.json")
    if view.training:
        files = [Sample(name, "") for name in files_under(view.training) if not STRAY.search(name)]
        training = _items(view.training, files, memory / "training.json")
    return _matched(matcher, reader, listing.samples, items, training, listing.skipped)


def _survey_vectors(view: FeatureView) -> Survey:
    vectors = read_vectors(view)
    row_of = {sample: row for row, sample in enumerate(vectors.samples)}
    samples = in_order(vectors.samples, view.samples_per_subject)
    items = [Item(row_of[sample], vectors.digest(row_of[sample])) for sample in samples]
    matcher = {
        "name": "vectors",
        "options": {"metric": view.metric, "standardise": view.standardise},
    }
    reader = {"name": "coupdate.samples.vectors:VectorRows", "options": {"view": view.model_dump()}}
    return _matched(matcher, reader, samples, items, items, [])


def _survey_scores(view: ScoreView, memory: Path) -> Survey:
    """Reads the whole file, so the answer is kept for as long as the file and the reader are."""
    paths = [path for path in (view.scores, view.impostor_scores, view.manifest) if path]
    for path in paths:
        check_is_file(path)
    settings = view.model_dump(exclude=set(PATH_KEYS))
    source = digest(remembered_digests(paths, memory / "files.json", digest_file), settings)
    key = digest(source, Code().digest(Path(importing.__file__)))
    kept = memory / "survey.json"
    if not (kept.exists() and key in read_json(kept)):
        imported = importing.import_scores(view)
        survey = Survey(
            dict(Counter(imported.samples["subject"])),
            len(imported.pairs.score),
            remarks=imported.about.remarks,
            missing_pairs=imported.missing_pairs,
            has_subjects=imported.about.has_subjects,
            source=source,
        )
        write_json(kept, {key: asdict(survey)})
    return Survey(**read_json(kept)[key])


def _items(folder: str, samples: list[Sample], memory: Path) -> list[Item]:
    paths = [str(Path(folder, sample.sample)) for sample in samples]
    digests = remembered_digests(paths, memory, sample_digest)
    return list(map(Item, paths, digests, (sample.eyes for sample in samples)))


def _matched(
    matcher: dict[str, Any],
    reader: dict[str, Any],
    samples: list[Sample],
    items: list[Item],
    training: list[Item],
    skipped: list[str],
) -> Survey:
    instance = matcher_class(matcher["name"])(**matcher["options"])
    traits = {name: getattr(instance, name, default) for name, default in TRAITS.items()}
    if training is not items and not traits["learns"]:
        raise InputError(f"the matcher '{matcher['name']}' learns nothing; remove 'training'.")
    named = [value for value in matcher["options"].values() if isinstance(value, str)]
    option_files = {path: digest_file(path) for path in named if Path(path[:255]).is_file()}
    copies = find_duplicates(samples, [item.digest for item in items])
    return Survey(
        Counter(sample.subject for sample in samples),
        pairs=len(samples) * (len(samples) - 1) // (2 if traits["symmetric"] else 1),
        skipped=skipped,
        duplicates=[f"{samples[index].sample}: {reason}" for index, reason in copies.items()],
        matching=Matching(matcher, reader, samples, items, training, option_files, traits),
    )


def check_matchers(study: Study) -> None:
    """As much of a survey as can be done before the images exist."""
    for name, view in study.views.items():
        with _blaming(name):
            if isinstance(view, FileView):
                matcher_of(view)


@contextmanager
def _blaming(view: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"views.{view}: {error}") from None
