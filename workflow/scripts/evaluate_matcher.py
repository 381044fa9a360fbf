from coupdate.pipeline.bundles import analysis
from coupdate.evaluation.summary import evaluate
from coupdate.scores.store import open_stores

with analysis(snakemake) as tables:
    (store,) = open_stores(snakemake.input.scores)
    tables |= evaluate(store, snakemake.params.seed)
