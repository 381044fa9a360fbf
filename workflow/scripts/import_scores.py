import logging
from pathlib import Path

from coupdate.pipeline.job import running
from coupdate.config.views import ScoreView
from coupdate.pipeline.shelf import take
from coupdate.scores.importing import import_scores
from coupdate.scores.store import write_store

with running(snakemake) as job:
    listing = job.listing(snakemake.wildcards.view)
    folder = job.draft(Path(snakemake.output[0]).parent)
    if not take(Path(listing["shelved"]), folder):
        logging.info("Parsing %s", listing["view"]["scores"])
        imported = import_scores(ScoreView(**listing["view"]), listing["excluded"])
        write_store(folder, imported.samples, imported.about, imported.pairs.in_blocks())
