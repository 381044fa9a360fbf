from coupdate.evaluation.summary import evaluate
from coupdate.pipeline.bundles import analysis
from coupdate.scores.store import Store

with analysis(snakemake) as tables:
    tables |= evaluate(Store(snakemake.input.scores[0]), snakemake.params.seed)
