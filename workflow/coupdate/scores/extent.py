"""How much data a view holds."""

from collections.abc import Mapping
from typing import NamedTuple


class Extent(NamedTuple):
    subjects: int
    """0 for scores that name no subjects."""
    samples: int
    genuine_pairs: int
    pairs: int
    missing_pairs: int = 0
    missing_for_verdict: int = 0
    has_features: bool = True


Extents = Mapping[str, Extent]
