from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from coupdate.models import paper


@pytest.mark.parametrize(("degree", "gallery"), list(product(range(6), range(1, 6))))
def test_eq_6_counts_the_galleries_that_miss_a_samples_neighbours(degree, gallery):
    misses = [min(members) >= degree for members in combinations(range(6), gallery)]
    assert paper.chance_of_no_neighbour(7, degree, gallery) == pytest.approx(np.mean(misses))


@pytest.mark.parametrize(("samples", "draws"), [(2, 5), (4, 3), (5, 5)])
def test_eqs_8_to_10_against_enumeration(samples, draws):
    outcomes = [set(drawn) for drawn in product(range(samples), repeat=draws)]
    chances = np.bincount([len(drawn) for drawn in outcomes]) / len(outcomes)
    as_printed = [
        comb(samples, d)
        * sum((-1) ** i * comb(d, i) * ((d - i) / samples) ** draws for i in range(d + 1))
        for d in range(len(chances))
    ]
    assert paper.distinct_distribution(samples, draws) == pytest.approx(chances)
    assert as_printed == pytest.approx(chances)
    assert paper.expected_distinct(samples, draws) == pytest.approx(
        chances @ np.arange(len(chances))
    )
    growth = np.mean([len(drawn - {0, 1}) for drawn in outcomes])
    assert paper.expected_growth(samples, 2, draws) == pytest.approx(growth)


def test_the_equations_stay_finite_at_ten_thousand_samples():
    chances = paper.distinct_distribution(10_000, 3000)
    assert chances.min() >= 0 and chances.sum() == pytest.approx(1)
    assert chances @ np.arange(len(chances)) == pytest.approx(paper.expected_distinct(10_000, 3000))
    rates = [paper.frr(10_000, 12.5, 0.1, size) for size in np.linspace(1, 10_000, 50)]
    assert (np.diff(rates) <= 0).all() and rates[0] > 0.99 and rates[-1] == 0.1
    assert 0 < paper.expected_growth(10_000, 5000.5, 3.3) < 3.3


def test_a_gallery_of_one_grows_and_only_while_it_is_the_slave():
    edges = np.broadcast_to(~np.eye(10, dtype=bool), (2, 10, 10))
    sizes = paper.co_update(edges, templates=1, rounds=2, genuine_per_round=1)["genuine_size"]
    assert sizes == pytest.approx(np.array([[1, 1, 1.9], [1, 1.9, 1.9]]))
