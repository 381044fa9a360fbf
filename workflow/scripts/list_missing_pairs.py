from coupdate.pipeline.job import running
from coupdate.scores.export import export_missing_pairs
from coupdate.scores.store import Store

with running(snakemake):
    export_missing_pairs(Store(snakemake.input.scores[0]), snakemake.output.pairs)
