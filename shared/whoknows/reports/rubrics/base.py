"""How answers of one kind are compared with each other, and with what else is known."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.agreement import Ratings
from whoknows.reports.findings import Stated

# No import is trusted further than the best-known test sets, of whose labels 3% are wrong
# (Northcutt, Athalye and Mueller 2021).
LEAST_ERRORS = 0.03


class Support(NamedTuple):
    """What the rest of the project says of some answers."""

    log_odds: Floats
    """Of each one's support, as accuracy.py defines it. Further rows are other readings of it."""
    truth: Ints
    """Its item's coarse class, or NONE where that is not clear."""


class Doubts(NamedTuple):
    items: Ints
    doubt: Floats
    describe: Callable[[int], tuple[Stated, Stated | None]]
    """From a position to the label there, and to the likeliest other one."""


class Rubric:
    metric: ClassVar[str | None] = None
    """Of Krippendorff's alpha. Without one, no answer is right or wrong."""
    tolerance: float = 0
    """Two `comparable` labels agree within this."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    @property
    def bands(self) -> list[str]:
        """The names of the coarse classes that follow the question's own."""
        return []

    def comparable(self, labels: Ints) -> Ints:
        return labels

    def alpha(self, ratings: Ratings, agreeing: Floats) -> float | None:
        """`agreeing` has each label's `agreement`."""
        raise NotImplementedError

    def support(self, snapshot: Snapshot, fitted: Any, rows: Ints) -> Support:
        """Of the votes in these rows of the answers."""
        raise NotImplementedError

    def doubt_crowd(
        self, snapshot: Snapshot, fitted: Any, labels: Labels, flagged: Bools
    ) -> Doubts:
        """Of the labels that rest on answers."""
        raise NotImplementedError

    def doubt_votes(self, snapshot: Snapshot, fitted: Any, rows: Ints) -> Doubts:
        """Of one labeler's votes, of which at least `LEAST_ERRORS` are taken to be wrong."""
        raise NotImplementedError
