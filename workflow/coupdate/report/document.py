"""The report: its sections in order, their figures, and the page."""

from base64 import b64encode
from collections import defaultdict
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
from coupdate.report.sections import claims, provenance, verdict
from coupdate.stages import STAGES

DEPLOYING, PAPERS, ABOUT = "For a deployer", "The papers' experiments", "About this report"


def _sections() -> Iterator[tuple[str, str, Callable[[Results], Iterator[Block]]]]:
    """Each one's part, its title, and the function that gives its blocks."""
    yield DEPLOYING, "Verdict", verdict.blocks
    yield PAPERS, "Claims", claims.blocks
    for stage in STAGES.values():
        part = PAPERS if stage.is_from_a_paper else DEPLOYING
        yield from ((part, title, resolve_name(name)) for title, name in stage.sections.items())
        if not stage.sections:
            yield part, stage.name.capitalize(), partial(_plain_tables, stage.tables)
    yield ABOUT, "Provenance", provenance.blocks


def _plain_tables(names: Iterable[str], results: Results) -> Iterator[Block]:
    for name in names:
        if len(rows := results.rows(name)):
            numeric = {column: (column, number) for column in rows.select_dtypes("number")}
            yield Table(name, rows, labels(*rows) | numeric, f"From tables/{name}.csv")


def write_report(results: Results, page: Path, figures: Path) -> None:
    """Write the page, and each figure into a new folder."""
    parts: dict[str, dict[str, list[Block]]] = defaultdict(dict)
    pictures = []
    for part, title, section in _sections():
        if blocks := list(section(results)):
            parts[part][title] = blocks
            pictures += [block for block in blocks if isinstance(block, Picture)]
    figures.mkdir()
    with ProcessPoolExecutor(thread_count()) as pool:
        widths = pool.map(partial(save, folder=figures), pictures)
        inches = {picture.name: width for picture, width in zip(pictures, widths, strict=True)}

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
    html = templates.get_template("page.html").render(
        config=results.config, parts=parts, inches=inches
    )
    page.write_text(html, encoding="utf-8")
