"""The report: its sections in order, their figures, and the page."""

from base64 import b64encode
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from coupdate.parallel import thread_count
from coupdate.report.blocks import Picture
from coupdate.report.plotting import save
from coupdate.report.results import Results
from coupdate.report.sections import (
    claims,
    classifiers,
    data,
    graphs,
    matchers,
    models,
    options,
    provenance,
    simulations,
    thresholds,
    verdict,
)

SECTIONS = {
    "Verdict": verdict.blocks,
    "Data": data.blocks,
    "Matchers": matchers.blocks,
    "Thresholds": thresholds.blocks,
    "Options": options.blocks,
    "Clusters": graphs.blocks,
    "Simulations": simulations.blocks,
    "Models": models.blocks,
    "Classifiers": classifiers.blocks,
    "Claims": claims.blocks,
    "Provenance": provenance.blocks,
}


def write_report(results: Results, page: Path, figures: Path) -> None:
    sections = {
        title: found for title, blocks in SECTIONS.items() if (found := list(blocks(results)))
    }
    pictures = [b for blocks in sections.values() for b in blocks if isinstance(b, Picture)]
    figures.mkdir()
    with ProcessPoolExecutor(thread_count()) as pool:
        list(pool.map(partial(save, folder=figures), pictures))

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    templates.filters["png"] = lambda name: b64encode(
        (figures / f"{name}.png").read_bytes()
    ).decode()
    html = templates.get_template("page.html").render(config=results.config, sections=sections)
    page.write_text(html, encoding="utf-8")
