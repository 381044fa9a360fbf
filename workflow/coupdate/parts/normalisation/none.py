from coupdate.parts.base import Normalisation


class Plain(Normalisation):
    """Scores stay in the matcher's own units."""

    complexity = 0
