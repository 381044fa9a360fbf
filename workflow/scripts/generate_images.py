from pathlib import Path

from coupdate.pipeline.job import running
from coupdate.synthetic.folders import write_images

if __name__ == "__main__":  # worker processes may import this file
    with running(snakemake) as job:
        note, params = Path(snakemake.output.note), snakemake.params
        write_images(job.draft(note.parents[1] / "synthetic"), params.seed, **params.synthetic)
        job.draft(note).write_text("The images are in ../synthetic.\n")
