"""What a way of running the system did on subjects who had no part in fitting it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from coupdate.decision.bounds import resampled_far
from coupdate.decision.counting import attacked, intruded
from coupdate.decision.options import Option
from coupdate.decision.playing import Played, play
from coupdate.decision.space import scoring_of
from coupdate.decision.thresholds import Tail
from coupdate.decision.traffic import Streams, Visitors
from coupdate.decision.training import MOST_IMPOSTORS, Context, Effort, Training, accept_threshold
from coupdate.evaluation.rates import error_rates
from coupdate.seeds import generator
from coupdate.update.recipe import Levels, Recipe, assemble
from coupdate.update.records import NOBODY
from coupdate.update.step import Sources

TEST = Effort(captures=0, attempts=60_000, false_accepts=600, probes=(60_000, 12_000_000))
"""Over all the folds."""
MOST_FOR_A_YARDSTICK = 2_500_000
"""Probes, over all the folds."""
PERIODS = 8
SHIPPED, EQUAL_FAR, STRICTER, LAXER = range(4)
"""The thresholds at which rejections are counted: the policy's own; the one that gives `far` on
these subjects; and those for `far` over and times STEP, which show how steep the curve is."""
STEP = 1.5
MOST_FOR_EER = 20_000


@dataclass(eq=False)
class Fold:
    """Some accounts, their visitors, and the training set that knows nothing of them."""

    training: Training
    accounts: np.ndarray
    number: int

    def __post_init__(self) -> None:
        context = self.training.context
        data, impostors = context.data, context.data.impostors[:MOST_IMPOSTORS]
        rng = generator(context.seed, "test", self.number)
        visitors = Visitors(data, self.accounts, impostors, context.traffic, rng)
        self.usual = visitors.usual(*TEST.plan(data.starts[-1], len(data.names), context.settings))
        probes = max(
            PERIODS,
            MOST_FOR_A_YARDSTICK * len(self.accounts) // len(data.names) // len(self.usual.owners),
        )
        self.brief = self.usual._replace(probes=np.ascontiguousarray(self.usual.probes[:, :probes]))
        self.attacked = visitors.look_alike()
        theirs = np.concatenate(data.panel_captures(impostors, usable=False))
        self._captures = np.union1d(data.captures(self.accounts), theirs)
        self.sources = cache(self._sources)

    def _sources(self, scoring: Recipe) -> Sources:
        return self.training.space(scoring.normalisation).sources(scoring, self._captures)

    def play(
        self, option: Option, levels: Levels, learns_rejects: bool, briefly: bool
    ) -> tuple[float, tuple[Streams, Played], tuple[Streams, Played] | None]:
        """The accept threshold, the usual traffic's play and, unless the option is supervised, the
        look-alikes'. With `briefly` there are fewer probes, since FAR itself will not be stated."""
        templates = self.training.context.traffic.templates
        parts = assemble(option.recipe, levels, templates, True, learns_rejects)
        sources = self.sources(scoring_of(option.recipe))

        def run(streams: Streams) -> tuple[Streams, Played]:
            return streams, play(parts, sources, streams, option.vouched(streams, templates))

        attack = None if option.recipe.part("admission").is_supervised else run(self.attacked)
        return accept_threshold(levels), run(self.brief if briefly else self.usual), attack


class Evidence:
    """Filled in fold by fold."""

    def __init__(self, context: Context) -> None:
        self.context, self.options = context, list[Option]()
        self.folds: list[np.ndarray] = []
        """The accounts that tested each of the options."""
        data = context.data
        subjects, captures = len(data.names), len(data.subject_of)
        self.tried, self.rejected = np.zeros(captures, np.int32), np.zeros((4, captures), np.int32)
        self.impostors = np.sort(data.impostors[:MOST_IMPOSTORS])
        self.false_accepts = np.zeros((subjects, len(self.impostors)), np.uint16)
        self.probes = np.zeros(subjects)
        self.contaminated, self.attacks = np.zeros(subjects), np.zeros((2, 2, subjects))
        self.impostor_attempts = self.look_alike_attempts = 0
        self.first_intrusions, self.gallery_sizes = list[np.ndarray](), np.zeros(subjects)
        self.periods = np.zeros((PERIODS, 6))
        """False accepts, probes, rejections, logins, the folds' EERs, and the folds."""

    def add(
        self,
        option: Option,
        threshold: float,
        usual: tuple[Streams, Played],
        attack: tuple[Streams, Played] | None,
    ) -> None:
        (streams, played), count = usual, len(self.probes)
        self.options.append(option)
        self.folds.append(np.unique(streams.owners))
        self._add_logins(streams, played, threshold)
        self._add_probes(streams, played, threshold)
        intrusions, runs = intruded(streams, played, count)
        self.contaminated += intrusions / runs.clip(min=1)
        self.impostor_attempts += int((streams.own_number == NOBODY).sum())
        slots = np.flatnonzero(played.learnt & (streams.own_number == NOBODY))
        intruded_on, first = np.unique(streams.stream_of[slots], return_index=True)
        enrolled = streams.starts[intruded_on] + self.context.traffic.templates
        self.first_intrusions.append(slots[first] - enrolled + 1)
        if attack:
            self.attacks += attacked(*attack, threshold, count)
            self.look_alike_attempts += int((attack[0].own_number == NOBODY).sum())

    def _add_logins(self, streams: Streams, played: Played, threshold: float) -> None:
        far, templates = self.context.settings.far, self.context.traffic.templates
        logins = np.flatnonzero(streams.own_number >= templates)
        captures, scores = streams.captures[logins], played.score[logins]
        tail = Tail(played.probe_score, STEP * far)
        others = [tail.threshold(each) for each in (far, far / STEP, far * STEP)]
        accepted = [played.accepted[logins], *(scores > each for each in others)]
        self.tried += np.bincount(captures, None, len(self.tried))
        self.rejected += np.array(
            [np.bincount(captures[~each], None, len(self.tried)) for each in accepted]
        )

        stream = streams.stream_of[logins]
        length = np.diff(streams.starts)[stream] - templates
        period = (logins - streams.starts[stream] - templates) * PERIODS // length
        for index, probes in enumerate(np.array_split(played.probe_score, PERIODS, axis=1)):
            genuine, probes = scores[period == index], probes.ravel()
            some = probes[:: 1 + len(probes) // MOST_FOR_EER]
            eer = error_rates(genuine, some).eer if len(genuine) else 0
            rejections = (~accepted[SHIPPED][period == index]).sum()
            counts = (probes > threshold).sum(), len(probes), rejections, len(genuine)
            self.periods[index] += *counts, eer, len(genuine) > 0

    def _add_probes(self, streams: Streams, played: Played, threshold: float) -> None:
        stream, probe = np.nonzero(played.probe_score > threshold)
        who = self.context.data.subject_of[streams.probes[stream, probe]]
        np.add.at(
            self.false_accepts, (streams.owners[stream], np.searchsorted(self.impostors, who)), 1
        )
        np.add.at(self.probes, streams.owners, streams.probes.shape[1])
        self.gallery_sizes[streams.owners] = played.probe_sizes[:, :, -1].mean(axis=0)

    @cached_property
    def far_replicates(self) -> np.ndarray:
        """Once every fold is in."""
        return resampled_far(self.false_accepts, self.probes)

    def frr(self, at: int, captures: np.ndarray | None = None) -> np.ndarray:
        """For each account, over all its logins or those of a mask. NaN where it has none."""
        starts, kept = self.context.data.starts[:-1], 1 if captures is None else captures
        with np.errstate(invalid="ignore"):
            return np.add.reduceat(self.rejected[at] * kept, starts) / np.add.reduceat(
                self.tried * kept, starts
            )
