"""What a round of learning is asked for, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Values
from whoknows.learning.learner import Classifier
from whoknows.learning.snapshot import Purpose, Snapshot


class Source(IntEnum):
    """Where an item's label came from."""

    NONE = 0
    GIVEN = 1
    CROWD = 2
    REVIEW = 3
    MODEL = 4


class State(IntEnum):
    """Whether an item still needs work, and whose."""

    OPEN = 0
    SETTLED = 1
    REVIEW = 2
    REMOVED = 3
    UNKNOWN = 4
    """Several labelers could not label it, and the record shows that the next would not either."""


@dataclass(frozen=True)
class Demand:
    """One active labeler's need for a queue."""

    labeler: int
    size: int
    avoid: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Items that this labeler has skipped or holds right now."""


class Choice(NamedTuple):
    """An item in a labeler's queue, and why it is there."""

    item: int
    purpose: Purpose = Purpose.INFORMATIVE
    informativeness: float = 1.0
    knows: float = 1.0
    """P(this labeler knows this item)."""
    reliability: float = 1.0
    """P(the answer is right, if this labeler is sure)."""


class GoldLists(NamedTuple):
    """The share of a labeler's queries that are gold, and the items to draw, class by class."""

    share: float
    by_class: list[list[int]]


class Gold(NamedTuple):
    """What serving needs to mix gold into every labeler's queries, a newcomer's too."""

    seed: int
    shared: GoldLists
    own: Mapping[int, GoldLists]


@dataclass(frozen=True)
class Labels:
    """What is believed of each item."""

    label: Ints
    """Its class. For another kind of question, its coarse class."""
    confidence: Floats
    source: Ints
    state: Ints
    stake: Floats | None = None
    """The labels that an expert's decision on it is expected to fix. It orders the review."""
    details: Values | None = None
    """Its value, unless the label says all."""

    @property
    def values(self) -> Values:
        return self.label if self.details is None else self.details


class Estimate(NamedTuple):
    """A share, with its 95% interval and the size of the sample behind it."""

    value: float
    low: float
    high: float
    sample: int


class Accuracy(NamedTuple):
    """What a trusted labeler's check shows of the labels."""

    overall: Estimate
    precision: list[Estimate | None]
    """For each class. None where the sample has no item to tell by."""
    recall: list[Estimate | None]


class Step(NamedTuple):
    """What going on with this `stop_below` is expected to cost and to bring."""

    stop_below: float
    answers: int
    expected_accuracy: float


@dataclass(frozen=True)
class Outlook:
    """How good the labels are and how far there is to go, as far as the strategy can tell."""

    accuracy: Accuracy | None = None
    expected_accuracy: float | None = None
    """The model's own belief. It cannot see a mistake that the whole crowd shares."""
    answers_needed: int | None = None
    steps: tuple[Step, ...] = ()
    """From the present `stop_below` downward."""


@dataclass(frozen=True)
class Plan:
    """One round of learning's output."""

    labels: Labels
    """With several questions, each item's as a whole. See `together`."""
    queues: Mapping[int, list[Choice]]
    model: Classifier | None
    """None until there is a label to learn from."""
    trained_on: int
    """The size of L."""
    flagged: frozenset[int] = frozenset()
    """Labelers who are no better than chance."""
    outlook: Outlook = Outlook()
    waiting: Bools | None = None
    """Open items that nobody should get, as they only wait for their source to pass its test."""
    gold: Gold | None = None
    memory: object = None
    """Whatever lets the same strategy make its next plan faster. It is never stored."""
    parts: tuple["Plan", ...] = ()
    """With several questions, each one's labels, model and outlook."""

    @property
    def questions(self) -> tuple["Plan", ...]:
        return self.parts or (self,)

    @property
    def offered(self) -> Bools:
        """The items that a labeler whose queue is empty may be given."""
        is_open: Bools = self.labels.state == State.OPEN
        return is_open if self.waiting is None else is_open & ~self.waiting


def conclude(snapshot: Snapshot, proposed: Labels, reported: Bools | None = None) -> Labels:
    """Apply what holds under every strategy.

    Known labels stand, items that were `reported` as broken go to review, removed ones are gone.
    """
    known, kind = snapshot.known != NONE, snapshot.kind
    state = proposed.state.astype(np.int8)
    state[known] = State.SETTLED
    reported = snapshot.reported(snapshot.flagged) if reported is None else reported
    state[reported & (snapshot.judged == NONE)] = State.REVIEW
    state[snapshot.removed] = State.REMOVED
    by_whom = np.where(snapshot.judged != NONE, Source.REVIEW, Source.GIVEN)
    if (details := proposed.details) is not None:
        details = details.copy()
        details[known] = kind.exact(snapshot.known[known])
    return replace(
        proposed,
        label=np.where(known, kind.coarse(snapshot.known), proposed.label),
        confidence=np.where(known, 1, proposed.confidence),
        source=np.where(known, by_whom, proposed.source),
        state=state,
        details=details,
    )


def together(questions: Sequence[Labels]) -> Labels:
    """Each item as a whole, as its weakest question leaves it. Its label is 0 if it has a value."""

    def first_of(order: Sequence[int], columns: list[Ints]) -> Ints:
        return np.select([np.equal(columns, one).any(axis=0) for one in order], order)

    states = State.REMOVED, State.OPEN, State.REVIEW, State.UNKNOWN, State.SETTLED
    sources = Source.MODEL, Source.CROWD, Source.REVIEW, Source.GIVEN, Source.NONE
    source = first_of(sources, [labels.source for labels in questions])
    confidences = [np.where(q.source == Source.NONE, np.nan, q.confidence) for q in questions]
    return Labels(
        label=np.where(source == Source.NONE, NONE, 0),
        confidence=np.fmin.reduce(confidences),
        source=source,
        state=first_of(states, [labels.state for labels in questions]).astype(np.int8),
        stake=np.sum([labels.stake for labels in questions if labels.stake is not None], axis=0),
    )
