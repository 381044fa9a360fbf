"""Running the workflow as a user does, on small synthetic studies."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from coupdate.synthetic.folders import write_images

ROOT = Path(__file__).parents[1]
PATTERN = "{subject}/{session}_{sample}.png"
FACE = {"images": "images/face", "pattern": PATTERN, "matcher": "pca", "components": 8}
QUICK = {"thresholds": {"fractions": [1.0], "repeats": 2}, "simulation": {"runs": 4, "rounds": 4}}
VECTORS = QUICK | {"views": {"v": {"features": "v.csv"}}}


@dataclass
class Outcome:
    code: int
    text: str

    @property
    def jobs(self):
        """How many jobs of each rule ran."""
        assert self.code == 0, self.text[-3000:]
        return Counter(re.findall(r"Finished jobid: \S+ \(Rule: (\w+)\)", self.text))

    @property
    def error(self):
        assert self.code != 0, self.text[-3000:]
        assert "Traceback" not in self.text, self.text[-3000:]
        return self.text


@dataclass
class Workspace:
    path: Path
    home: Path = ROOT

    def images(self, subjects=5, traits=("face",)):
        write_images(self.path / "images", 1, subjects, 2, 3, list(traits))

    def vectors(self, subjects=6, samples=4, name="v.csv"):
        """A subject's vectors are the same in a table of any size."""
        draws = np.random.default_rng(0).normal(size=(subjects, 1 + samples, 12))
        table = pd.DataFrame((draws[:, :1] + 0.8 * draws[:, 1:]).reshape(-1, 12)).add_prefix("e")
        table.insert(0, "subject", [f"p{k // samples}" for k in range(len(table))])
        table.insert(1, "sample", [f"s{k % samples}" for k in range(len(table))])
        table.to_csv(self.path / name, index=False)
        return table

    def copy(self, path):
        shutil.copytree(self.path, path)
        return Workspace(path)

    def with_own_code(self):
        """Run from a copy of the checkout, which the test may edit."""
        self.home = self.path.with_name("checkout")
        for name in "workflow", "rules", "profiles":
            shutil.copytree(ROOT / name, self.home / name)
        shutil.copy(ROOT / "Snakefile", self.home)

    def coupdate(self, *arguments, **variables):
        return self.call([Path(sys.executable).with_name("coupdate"), *arguments], **variables)

    def command(self, config, *arguments, cores=1):
        (self.path / "study.yaml").write_text(yaml.safe_dump({"name": "study"} | config), "utf-8")
        snakemake = [sys.executable, "-m", "snakemake", "--configfile", "study.yaml"]
        return [*snakemake, "-c", str(cores), "-s", str(self.home / "Snakefile"), *arguments]

    def run(self, config, *arguments, cores=1):
        return self.call(self.command(config, *arguments, cores=cores))

    @property
    def environment(self):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return os.environ | {"PYTHONPATH": str(self.home / "workflow"), "PATH": path}

    def call(self, command, **variables):
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Outcome(done.returncode, done.stdout)

    @property
    def results(self):
        return self.path / "results" / "study"

    def table(self, name):
        return pd.read_csv(self.results / "tables" / f"{name}.csv", dtype={"subject": str})

    def tables(self):
        """Every table's text, timings aside."""
        return {
            path.stem: pd.read_csv(path, dtype=str).filter(regex="^(?!.*seconds)").to_csv()
            for path in (self.results / "tables").glob("*.csv")
        }
