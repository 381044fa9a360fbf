from coupdate.pipeline.job import running
from coupdate.pipeline.fitted import matcher_for, reader_for
from coupdate.scores.arrays import save_arrays
from coupdate.scores.shards import Item, fit_matcher

with running(snakemake) as job:
    listing = job.listing()
    items = [Item(*fields) for fields in listing["training"]]
    model = fit_matcher(matcher_for(listing), reader_for(listing), items)
    save_arrays(job.draft(snakemake.output.model), **model)
