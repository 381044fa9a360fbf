from coupdate.pipeline.job import running
from coupdate.scores.export import export_missing_pairs
from coupdate.scores.store import open_stores

with running(snakemake) as job:
    (store,) = open_stores(snakemake.input.scores)
    export_missing_pairs(store, job.draft(snakemake.output.pairs))
