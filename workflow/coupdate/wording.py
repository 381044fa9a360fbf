"""Numbers and lists as sentences and tables show them."""

from collections.abc import Sequence


def percent(rate: float) -> str:
    shown = 100 * rate
    if shown and abs(shown) < 1:
        return f"{shown:.2g}%" if abs(shown) >= 1e-4 else "<0.0001%"
    return f"{shown:.1f}%" if shown else "0%"


def share(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"


def some(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return ", ".join(names)
