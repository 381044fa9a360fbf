from coupdate.files import atomic
from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.export import leading_with, to_csv

with running(snakemake):
    columns = snakemake.params.columns
    tables = read_bundles(snakemake.input.parts, columns)
    for name, path in snakemake.output.items():
        with atomic(path) as draft:
            table = leading_with(tables.get(name), columns[name].split())
            draft.write_text(to_csv(table), encoding="utf-8")
