from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.export import leading_with, to_csv

with running(snakemake) as job:
    columns = snakemake.params.columns
    tables = read_bundles(snakemake.input.parts, columns)
    for name, path in snakemake.output.items():
        table = leading_with(tables.get(name), columns[name].split())
        job.draft(path).write_text(to_csv(table), encoding="utf-8")
