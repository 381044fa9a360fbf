from coupdate.config.views import ScoreView
from coupdate.pipeline.job import running
from coupdate.scores.importing import import_scores
from coupdate.scores.store import write_store

with running(snakemake):
    imported = import_scores(ScoreView(**snakemake.params.view))
    write_store(
        snakemake.output.scores, imported.samples, imported.about, imported.pairs.in_blocks()
    )
