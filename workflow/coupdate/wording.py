"""Numbers and lists as sentences and tables show them."""

from collections.abc import Sequence


def percent(rate: float) -> str:
    """A measured rate, such as "12.0%" or "0.034%": one decimal, or two digits below 1%."""
    shown = 100 * rate
    if shown and abs(shown) < 1:
        return f"{shown:.2g}%" if abs(shown) >= 1e-4 else "<0.0001%"
    return f"{shown:.1f}%" if shown else "0%"


def share(fraction: float) -> str:
    """A chosen fraction as a percentage with no trailing zeros, such as "5%" or "0.1%"."""
    return f"{100 * fraction:.3g}%"


def some(names: Sequence[str], most: int = 3) -> str:
    """The first `most` names with commas between, and how many more there are."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return ", ".join(names)
