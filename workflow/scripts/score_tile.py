from pathlib import Path

from coupdate.pipeline.job import running
from coupdate.pipeline.fitted import matcher_for
from coupdate.scores.arrays import save_arrays
from coupdate.scores.shards import Shard
from coupdate.scores.tiles import score_tile

with running(snakemake) as job:
    matcher = matcher_for(job.listing(), snakemake.input.model)
    rows = Shard.load(snakemake.input.rows)
    tiles = {
        Path(p).stem: score_tile(matcher, rows, Shard.load(p)) for p in snakemake.input.columns
    }
    save_arrays(job.draft(snakemake.output.tile), **tiles)
