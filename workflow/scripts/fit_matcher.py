from coupdate.pipeline.fitted import matcher_for, samples_for
from coupdate.pipeline.job import running
from coupdate.scores.arrays import save_arrays
from coupdate.scores.shards import fit_matcher

with running(snakemake):
    model = fit_matcher(matcher_for(snakemake), *samples_for(snakemake))
    save_arrays(snakemake.output.model, **model)
