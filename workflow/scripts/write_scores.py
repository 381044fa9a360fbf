import logging

from coupdate.pipeline.job import running
from coupdate.samples.sample import Sample
from coupdate.scores.assembly import assemble
from coupdate.scores.store import About

with running(snakemake):
    listing, traits = snakemake.params.listing, snakemake.params.traits
    logging.info(
        "%d samples; %d other files skipped", len(listing["keys"]), len(listing["skipped"])
    )
    for name in listing["skipped"]:
        logging.info("Skipped %s", name)
    assemble(
        snakemake.output.scores,
        [Sample(*fields) for fields in listing["samples"]],
        listing["keys"],
        snakemake.input.shards,
        snakemake.params.parts,
        About(traits["symmetric"], slope=-1 if traits["negated_distance"] else 1),
        traits["min_max"],
    )
