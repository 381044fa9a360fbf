"""Catching distances that were taken for similarities."""

import numpy as np

from coupdate.errors import InputError

PLAIN_SHARE = 0.7
STANDARD_ERRORS = 3
MOST_SCORES_CHECKED = 100_000


def check_direction(genuine: np.ndarray, impostor: np.ndarray, place: str, remedy: str) -> None:
    """Raise when genuine scores rank below impostor scores, by far more than chance allows."""
    genuine, impostor = (
        np.sort(scores[:: 1 + len(scores) // MOST_SCORES_CHECKED]) for scores in (genuine, impostor)
    )
    genuine, impostor = genuine[~np.isnan(genuine)], impostor[~np.isnan(impostor)]
    if not (len(genuine) and len(impostor)):
        return
    ranks = np.searchsorted(genuine, impostor) + np.searchsorted(genuine, impostor, "right")
    reversed_share = ranks.mean() / 2 / len(genuine)
    chance_spread = np.sqrt((1 / len(genuine) + 1 / len(impostor)) / 12)
    if reversed_share == 1 and min(len(genuine), len(impostor)) > 2:
        chance_spread = 0
    if reversed_share > max(PLAIN_SHARE, 0.5 + STANDARD_ERRORS * chance_spread):
        raise InputError(
            f"{place}: the scores run the wrong way. Impostors look more alike than genuine "
            f"pairs {reversed_share:.0%} of the time. {remedy}"
        )
