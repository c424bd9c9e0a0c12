"""What learning needs of a kind of question.

A snapshot holds *labels*: whole numbers that only its kind can read. What is believed of an item is
a *value*, which need not be anything that a labeler said. Where shared code needs classes, as to
verify a guess or to take gold in turns, each label and each value has a *coarse* class.

A kind's package holds its values, and its `inference` module the model, which the API never loads.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whoknows.domain.questions import Code
from whoknows.domain.questions.base import Records
from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.learning.learner import Classifier

if TYPE_CHECKING:
    from whoknows.learning.consensus.regions import Regions
    from whoknows.learning.consensus.reliability import Reliability
    from whoknows.learning.consensus.votes import Votes
    from whoknows.learning.snapshot import Snapshot

Values = NDArray[Any]
"""With an entry for each item: a number, or a record of the kind's own."""


class Offer(NamedTuple):
    """The classes that a value was chosen from."""

    size: int
    """How many the question had had by then, merged ones too."""
    dated: bool
    """Known values and predictions are not in the log, so `size` is only the least it can be."""


Codebook = dict[tuple[int, Offer], int]
"""The label of each code that cannot be its own."""

# With this confidence the learner's label seems safe, and a test that overturns it is news.
SAFE = 0.9
# With less than this, it does not settle an item alone.
LIKELY = 2 / 3


class Kind:
    has_consensus: ClassVar[bool] = True

    n_classes: int
    """How many coarse classes there are."""
    classes: list[int]
    """The lasting index of each of the question's live classes, if it has any."""

    @classmethod
    def of(cls, question: Any, codebook: Codebook) -> Self:
        raise NotImplementedError

    @staticmethod
    def label_of(code: Code, offer: Offer, codebook: Codebook) -> int:
        """As a history keeps it."""
        return int(code)

    def renumber(self, labels: Ints) -> Ints:
        """From a history's labels to a snapshot's. Here and below, NONE stays what it is."""
        return labels

    def coarse(self, labels: Ints) -> Ints:
        return labels

    def is_outdated(self, labels: Ints) -> Bools:
        """Whether each leaves out a part of the question, which was added later."""
        return np.zeros(len(labels), bool)

    def exact(self, labels: Ints) -> Values:
        """The values of labels that are beyond doubt."""
        return labels

    def coarse_of(self, values: Values) -> Ints:
        return values

    def agree(self, values: Values, others: Values) -> Bools:
        """Whether each value would be right, were the other true."""
        same: Bools = values == others
        return same

    def is_right(self, values: Values, labels: Ints) -> Bools:
        return self.agree(values, self.exact(labels))

    def members(self, values: Values) -> tuple[Ints, Ints]:
        """Positions among the values, each with a class or a number that it counts toward."""
        return np.empty(0, int), np.empty(0, int)

    def read(self, scores: Floats) -> tuple[Values, Floats]:
        """Values and their confidence, from a model's scores with a column for each item."""
        raise NotImplementedError

    def store(self, values: Values, records: Records) -> None:
        """Write values into records of the question's layout."""

    def fit(
        self,
        snapshot: "Snapshot",
        previous: "Fitted | None" = None,
        regions: "Regions | None" = None,
    ) -> "Fitted":
        """The last fit in the same space and another question's `regions` only save time."""
        fitted: Fitted = resolve_name(f"{self.__module__}.inference:fit")(
            snapshot, previous, regions
        )
        return fitted


class Estimates(NamedTuple):
    """What is believed of each item, as if it were not known."""

    label: Ints
    """Its coarse class, or NONE where nothing is believed."""
    details: Values | None
    """Its value, unless the label says all."""
    confidence: Floats
    closeness: Floats
    """What an answer teaches the learner, from 0 to about 1."""
    value: Floats
    """The labels that an answer is expected to fix, were the item as answerable as any."""
    stake: Floats
    """The labels that an expert's decision is expected to fix."""


@dataclass(frozen=True)
class Fitted:
    """One question's model, fitted to a snapshot.

    A *table* holds beliefs in the kind's own form, with a column for each item.
    """

    votes: "Votes"
    reliability: "Reliability"
    regions: "Regions"
    model: Classifier | None
    trained_on: int
    right: float
    """The chance that an informed vote is right."""
    telling: float
    """The chance that the next answer tells anything."""

    def estimate(self, snapshot: "Snapshot", lost: Floats, flagged: Bools) -> Estimates:
        """`lost` is each item's chance that the learner cannot know it."""
        raise NotImplementedError

    def agrees(self, snapshot: "Snapshot", label: Ints) -> Bools:
        """For each answer, whether it bears out what is believed of its item."""
        agrees: Bools = snapshot.answers.label == label[snapshot.answers.item]
        return agrees

    def left_out(self, rows: Ints) -> Floats:
        """For the votes in these rows of the answers, their items' scores without them."""
        raise NotImplementedError

    def foresight(self, snapshot: "Snapshot", rows: Ints) -> tuple[Ints, Bools]:
        """What a test could overturn.

        For each of `votes.items`, the coarse class that the learner held safe, or NONE. And for
        the votes in these rows of the answers, whether overturning one would be no news.
        """
        raise NotImplementedError

    def in_their_turn(self, snapshot: "Snapshot", items: Ints, each: float) -> Floats:
        """The table of these items once those before them, `each` for one, have been asked."""
        raise NotImplementedError

    def value(self, table: Floats) -> Floats:
        raise NotImplementedError

    def confidence(self, table: Floats) -> Floats:
        raise NotImplementedError

    def after(self, table: Floats, rng: np.random.Generator) -> Floats:
        """The table after one more answer that tells, drawn at random."""
        raise NotImplementedError

    def traits(self) -> Mapping[str, Floats]:
        """How each labeler's sure answers lean, by the trait's name."""
        return {}
