from coupdate.pipeline.job import running
from coupdate.errors import changed_meanwhile
from coupdate.pipeline.fitted import matcher_for, reader_for
from coupdate.scores.shards import Item, extract_shard

with running(snakemake) as job:
    listing = job.listing()
    if not (members := listing["shards"][snakemake.wildcards.shard]):
        raise changed_meanwhile(snakemake.output.shard)
    matcher, items = matcher_for(listing, snakemake.input.model), [Item(*m) for m in members]
    extract_shard(matcher, reader_for(listing), items).save(job.draft(snakemake.output.shard))
