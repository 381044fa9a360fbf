"""Synthetic populations whose truth is known, without images or files."""

from dataclasses import replace

import numpy as np
import pandas as pd
from coupdate.classifiers.trials import Grid, Trials
from coupdate.samples.sample import Sample
from coupdate.scores.store import About, Pairs, Store, samples_table, write_store
from coupdate.scores.systems import Member
from coupdate.update.population import Population
from scipy.spatial.distance import cdist


def vectors(rng, subjects, samples, noise=0.7, drift=0.1, size=8):
    """[subject, sample, size]: each subject walks away from its own starting point."""
    walk = np.cumsum(drift * rng.standard_normal((subjects, samples, size)), axis=1)
    return rng.standard_normal((subjects, 1, size)) + walk + noise * rng.standard_normal(walk.shape)


def population_of(scores, subjects, usable=None):
    views, count = len(scores), scores.shape[1]
    usable = np.ones((views, count), bool) if usable is None else usable
    scores = np.where(usable[:, None] & usable[:, :, None], scores, -np.inf).astype(np.float32)
    scores[:, np.arange(count), np.arange(count)] = -np.inf
    rows = np.tile(np.arange(count), (views, 1))
    members = [
        Member(f"s{index}", (f"s{index}",) * views, own)
        for index, own in enumerate(np.split(rows, subjects, axis=1))
    ]
    table = pd.DataFrame({"sample": [f"x{row}" for row in range(count)], "session": "", "date": ""})
    return Population(list("ab"[:views]), members, scores, usable, [table] * views)


def make_population(seed=0, subjects=6, samples=10, views=2, messy=False, **shape):
    """`messy` adds failures to acquire, tied scores, and a matcher that is not symmetric."""
    rng = np.random.default_rng(seed)
    flat = [
        vectors(rng, subjects, samples, **shape).reshape(subjects * samples, -1)
        for _ in range(views)
    ]
    scores = np.array([-cdist(points, points) for points in flat])
    if not messy:
        return population_of(scores, subjects)
    scores = np.round(4 * (scores + 0.2 * rng.standard_normal(scores.shape))) / 4
    return population_of(scores, subjects, rng.random(scores.shape[:2]) > 0.08)


def thresholds_at(population, subject, fars, runs):
    """[run, (accept, update, anchor), view], from all of one subject's impostor scores."""
    own = population.subject_of == subject
    impostor = [view[own][:, ~own] for view in population.scores]
    limits = [
        [np.quantile(s[np.isfinite(s)], 1 - far, method="higher") for s in impostor] for far in fars
    ]
    return np.tile(np.float32(limits), (runs, 1, 1))


def store_of(folder, scores, subjects, symmetric=False, seed=0):
    """A store of the matrix [probe, reference], with its rows shuffled and in several blocks."""
    samples = [
        Sample(f"x{row}", str(subject), "", str(row)) for row, subject in enumerate(subjects)
    ]
    probe, reference = np.nonzero(
        np.triu(np.ones(scores.shape), 1) if symmetric else 1 - np.eye(len(scores))
    )
    pairs = Pairs(probe, reference, scores[probe, reference].astype(np.float32))
    blocks = map(
        pairs.where, np.array_split(np.random.default_rng(seed).permutation(len(probe)), 3)
    )
    write_store(folder, samples_table(samples, {}, {}), About(symmetric), blocks)
    return Store(folder)


def synthetic_trials(
    strengths, subjects=60, probes=8, seed=0, variety=1, likeness=0, at_enrolment=None, shared=0
):
    """Impostor scores are standard normal, and a view's genuine ones higher by its strength.

    Subjects' strengths vary by `variety`, and pairs of subjects' impostor scores by `likeness`.
    `shared` is the correlation of the views' noise.
    """
    rng, views = np.random.default_rng(seed), len(strengths)
    gallery = np.arange(subjects).repeat(2)
    pairs = np.triu(likeness * rng.standard_normal((views, subjects, subjects)), 1)
    own = variety * rng.standard_normal((views, subjects))

    def grid(rows, strengths):
        means = pairs + pairs.swapaxes(1, 2)
        means[:, *np.diag_indices(subjects)] = own + np.reshape(strengths, (-1, 1))
        noise = rng.standard_normal((1 + views, len(rows), len(gallery)))
        noise = np.sqrt(shared) * noise[0] + np.sqrt(1 - shared) * noise[1:]
        return Grid((means[:, rows][:, :, gallery] + noise).astype(np.float32), rows)

    tested = grid(np.arange(subjects).repeat(probes), strengths)
    enrolment = grid(gallery, at_enrolment or strengths)
    enrolment.scores[:, *np.diag_indices(len(gallery))] = np.nan
    return Trials(list("abcd"[:views]), gallery, tested, enrolment, tested)


def with_probes_changed(trials, view, noise=0, shift=0):
    """One view changes after labels were collected, in units of its impostors' spread."""
    scores = trials.probes.scores.copy()
    spread = np.nanstd(scores[view][~trials.genuine(slice(None))])
    scores[view] += spread * np.random.default_rng(0).normal(shift, noise, scores[view].shape)
    return replace(trials, probes=trials.probes._replace(scores=scores))
