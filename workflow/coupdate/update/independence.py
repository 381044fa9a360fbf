"""Are a capture's two samples independent given the subject, as co-update assumes?"""

import numpy as np
import pandas as pd

from coupdate.seeds import generator
from coupdate.update.population import Population

PERMUTATIONS = 999


def independence_of_views(population: Population, seed: int) -> pd.DataFrame:
    """Correlates how typical of its subject each sample is, in one view and in the other.

    The p-value is from shuffling the pairs within each subject, which is what independence allows.
    """
    rng = generator(seed, "independence")
    shuffled, observed, squares = np.zeros(PERMUTATIONS), 0.0, np.zeros(2)
    for subject in range(len(population.members)):
        scores = population.own_scores(subject)
        typicality = np.where(
            np.isfinite(scores), scores, scores[np.isfinite(scores)].min(initial=0)
        ).mean(axis=1)
        ranks = pd.DataFrame(typicality.T).rank(pct=True)
        one, other = (ranks - ranks.mean()).to_numpy().T
        observed += one @ other
        shuffled += rng.permuted(np.tile(other, (PERMUTATIONS, 1)), axis=1) @ one
        squares += one @ one, other @ other
    as_extreme = (np.abs(shuffled) >= abs(observed) - 1e-12).sum()
    correlation = observed / (np.sqrt(squares.prod()) or 1)
    return pd.DataFrame(
        {"correlation": [correlation], "p_value": (1 + as_extreme) / (1 + PERMUTATIONS)}
    )
