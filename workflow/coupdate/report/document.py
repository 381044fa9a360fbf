"""The report: its sections in order, their figures, and the page."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from coupdate.parallel import thread_count
from coupdate.report.blocks import Block, Picture, Table, labels, number
from coupdate.report.plotting import save
from coupdate.report.results import Results
from coupdate.report.sections import claims, data, provenance, verdict
from coupdate.stages import STAGES


def _sections() -> Iterator[tuple[str, Callable[[Results], Iterator[Block]]]]:
    yield from {"Verdict": verdict.blocks, "Data": data.blocks}.items()
    for stage in STAGES.values():
        yield from ((title, resolve_name(name)) for title, name in stage.sections.items())
        if not stage.sections:
            yield stage.name.capitalize(), partial(_plain_tables, stage.tables)
    yield from {"Claims": claims.blocks, "Provenance": provenance.blocks}.items()


def _plain_tables(names: Iterable[str], results: Results) -> Iterator[Block]:
    for name in names:
        if len(rows := results.rows(name)):
            numeric = {column: (column, number) for column in rows.select_dtypes("number")}
            yield Table(name, rows, labels(*rows) | numeric, f"From tables/{name}.csv")


def write_report(results: Results, page: Path, figures: Path) -> None:
    sections = {title: found for title, blocks in _sections() if (found := list(blocks(results)))}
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
