# From the checkout: micromamba create -f environment.yml
name: coupdate
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:  # conda-forge has no Snakemake; pyproject.toml lists every dependency
      - --constraint requirements.lock
      - --editable .
