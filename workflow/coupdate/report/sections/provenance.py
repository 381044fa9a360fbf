"""What it takes to get these results again."""

from collections.abc import Iterator

import yaml

from coupdate.report.blocks import Block, Listing, Text
from coupdate.report.results import Results


def blocks(results: Results) -> Iterator[Block]:
    """The seed, the libraries' versions and the whole config."""
    versions = ", ".join(f"{name} {version}" for name, version in results.about["versions"].items())
    yield Text(f"Seed {results.config['seed']}. Made with {versions}.")
    config = yaml.safe_dump(
        results.config, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    yield Listing("The config, with every default filled in", config)
