from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.files import write_json
from coupdate.report.results import Results

with running(snakemake) as job:
    tables = read_bundles([*snakemake.input.parts, *snakemake.input.audits])
    results = Results(tables, dict(snakemake.params))
    write_json(job.draft(snakemake.output.decision), results.verdicts, indent=2)
