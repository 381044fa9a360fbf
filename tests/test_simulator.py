import numpy as np
import pytest
from coupdate.config.simulation import Review, Traffic
from coupdate.errors import InputError
from coupdate.update.measures import gallery_counts, gallery_rates
from coupdate.update.recipe import Recipe
from coupdate.update.simulator import simulate
from coupdate.update.streams import NOBODY, draw_streams, resemblance
from scipy.sparse.csgraph import connected_components

from tests.plain_loop import plain_run
from tests.populations import make_population, thresholds_at

ADMISSIONS = "static", "supervised", "self", "co", "fused"
RETENTIONS = "oldest", "least_used", "random", "mdist", "dend"
LAX = (0.02, 0.05, 0.3)
POLICIES = [Recipe(admit) for admit in ADMISSIONS] + [
    Recipe(admit, 4, keep, anchored)
    for keep, admit in zip(RETENTIONS, ["self", "co", "fused", "supervised", "self"], strict=True)
    for anchored in (False, True)
]
TRAFFIC = [
    {},
    {"order": "time", "templates": 2, "impostors": "bursts", "burst": 2},
    {"pairing": "as_captured", "impostors": "look_alike"},
]


def played(population, subject, policy, fars=LAX, held_out=0, review=None, **traffic):
    traffic = Traffic(**{"runs": 3, "rounds": 8, "per_round": 4, "impostor_rate": 0.3} | traffic)
    streams = draw_streams(population, subject, traffic, 1, held_out)
    limits = thresholds_at(population, subject, fars, traffic.runs)
    return streams, limits, simulate(population, streams, policy, limits, review)


@pytest.mark.parametrize("traffic", TRAFFIC, ids=str)
@pytest.mark.parametrize("policy", POLICIES, ids=str)
def test_agrees_with_the_plain_loop_draw_for_draw(policy, traffic):
    population = make_population(3, messy=True)
    for subject in range(4):
        streams, limits, history = played(
            population, subject, policy, held_out=subject % 2 / 5, **traffic
        )
        rates = gallery_rates(population, subject, streams, history, limits[:, 0])
        counts = gallery_counts(streams, history)
        for run in range(3):
            expected = plain_run(population, subject, streams, run, policy, limits)
            for turn, end in enumerate(streams.round_ends):
                for view, (gallery, *figures) in enumerate(expected[turn]):
                    at = run, view, turn
                    members = streams.captures[run, view, :end][
                        history.until[run, view, :end] > end
                    ]
                    assert members.tolist() == gallery
                    assert [rate[at] for rate in rates.values()] == pytest.approx(figures)
                    assert counts["gallery_size"][at] == len(gallery)
                    strangers = population.subject_of[gallery] != subject
                    assert counts["impostors_in_gallery"][at] == strangers.sum()


@pytest.mark.parametrize("admit", ["self", "co", "fused"])
def test_true_zero_far_admits_no_impostor_and_a_lax_threshold_does(admit):
    population = make_population(1, messy=True)

    def intruders(fars):
        runs = (played(population, s, Recipe(admit), fars, runs=30, rounds=30) for s in range(6))
        return sum(
            gallery_counts(streams, history)["impostors_admitted"].sum()
            for streams, _, history in runs
        )

    assert intruders((0, 0, 0)) == 0
    assert intruders(LAX) > 0


def test_self_update_fills_its_first_templates_cluster_and_never_leaves_it():
    population = make_population(2, samples=12, noise=0.55)
    several = 0
    for subject, span in enumerate(population.spans):
        streams, limits, history = played(
            population, subject, Recipe("self"), (0, 0, 0), rounds=200
        )
        count, cluster = connected_components(population.own_scores(subject)[0] > limits[0, 1, 0])
        several += count > 1
        for captures, kept in zip(
            streams.captures[:, 0] - span.start, history.remains[:, 0], strict=True
        ):
            assert set(captures[kept]) == set(np.flatnonzero(cluster == cluster[captures[0]]))
    assert several


def test_time_order_brings_each_later_capture_once():
    population = make_population()
    streams, _, _ = played(population, 2, Recipe("static"), order="time", templates=2, runs=20)
    for captures, genuine in zip(streams.captures[:, 0], streams.genuine, strict=True):
        assert captures[genuine].tolist() == list(range(20, 30))
    assert (streams.captures[:, :, -1] == NOBODY).any()


def test_held_out_samples_are_never_submitted():
    streams, _, _ = played(make_population(), 0, Recipe("self"), held_out=0.2, runs=20)
    for captures, tested in zip(streams.captures, streams.tested, strict=True):
        assert tested.sum() == 2
        assert not set(np.flatnonzero(tested)) & set(captures.ravel())


def test_impostors_come_as_configured():
    population = make_population()
    streams, _, _ = played(population, 0, Recipe("static"), runs=200)
    who = population.subject_of[streams.captures]
    assert (who[:, 0] == who[:, 1]).all()
    assert streams.impostor[:, 1:].mean() == pytest.approx(0.3, abs=0.02)

    streams, _, _ = played(population, 0, Recipe("static"), impostors="bursts", burst=4)
    bursts = population.subject_of[streams.captures[:, 0, 1:]].reshape(-1, 4)
    assert (bursts == bursts[:, :1]).all() and bursts.any()

    streams, _, _ = played(population, 0, Recipe("static"), impostors="look_alike")
    nearest = 1 + np.argmax(resemblance(population, 0)[1:])
    assert set(population.subject_of[streams.captures].ravel()) == {0, nearest}


def test_a_review_of_everything_removes_impostors_alone_and_looks_at_each_sample_once():
    population = make_population(4)
    streams, _, history = played(
        population, 1, Recipe("self"), review=Review(every=2, samples=99), runs=20
    )
    counts = gallery_counts(streams, history)
    assert counts["impostors_admitted"].any()
    assert not counts["impostors_in_gallery"][:, :, ::2].any()
    assert (history.remains == history.admitted & streams.genuine[:, None]).all()
    assert (counts["reviewed"][:, :, -1] == counts["admitted"][:, :, -1]).all()


class OwnPolicy:
    def admit(self, view, scores, thresholds):
        return scores[view] > thresholds[view]

    def evict(self, scores, uses, first):
        return first


class OutOfRange:
    def evict(self, scores, uses, first):
        return len(scores)


def test_a_users_policy_plugs_in():
    population, own = make_population(), f"{__name__}:OwnPolicy"
    _, _, built_in = played(population, 0, Recipe("self", 3, "oldest"))
    _, _, plugged = played(population, 0, Recipe(own, 3, own))
    assert np.array_equal(built_in.until, plugged.until)
    with pytest.raises(InputError, match="evict"):
        played(population, 0, Recipe("supervised", 2, f"{__name__}:OutOfRange"))
