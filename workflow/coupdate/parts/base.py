"""What each kind of part does, and what it may say of itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from numpy import ndarray


class Part:
    attempt: Any
    """The attempt in hand. `update.step.ATTEMPT` lists its fields."""
    settings: ClassVar[dict[str, tuple[float, ...]]] = {}
    """The values to search, the default first. A method reads its own as `self.<name>`."""
    complexity: ClassVar[int] = 9
    """Of two parts that do equally well, the one with the lower number is recommended."""


class Gallery(Part):
    """How an account scores a sample."""

    keeps_templates: ClassVar[bool] = True
    """If not, the account keeps a model, and the view must be of vectors."""
    needs_whitening: ClassVar[bool] = False

    def score(self, scores: ndarray, model: ndarray, vector: ndarray) -> float:
        """From the sample's `scores` against the templates, or from the model and its vector."""
        raise NotImplementedError

    def learn(self, model: ndarray, vector: ndarray) -> float:
        """Change the model, which is [MODEL_ROWS, feature] and starts as zeros. Returns 0."""
        return 0


class Normalisation(Part):
    """What is subtracted from a score, and the space in which vectors are compared."""

    nearest: ClassVar[int] = 0
    """How many people of the cohort `offset` looks at. With 0 there is no cohort."""
    needs_vectors: ClassVar[bool] = False

    def offset(self, scores: ndarray) -> float:
        """From the sample's scores against its nearest people of the cohort, highest first."""
        return 0

    def fit(self, vectors: ndarray, subjects: ndarray) -> dict[str, ndarray]:
        """What `transform` needs to know. Called only if the part needs vectors."""
        return {}

    def transform(self, vectors: ndarray, fitted: dict[str, ndarray]) -> ndarray:
        """Vectors [sample, feature] as they are to be compared, given what `fit` returned."""
        return vectors

    def metric(self, metric: str) -> str:
        """The metric for transformed vectors, given the view's."""
        return metric


class Admission(Part):
    """Whether a sample is learnt."""

    least_views: ClassVar[int] = 1
    sums_views: ClassVar[bool] = False
    """Whether its update thresholds are set for the views' sum, not for each view alone."""
    is_supervised: ClassVar[bool] = False
    """Whether someone vouches for every genuine attempt."""
    needs_second_factor: ClassVar[bool] = False

    def admit(self, view: int, scores: ndarray, thresholds: ndarray) -> bool:
        """For this view's sample, given each view's score and update threshold."""
        raise NotImplementedError


class Retention(Part):
    """Who leaves a gallery that has one template too many."""

    reads_scores: ClassVar[bool] = True
    """If not, the scores among the templates are not worked out."""

    def evict(self, scores: ndarray, uses: ndarray, first: int) -> int:
        """A position from `first` on; the newcomer is last. `scores` is [template, template], with
        -inf on the diagonal. `uses` counts the accepted attempts that each matched best."""
        raise NotImplementedError
