"""What was run on what data, and what was left out."""

from collections.abc import Iterator

from coupdate.report.blocks import Block, Table, Text, labels, whole
from coupdate.report.results import Results


def blocks(results: Results) -> Iterator[Block]:
    """A table of the views, any warnings about them, and the samples and subjects left out."""
    if results.config["synthetic"]:
        yield Text(
            "All images in this study are synthetic. Its figures show the method, not real faces or"
            " fingers."
        )
    views = results.rows("matchers")
    yield Table(
        "views",
        views[["view", "subjects", "samples", "failed_samples", "duplicate_samples"]].assign(
            source=views["view"].map(results.source),
            skipped=views["view"].map(results.about["skipped"]),
        ),
        labels("view", "source")
        | {
            "subjects": ("Subjects", whole),
            "samples": ("Samples", whole),
            "failed_samples": ("Failures to acquire", whole),
            "duplicate_samples": ("Duplicates left out", whole),
            "skipped": ("Other files skipped", whole),
        },
        "A view is one way of scoring the samples. A failure to acquire is a sample that gave no"
        " features, such as a photo with no face.",
    )
    if chimeric := [name for name, system in results.systems.items() if system["chimeric"]]:
        yield Text(
            f"Chimeric: {', '.join(chimeric)}. The views are of unrelated people paired at "
            "random, so they are independent by construction, which flatters co-update and fusion.",
            "notice",
        )
    for remark in results.rows("remarks").itertuples():
        yield Text(f"{remark.view}: {remark.remark}", "notice")
    samples = results.rows("samples")
    if len(samples) and len(unused := samples[samples["status"] != "ok"]):
        columns = labels("view", "sample", "status", "reason")
        yield Table(
            "unused_samples", unused, columns, f"Samples that were not scored: {len(unused)}", True
        )
    if len(left_out := results.rows("left_out", fraction=results.top_fraction)):
        caption = f"Subjects that were not simulated: {len(left_out)}"
        yield Table("left_out", left_out, labels("system", "subject", "reason"), caption, True)
