from coupdate.files import atomic
from coupdate.pipeline.job import running
from coupdate.synthetic.folders import write_images

if __name__ == "__main__":  # worker processes may import this file
    with running(snakemake), atomic(snakemake.output.images) as folder:
        write_images(folder, **snakemake.params.settings)
