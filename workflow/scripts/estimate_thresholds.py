from coupdate.evaluation.thresholds import zero_far_thresholds
from coupdate.pipeline.bundles import analysis
from coupdate.scores.store import Store

with analysis(snakemake) as tables:
    params = snakemake.params
    tables["thresholds"] = zero_far_thresholds(
        Store(snakemake.input.scores[0]), params.labels["fraction"], params.repeats, params.seed
    )
