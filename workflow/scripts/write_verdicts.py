from coupdate.files import write_json
from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.results import Results

with running(snakemake):
    results = Results(read_bundles(snakemake.input.parts), {"needs": snakemake.params.needs})
    write_json(snakemake.output.decision, results.verdicts, indent=2)
