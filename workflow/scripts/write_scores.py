import logging
from pathlib import Path

from coupdate.pipeline.job import running
from coupdate.samples.sample import Sample
from coupdate.scores.assembly import assemble
from coupdate.scores.shards import Item
from coupdate.scores.store import About

with running(snakemake) as job:
    listing = job.listing(view := snakemake.wildcards.view)
    traits, folder = listing["traits"], job.draft(Path(snakemake.output[0]).parent)
    for name in listing["skipped"]:
        logging.info("Skipped %s", name)
    assemble(
        view,
        folder,
        [Sample(*fields) for fields in listing["samples"]],
        [Item(*fields).key for fields in listing["items"]],
        snakemake.input.shards,
        snakemake.input.tiles,
        About(traits["symmetric"], slope=-1 if traits["negated_distance"] else 1),
        traits["min_max"],
    )
