"""What each view holds, found out before any job starts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from coupdate.config.study import Study
from coupdate.config.views import (
    PATH_KEYS,
    FeatureView,
    FileView,
    ImageView,
    ScoreView,
    TemplateView,
    View,
)
from coupdate.errors import InputError, changed_meanwhile, suggest
from coupdate.files import digest, digest_file
from coupdate.matchers.registry import BUILT_IN, checked_options, matcher_class
from coupdate.parts import part_class
from coupdate.pipeline.code import Code
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.shelf import shelve
from coupdate.pipeline.watching import Memory, state_of
from coupdate.samples import resolution
from coupdate.samples.contents import sample_digest
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.exclusion import excluded_ids
from coupdate.samples.listing import STRAY, Listing, files_under, list_files
from coupdate.samples.sample import Sample, in_order
from coupdate.samples.tables import files_of
from coupdate.samples.templates import TemplateFiles
from coupdate.samples.vectors import read_vectors
from coupdate.scores import importing
from coupdate.scores.extent import Extent
from coupdate.scores.shards import Item
from coupdate.scores.systems import pair_subjects
from coupdate.wording import some

ROW_READER = "coupdate.samples.vectors:VectorRows"
PAIRED_BY = ["sample", "subject", "session", "capture", "date", "role", "status"]
TRAITS = {
    "symmetric": False,
    "comparisons_per_second": 10_000,
    "samples_per_second": 20,
    "extraction_mb": 500,
    "learns": False,
    "min_max": False,
    "negated_distance": False,
    "metric": None,
}
"""What a matcher may say of itself, and what is assumed when it does not."""

Traits = dict[str, Any]
"""One matcher's value for each key of TRAITS."""
ClassSpec = dict[str, Any]
"""The `name` of a matcher or a reader, and the `options` to make it with."""


@dataclass(frozen=True)
class Matching:
    """How a view's scores are to be computed."""

    matcher: ClassSpec
    """`name` and `options`, for make_matcher."""
    reader: ClassSpec
    """`name` (module:Class) and `options`."""
    samples: list[Sample]
    items: list[Item]
    training: list[Item]
    other_sources: dict[str, Any]
    """How samples are read, and digests of the files that options name, such as weights."""
    traits: Traits

    @property
    def classes(self) -> list[str]:
        """The code behind the features. A table's rows are known by their values, however read."""
        name: str = self.matcher["name"]
        matcher = BUILT_IN.get(name, name)
        return [matcher] if self.reader["name"] == ROW_READER else [matcher, self.reader["name"]]


@dataclass(frozen=True)
class Survey:
    counts: dict[str, int]
    """Samples of each subject. Empty for scores that name no subjects."""
    pairs: int
    data: str
    """A digest of all that was read."""
    files: list[str]
    states: dict[str, str]
    """Of those files whose contents no job checks as it reads them."""
    skipped: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    missing_pairs: int = 0
    missing_for_verdict: int = 0
    matching: Matching | None = None
    excluded: list[str] = field(default_factory=list)
    features: str = ""
    """How many a vector has, and their names."""
    samples: dict[str, list[str]] = field(default_factory=dict)
    """Of imported scores: the columns that order and pair their samples."""
    shelved: str = ""
    """Where imported scores wait for their job."""

    @property
    def extent(self) -> Extent:
        counts = self.counts.values()
        genuine = min(self.pairs, sum(count**2 for count in counts))
        missing = self.missing_pairs, self.missing_for_verdict
        return Extent(len(counts), sum(counts), genuine, self.pairs, *missing, bool(self.matching))


def check_settings(study: Study) -> None:
    """As much as can be checked without the data."""
    for key, kind, plugin in study.plugins:
        with _blaming(key):
            part_class(kind, plugin)
    for name, view in study.views.items():
        with _blaming(f"views.{name}"):
            if isinstance(view, FileView):
                matcher_of(view)


def survey_study(study: Study, layout: Layout) -> dict[str, Survey]:
    """Each view's survey, by name. Raises InputError for faults that show without matching."""
    surveys = {}
    for name in study.views:
        with _blaming(f"views.{name}"):
            memory = Memory(layout.work / "digests" / f"{name}.json")
            surveys[name] = _survey_view(name, study.located(name, layout.folder), memory, layout)
            memory.save()
    subjects = {subject for survey in surveys.values() for subject in survey.counts}
    for subject in set(study.report.subjects) - subjects:
        raise InputError(
            f"report.subjects: there is no subject '{subject}'. {suggest(subject, subjects)}"
        )
    for name, system in study.systems.items():
        ids = [list(surveys[view].counts) for view in system.views]
        if all(ids) and not pair_subjects(ids, system.chimeric, study.seed):
            examples = ", ".join(
                f"{view} has ids like '{own[0]}'"
                for view, own in zip(system.views, ids, strict=True)
            )
            raise InputError(
                f"systems.{name}: its views have no subject in common: {examples}. Make the ids"
                " agree or, to pair unrelated subjects, set chimeric: true."
            )
    return surveys


def _survey_view(name: str, view: View, memory: Memory, layout: Layout) -> Survey:
    excluded = sorted(set(excluded_ids(view, name)))
    if isinstance(view, ScoreView):
        survey = _survey_scores(view, excluded, memory, layout.work / "imported" / name)
    elif isinstance(view, FeatureView):
        survey = _survey_vectors(view, excluded)
    else:
        survey = _survey_files(view, excluded, memory)
    if len(survey.counts) == 1:
        raise InputError(
            f"all samples are of one subject, '{next(iter(survey.counts))}', so there are no "
            "impostors. Check which part of the name or which column is the subject."
        )
    if max(survey.counts.values(), default=2) < 2:
        raise InputError(
            "no subject has two samples, so there are no genuine scores. Check which part "
            "of the name or which column is the subject."
        )
    return survey


def matcher_of(view: FileView) -> ClassSpec:
    """The `name` and the checked `options` of the matcher that a view uses."""
    name = "templates" if isinstance(view, TemplateView) else view.matcher
    return {"name": name, "options": checked_options(name, view.options, type(view).model_fields)}


def traits_of(matcher: ClassSpec) -> Traits:
    """A value for each key of TRAITS: the matcher's own, or else the default."""
    instance = matcher_class(matcher["name"])(**matcher["options"])
    return {name: getattr(instance, name, default) for name, default in TRAITS.items()}


def _survey_files(view: ImageView | TemplateView, excluded: list[str], memory: Memory) -> Survey:
    if isinstance(view, TemplateView):
        folder, options = view.templates, view.model_dump(include={"xyt", "dpi", "trust_headers"})
        reader = {"name": "coupdate.samples.templates:TemplateFiles", "options": options}
    else:
        folder, reader = view.images, {"name": "coupdate.samples.images:ImageFiles", "options": {}}
    listing = list_files(folder, view).without(excluded)
    items = training = _items(folder, listing.samples, memory)
    if view.training:
        files = [Sample(name, "") for name in files_under(view.training) if not STRAY.search(name)]
        training = _items(view.training, files, memory)
    matcher = matcher_of(view)
    judged = items[:: 1 + len(items) // resolution.SAMPLES_JUDGED]
    files_judged = [(str(item.place), item.digest) for item in judged]
    if isinstance(view, TemplateView):
        resolution.check_templates(files_judged, TemplateFiles(**options))
    elif dpi := getattr(matcher_class(matcher["name"])(**matcher["options"]), "dpi", None):
        memory.recall(digest(files_judged, dpi), lambda: resolution.check_prints(files_judged, dpi))
    read = {str(item.place) for item in items + training} | set(filter(None, [view.manifest]))
    return _matched(matcher, reader, listing, items, training, sorted(read))


def _survey_vectors(view: FeatureView, excluded: list[str]) -> Survey:
    vectors = read_vectors(view)
    row_of = {sample: row for row, sample in enumerate(vectors.samples)}
    listing = Listing(in_order(vectors.samples, view.samples_per_subject), []).without(excluded)
    items = [Item(row_of[sample], vectors.digest(row_of[sample])) for sample in listing.samples]
    matcher = {"name": "vectors", "options": view.model_dump(include={"metric", "standardise"})}
    reader = {"name": ROW_READER, "options": {"view": view.model_dump()}}
    read = [*map(str, files_of(view.features)), *filter(None, [view.manifest])]
    survey = _matched(matcher, reader, listing, items, items, read)
    names = f" ({some(vectors.names)})" if vectors.names else ""
    if incomplete := int(np.isnan(vectors.values.sum(axis=1)).sum()):
        names += f"; {incomplete:,} row(s) lack one, and count as failures"
    return replace(survey, features=f"{vectors.values.shape[1]:,}{names}")


def _survey_scores(view: ScoreView, excluded: list[str], memory: Memory, shelf: Path) -> Survey:
    """Reads the whole file, so the answer is kept for as long as the file and the reader are."""
    given = filter(None, [view.scores, view.impostor_scores, view.manifest])
    paths = [str(file) for path in given for file in files_of(path)]
    states = {path: state_of(path) for path in paths}
    data = digest([memory.of(path, digest_file) for path in paths], *excluded)
    reader = Code().closure(classes=[importing.__name__]).digests
    key = digest(data, view.model_dump(exclude=set(PATH_KEYS)), reader)

    def contents() -> dict[str, Any]:
        imported = importing.import_scores(view, excluded)
        for path in (path for path in paths if state_of(path) != states[path]):
            raise changed_meanwhile(path)
        shelve(imported, shelf / key)
        named = imported.samples[PAIRED_BY][: None if imported.about.has_subjects else 0]
        return {
            "counts": Counter(named["subject"]),
            "samples": named.to_dict("list"),
            "pairs": len(imported.pairs.score),
            "remarks": imported.about.remarks,
            "missing_pairs": imported.missing_pairs,
            "missing_for_verdict": imported.missing_for_verdict,
        }

    found = memory.recall(key, contents)
    found = found | {"excluded": excluded, "shelved": str(shelf / key)}
    return Survey(data=data, files=paths, states=states, **found)


def _items(folder: str, samples: list[Sample], memory: Memory) -> list[Item]:
    paths = [str(Path(folder, sample.sample)) for sample in samples]
    digests = [memory.of(path, sample_digest) for path in paths]
    return list(map(Item, paths, digests, (sample.eyes for sample in samples)))


def _matched(
    matcher: ClassSpec,
    reader: ClassSpec,
    listing: Listing,
    items: list[Item],
    training: list[Item],
    files: list[str],
) -> Survey:
    named = [value for value in matcher["options"].values() if isinstance(value, str)]
    states = {path: state_of(path) for path in named if Path(path[:255]).is_file()}
    traits = traits_of(matcher)
    if training is not items and not traits["learns"]:
        raise InputError(f"the matcher '{matcher['name']}' learns nothing; remove 'training'.")
    other_sources = {path: digest_file(path) for path in states}
    for file in getattr(matcher_class(matcher["name"])(**matcher["options"]), "model_files", []):
        states[str(file)], other_sources[file.name] = state_of(file), digest_file(file)
    if reader["name"] != ROW_READER:
        other_sources |= reader["options"]
    samples = listing.samples
    copies = find_duplicates(samples, [item.digest for item in items])
    training = list({item.key: item for item in sorted(training, key=lambda i: i.key)}.values())
    learnt_from = training if traits["learns"] else []
    return Survey(
        Counter(sample.subject for sample in samples),
        len(samples) * (len(samples) - 1) // (2 if traits["symmetric"] else 1),
        digest(samples, [item.key for item in items], listing.skipped),
        files,
        states,
        listing.skipped,
        [f"{samples[index].sample}: {reason}" for index, reason in copies.items()],
        excluded=listing.excluded,
        matching=Matching(matcher, reader, samples, items, learnt_from, other_sources, traits),
    )


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
