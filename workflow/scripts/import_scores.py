from pathlib import Path

from coupdate.pipeline.job import running
from coupdate.config.views import ScoreView
from coupdate.scores.importing import import_scores
from coupdate.scores.store import write_store

with running(snakemake) as job:
    imported = import_scores(ScoreView(**job.listing(snakemake.wildcards.view)["view"]))
    folder = job.draft(Path(snakemake.output[0]).parent)
    write_store(folder, imported.samples, imported.about, imported.pairs.in_blocks())
