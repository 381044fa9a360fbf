from coupdate.pipeline.bundles import analysis
from coupdate.audit.findings import audit
from coupdate.scores.store import open_stores

with analysis(snakemake) as tables:
    (store,) = open_stores(snakemake.input.scores)
    tables |= audit(store)
