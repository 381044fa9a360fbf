"""A deployed policy does what the verdict played, and what a plain loop would."""

import subprocess
import sys
from dataclasses import replace

import coupdate
import numpy as np
import pytest
from coupdate import Account, InputError, Policy
from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic
from coupdate.decision.data import Data
from coupdate.decision.evidence import Fold
from coupdate.decision.loading import Listed, load_data
from coupdate.decision.options import Option
from coupdate.decision.playing import play
from coupdate.decision.search import SEARCH
from coupdate.decision.space import scoring_of
from coupdate.decision.training import Context, Training
from coupdate.matchers.base import Failure
from coupdate.runtime import packing
from coupdate.samples.sample import Sample
from coupdate.scores.store import samples_table
from coupdate.update.recipe import Recipe, assemble

from tests.plain_policy import PlainAccount
from tests.service import drifting

SUBJECTS, SAMPLES, TEMPLATES = 24, 14, 2
FEW = SEARCH._replace(attempts=1, probes=(4000, 4000))
OWN = f"{__name__}:Own"


class Own:
    """One plug-in for every kind of part. It does what the built-in ones in `LIKE_OWN` do."""

    nearest = 5

    def score(self, scores, model, vector):
        return scores.max(initial=-np.inf)

    def offset(self, scores):
        return scores.astype(float).mean()

    def admit(self, view, scores, thresholds):
        assert self.attempt.time == 86_400 and 0 <= self.attempt.quality[view] <= 1
        return scores[view] > thresholds[view]

    def evict(self, scores, uses, first):
        return first + int(np.float64(self.attempt.draw) * (len(uses) - first))


LIKE_OWN = Recipe("self", 4, "random", normalisation="cohort")
ANY_VIEWS = [
    Option(Recipe()),
    Option(Recipe("self"), 0.02),
    Option(Recipe("self", 4, "oldest", True), 0.05, follows_size=True),
    Option(Recipe("self", 4, "least_used", gallery="top"), 0.05, quality_share=0.3),
    Option(LIKE_OWN, 0.05),
    Option(Recipe("self", 4, "mdist", gallery="top", normalisation="cohort"), 0.05),
    Option(Recipe("confirmed", 5, "dend", changed=(("expiry", 2),)), 0.001),
    Option(Recipe(OWN, 4, OWN, gallery=OWN, normalisation=OWN), 0.05),
]
VECTORS_ONLY = [
    Option(Recipe("self", gallery="average", changed=(("pull", 0.1), ("rate", 0.3))), 0.05),
    Option(Recipe("confirmed", anchored=True, gallery="average", normalisation="cohort"), 0.01),
    Option(Recipe("self", 4, normalisation="whitened"), 0.05),
    Option(Recipe("self", gallery="spread", normalisation="whitened"), 0.05),
]
TWO_VIEWS = [Option(Recipe("co", 4), 0.05), Option(Recipe("fused", normalisation="cohort"), 0.03)]


def raw_samples(kind, seed):
    if kind != "templates":
        vectors = drifting(seed, SUBJECTS, SAMPLES, size=10, drift=0.25, noise=0.5).vectors
        vectors[[20, 61], 3] = np.nan
        return list(vectors)
    rng = np.random.default_rng(seed)
    fingers = rng.uniform(0, [250, 250, 6.28, 1], (SUBJECTS, 30, 4)).repeat(SAMPLES, axis=0)
    noisy = fingers + rng.normal(0, [5, 5, 0.2, 0], fingers.shape)
    return [each[rng.random(30) < 0.7] for each in noisy]


def listed(kind, seed):
    """A view, and each sample as a service would have it."""
    name, options = ("templates", {}) if kind == "templates" else ("vectors", {"metric": kind})
    matcher, raw = coupdate.make_matcher(name, **options), raw_samples(kind, seed)
    features, qualities = matcher.extract(raw), np.random.default_rng(seed).random(len(raw))
    samples = [
        Sample(str(row), f"s{row // SAMPLES}", "", str(row), "1970-01-02", None, quality)
        for row, quality in enumerate(qualities)
    ]
    failed = {row: "" for row, each in enumerate(features) if isinstance(each, Failure)}
    table, described = samples_table(samples, failed, {}), {"name": name, "options": options}
    view = Listed(f"view{seed}", table, described, matcher, features)
    return view, features if kind == "templates" else raw


@pytest.fixture(scope="module")
def systems():
    built = {}

    def system(kinds):
        if kinds not in built:
            views, given = zip(
                *(listed(kind, seed) for seed, kind in enumerate(kinds)), strict=True
            )
            data: Data = load_data(list(views), False, 1, TEMPLATES, 0.05)
            assert len(data.subject_of) == SUBJECTS * SAMPLES
            traffic = Traffic(order="time", templates=TEMPLATES, impostor_rate=0.3)
            context = Context(data, traffic, Decision(far=0.05, runs=1), 1)
            training = Training(context, np.arange(16), FEW)
            built[kinds] = training, Fold(training, np.arange(12, SUBJECTS), 0), given
        return built[kinds]

    return system


def fitted(training, option):
    levels = training.fit(option, 2)[0]
    scoring = training.space(option.recipe.normalisation).for_policy()
    return Policy(option.recipe, levels, TEMPLATES, *scoring)


CASES = [
    *((("cosine",), each) for each in ANY_VIEWS + VECTORS_ONLY),
    *((("templates",), each) for each in ANY_VIEWS),
    *((("manhattan", "euclidean"), each) for each in ANY_VIEWS + VECTORS_ONLY + TWO_VIEWS),
    *((("templates", "chi_square"), each) for each in TWO_VIEWS),
]


@pytest.mark.parametrize(("kinds", "option"), CASES, ids=lambda each: str(each)[:90])
def test_a_reloaded_policy_does_what_was_played_and_what_a_plain_loop_does(
    systems, tmp_path, kinds, option
):
    training, fold, given = systems(kinds)
    data, streams = training.context.data, fold.usual
    fitted(training, option).save(tmp_path / "a.policy")
    policy = Policy.load(tmp_path / "a.policy")
    parts = assemble(option.recipe, policy.levels, TEMPLATES, True, learns_rejects=False)
    vouched = option.vouched(streams, TEMPLATES)
    played = play(parts, fold.sources(scoring_of(option.recipe)), streams, vouched)
    as_built_in = replace(policy, recipe=LIKE_OWN) if option.recipe.admit == OWN else policy

    def sample(capture):
        each = [view[capture] for view in given]
        return each if len(each) == 2 else each[0]

    compared = 0
    for stream, owner in enumerate(streams.owners):
        slots = range(*streams.starts[stream : stream + 2])
        first = [sample(streams.captures[slot]) for slot in slots[:TEMPLATES]]
        account, seen = policy.enrol(first, subject=data.names[owner]), set()
        plain = PlainAccount(as_built_in, first, data.names[owner])
        for slot in slots[TEMPLATES:]:
            capture = streams.captures[slot]
            if capture in seen:  # the play never compares a sample with itself
                break
            seen.add(capture)
            # An impostor who is in the cohort would not be, were they a stranger.
            visitor = data.names[data.subject_of[capture]]
            quality = [view.source.captures["quality"][capture] for view in data.views]
            outcome = policy.without(visitor).attempt(account, sample(capture), quality, 86_400)
            after = policy.without(visitor).confirm(outcome) if vouched[slot] else outcome.account
            learnt = outcome.learnt or after != outcome.account
            assert (outcome.accepted, learnt) == (played.accepted[slot], played.learnt[slot])
            assert outcome.score == pytest.approx(played.score[slot], rel=1e-5, abs=1e-5)
            assert outcome.accepted or not outcome.learnt
            expected = plain.attempt(sample(capture), quality, vouched[slot], visitor)
            assert (outcome.accepted, learnt) == expected[:2]
            assert outcome.score == pytest.approx(expected[2], rel=1e-3, abs=1e-4)
            account, compared = Account.from_bytes(after.to_bytes()), compared + 1
    logins = streams.own_number >= TEMPLATES
    assert compared > 150 and not played.accepted.all() and played.accepted[logins].any()
    assert played.learnt[logins].any() == option.learns


@pytest.fixture(scope="module")
def deployed(systems):
    training, _, (vectors,) = systems(("cosine",))
    policy = fitted(training, Option(LIKE_OWN, 0.05))
    return policy, policy.enrol(vectors[-SAMPLES:][:TEMPLATES]), vectors[-SAMPLES:]


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e39])
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_sample_that_is_no_number_is_neither_accepted_nor_learnt(deployed, value):
    policy, account, own = deployed
    assert policy.attempt(account, own[0]).learnt
    for sample in (np.append(own[0][1:].astype(float), value), np.zeros(10), None):
        outcome = policy.attempt(account, sample)
        assert (outcome.accepted, outcome.learnt, outcome.score) == (False, False, -np.inf)
        assert len(policy.confirm(outcome).views[0].templates) == TEMPLATES
        with pytest.raises(InputError, match="no usable features"):
            policy.enrol([own[0], sample])


@pytest.mark.parametrize("sample", [np.ones(9), np.ones(11), np.ones((2, 10)), "text", 1])
def test_a_sample_of_the_wrong_size_is_refused(deployed, sample):
    with pytest.raises(InputError, match="a vector of 10 numbers"):
        deployed[0].attempt(deployed[1], sample)


def test_a_bare_sample_or_stored_bytes_are_refused_with_the_remedy(deployed):
    policy, account, own = deployed
    with pytest.raises(InputError, match="in a list"):
        policy.enrol(own[0])
    with pytest.raises(InputError, match="from_bytes"):
        policy.attempt(account.to_bytes(), own[0])
    assert policy.attempt(account, own[0]).learnt is True


def test_too_few_metrics_or_qualities_for_two_views_are_refused():
    people = drifting(0, subjects=16, samples=4, views=2)
    with pytest.raises(InputError, match="each of the 2 views"):
        coupdate.decide(people.vectors, people.subjects, metric=["cosine"])
    asked = {"far": 0.05, "folds": 2, "runs": 1, "galleries": ["best"], "normalisations": ["none"]}
    policy = coupdate.decide(people.vectors, people.subjects, **asked).policy
    pair = [view[0] for view in people.views]
    account = policy.enrol([pair])
    assert policy.attempt(account, pair, quality=np.array(0.5)).accepted
    with pytest.raises(InputError, match="one for each view"):
        policy.attempt(account, pair, quality=[0.5])


def test_an_attempt_changes_neither_the_account_nor_the_sample(deployed):
    policy, account, own = deployed
    stored, sample = account.to_bytes(), own[1].copy()
    after = policy.attempt(account, sample).account
    assert account.to_bytes() == stored and after != account and np.array_equal(sample, own[1])
    kept, sample[:] = after.to_bytes(), 0
    assert after.to_bytes() == kept


def test_cut_or_damaged_bytes_are_refused(deployed, tmp_path):
    policy, account, _ = deployed

    def load(data):
        (tmp_path / "a.policy").write_bytes(data)
        return Policy.load(tmp_path / "a.policy")

    for data, read in (policy.to_bytes(), load), (account.to_bytes(), Account.from_bytes):
        for place in [*range(40), *range(40, len(data), len(data) // 20)]:
            flipped = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
            for bad in data[:place], flipped:
                with pytest.raises(InputError, match=r"cut short|not a coupdate|Upgrade"):
                    read(bad)
    with pytest.raises(InputError, match="not a coupdate policy"):
        load(account.to_bytes())


def test_a_later_format_is_refused(deployed, monkeypatch):
    monkeypatch.setattr(packing, "FORMAT_VERSION", 2)
    stored = deployed[1].to_bytes()
    monkeypatch.undo()
    with pytest.raises(InputError, match="format 2"):
        Account.from_bytes(stored)


def test_another_matchers_account_or_policy_is_refused(systems, deployed, tmp_path):
    policy, account, own = deployed
    training = systems(("euclidean",))[0]
    with pytest.raises(InputError, match="another matcher"):
        fitted(training, Option(LIKE_OWN, 0.05)).attempt(account, own[2])
    policy.save(tmp_path / "a.policy")
    assert (tmp_path / "a.policy").stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="another matcher"):
        Policy.load(tmp_path / "a.policy", coupdate.make_matcher("vectors", metric="manhattan"))
    training, _, (prints,) = systems(("templates",))
    policy = fitted(training, Option(Recipe()))
    with pytest.raises(InputError, match="its matcher's features"):
        policy.attempt(policy.enrol(prints[:2]), own[0])


def test_using_a_policy_imports_neither_snakemake_nor_matplotlib(deployed, tmp_path):
    deployed[0].save(tmp_path / "a.policy")
    script = """if True:
        import sys, coupdate
        policy = coupdate.Policy.load("a.policy")
        assert policy.attempt(policy.enrol([range(10)]), range(10)).accepted
        assert not {"snakemake", "matplotlib", "pandas"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
