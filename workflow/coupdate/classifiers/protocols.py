"""The protocols under adapt-and-test: each probe is scored first and learnt from after.

Nothing here reads the label of a probe that is tested.
"""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property, partial
from time import process_time
from typing import NamedTuple

import numpy as np

from coupdate.classifiers import fusion
from coupdate.classifiers.cells import Cells, excerpt_of
from coupdate.classifiers.learners import Learner, co_train, enrol, responses_of
from coupdate.classifiers.reweighting import LOOKS, Reweighter, traffic_of
from coupdate.classifiers.trials import Fold, Trials, make_folds
from coupdate.config.classifiers import Classifiers
from coupdate.seeds import generator

FUSION_REFITS = 3


class Protocol(NamedTuple):
    trains_on_all: bool = True
    learns_online: bool = False
    co_trains: bool = False
    reweights: bool = False
    uses_cohort: bool = False


PROTOCOLS = {
    "batch": Protocol(),
    "online": Protocol(trains_on_all=False, learns_online=True),
    "co_training_1": Protocol(trains_on_all=False, co_trains=True),
    "co_training_2": Protocol(co_trains=True),
    "online_co_training": Protocol(trains_on_all=False, learns_online=True, co_trains=True),
    "reweighting": Protocol(reweights=True),
    "cohort": Protocol(uses_cohort=True),
    "cohort_reweighting": Protocol(reweights=True, uses_cohort=True),
}


class Output(NamedTuple):
    """One classifier or fusion, at one moment."""

    answer: Callable[[np.ndarray], np.ndarray]
    """From scores [view, instance] to one value an instance."""
    has_boundary: bool = True
    """It accepts what is above 0."""
    ranks_as: int | None = None
    """The view of whose raw score it is a rising function, if any."""


Model = dict[str, Output]


class Step(NamedTuple):
    """Some probes, and the model that they met. A run's first and last steps have no probes."""

    model: Model
    rows: np.ndarray = np.empty(0, int)
    pseudo_labels: np.ndarray | None = None
    """[view, scored cell of those rows]."""


class Start(NamedTuple):
    learners: list[Learner]
    fuse: fusion.Fuse
    fusion_seconds: float


class Training:
    """What the protocols on one set of trials share, so that it is worked out once."""

    def __init__(self, trials: Trials, settings: Classifiers, seed: int) -> None:
        self.trials, self.settings, self.seed = trials, settings, seed
        self.folds = list(make_folds(trials, settings, seed))
        self.labelled = excerpt_of(trials.for_fusion, trials.gallery_subject)
        self._starts: dict[tuple[int, int], Start] = {}

    @cached_property
    def traffic(self) -> Cells:
        return traffic_of(self.trials, generator(self.seed, "claims"))

    def among(self, fold: Fold, enrolled: int) -> Cells:
        """The fusion's labelled scores among the first subjects to enrol."""
        cells = self.labelled
        return cells.where(
            np.maximum(fold.rank[cells.visitor], fold.rank[cells.account]) < enrolled
        )

    def fused(self, fold: Fold, enrolled: int, learners: list[Learner]) -> Start:
        began, cells = process_time(), self.among(fold, enrolled)
        fuse = fusion.svm_fusion(cells._replace(scores=responses_of(learners, cells.scores)))
        return Start(learners, fuse, process_time() - began)

    def start(self, fold: Fold, enrolled: int) -> Start:
        """Trained in batch on the first subjects to enrol."""
        if (key := (id(fold), enrolled)) not in self._starts:
            scores, genuine = fold.labelled(0, enrolled)
            learners = [Learner(view, genuine, self.settings) for view in scores]
            self._starts[key] = self.fused(fold, enrolled, learners)
        start = self._starts[key]
        return start._replace(learners=list(map(copy, start.learners)))


class System:
    """A classifier for each view and their fusion, in one fold."""

    def __init__(
        self, training: Training, fold: Fold, protocol: Protocol, confidence: float
    ) -> None:
        self.training, self.fold, self.protocol = training, fold, protocol
        self.settings = training.settings.model_copy(update={"confidence": confidence})
        self.enrolled = self.fused_at = fold.enrolled if protocol.trains_on_all else fold.initial
        self.learners, self.fuse, self.fusion_seconds = training.start(fold, self.enrolled)
        self.switches = 0

    def steps(self) -> Iterator[Step]:
        yield Step(self._model())
        if self.protocol.co_trains:
            yield from self._co_training()
        elif self.protocol.reweights:
            yield from self._reweighting()
        else:
            self._enrol_up_to(self.fold.enrolled)
            yield Step(self._model(), self.fold.probe_rows)
        yield Step(self._model())

    def _model(self) -> Model:
        learners, fuse = list(map(copy, self.learners)), self.fuse
        model = {
            name: Output(partial(_view_answer, each, view), True, view if each.rises else None)
            for view, (name, each) in enumerate(zip(self.fold.trials.views, learners, strict=True))
        }
        return model | {"fusion": Output(lambda scores: fuse(responses_of(learners, scores)))}

    def _enrol_up_to(self, count: int) -> None:
        """The fusion is trained again a few times on the way, and at the end."""
        fold = self.fold
        if count <= self.enrolled:
            return
        for rank in range(self.enrolled, count):
            enrol(self.learners, fold.labelled(rank, rank + 1))
        self.enrolled = count
        is_due = count - self.fused_at >= (fold.enrolled - fold.initial) / FUSION_REFITS
        if is_due or count == fold.enrolled:
            _, self.fuse, seconds = self.training.fused(fold, count, self.learners)
            self.fused_at, self.fusion_seconds = count, self.fusion_seconds + seconds

    def _co_training(self) -> Iterator[Step]:
        """One probe at a time or, where that would take too many steps, a few."""
        fold, model, has_learnt = self.fold, self._model(), False
        groups = np.array_split(fold.probe_rows, min(self.settings.steps, len(fold.probe_rows)))
        for done, rows in enumerate(groups, start=1):
            enrolled = self.enrolled
            if self.protocol.learns_online:
                waiting = fold.enrolled - fold.initial
                self._enrol_up_to(fold.initial + round(waiting * done / len(groups)))
            if has_learnt or self.enrolled > enrolled:
                model = self._model()
            block = fold.trials.probes.scores[:, rows]
            scores = np.array([view[~np.isnan(block[0])] for view in block])
            labels = co_train(self.learners, scores, self.settings)
            has_learnt = bool(labels.any())
            yield Step(model, rows, labels)

    def _reweighting(self) -> Iterator[Step]:
        """It learns from the other subjects' attempts, which come in step with those tested."""
        fold, traffic = self.fold, self.training.traffic
        arrival = np.full(len(fold.trials.probes.subject), np.inf)
        arrival[fold.other_rows] = np.linspace(0, 1, len(fold.other_rows) + 1)[1:]
        traffic = traffic._replace(scores=responses_of(self.learners, traffic.scores))
        traffic = traffic.where(fold.rank[traffic.account] < fold.enrolled)
        times, rng = arrival[traffic.row], generator(self.training.seed, "reweighting")
        reweighter = Reweighter(self.fuse, fold.trials.subjects, rng)
        groups = np.split(fold.probe_rows, [round(look * len(fold.probe_rows)) for look in LOOKS])
        for before, now, rows in zip((0, *LOOKS), LOOKS, groups, strict=False):
            yield Step(self._model(), rows)
            began = process_time()
            reweighter.look(traffic.where(times <= now), times[times <= now] > before)
            self.fuse, self.switches = reweighter.fuse, int(reweighter.has_switched)
            self.fusion_seconds += process_time() - began


def _view_answer(learner: Learner, view: int, scores: np.ndarray) -> np.ndarray:
    return learner.respond(scores[view])


def controls(training: Training, fold: Fold) -> list[Step]:
    """The raw scores, and their fusion without an SVM."""
    cells = training.among(fold, fold.enrolled)
    model = {
        name: Output(partial(np.take, indices=view, axis=0), has_boundary=False, ranks_as=view)
        for view, name in enumerate(fold.trials.views)
    } | {
        "sum_fusion": Output(fusion.sum_fusion(cells), has_boundary=False),
        "logistic_fusion": Output(fusion.logistic_fusion(cells)),
        "likelihood_ratio_fusion": Output(fusion.likelihood_ratio_fusion(cells)),
    }
    return [Step(model, fold.probe_rows)]
