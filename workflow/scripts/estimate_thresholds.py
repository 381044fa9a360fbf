from coupdate.pipeline.bundles import analysis
from coupdate.evaluation.thresholds import zero_far_thresholds
from coupdate.scores.store import open_stores

with analysis(snakemake) as tables:
    (store,), params = open_stores(snakemake.input.scores), snakemake.params
    fraction = float(snakemake.wildcards.fraction)
    tables["thresholds"] = zero_far_thresholds(store, fraction, params.repeats, params.seed)
