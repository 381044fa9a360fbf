from coupdate.pipeline.fitted import matcher_for, samples_for
from coupdate.pipeline.job import running
from coupdate.scores.shards import extract_shard

with running(snakemake):
    extract_shard(matcher_for(snakemake), *samples_for(snakemake)).save(snakemake.output.shard)
