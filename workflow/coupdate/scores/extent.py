"""How much data a view holds."""

from collections.abc import Mapping
from typing import NamedTuple


class Extent(NamedTuple):
    subjects: int
    """0 for scores that name no subjects."""
    samples: int
    genuine_pairs: int
    pairs: int
    missing_pairs: int


Extents = Mapping[str, Extent]
