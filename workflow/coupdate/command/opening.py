"""From a config file to its study's folder, without Snakemake."""

from pathlib import Path

from coupdate import SNAKEFILE
from coupdate.config.file import read_config
from coupdate.config.study import parse_study
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.run import GENERATED, Run


def open_study(config: str) -> Run:
    """The run of a validated config file, with its folders for results and the cache made."""
    study = parse_study(read_config(config), config)
    layout = Layout(Path(study.results), Path(study.cache_folder))
    layout.prepare(study.inputs(layout.folder))
    return Run(study, layout, SNAKEFILE.parent)


def has_data(run: Run) -> bool:
    """False while synthetic images are still to be generated."""
    return not run.study.synthetic or (run.layout.folder / GENERATED).exists()
