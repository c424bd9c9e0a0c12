"""What a round of learning is asked for, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import NONE, Floats, Ints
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


@dataclass(frozen=True)
class Labels:
    """What is believed of each item."""

    label: Ints
    confidence: Floats
    source: Ints
    state: Ints


class Estimate(NamedTuple):
    """A share, with its 95% interval and the size of the sample behind it."""

    value: float
    low: float
    high: float
    sample: int


@dataclass(frozen=True)
class Outlook:
    """How good the labels are and how far there is to go, for strategies that can tell."""

    accuracy: Estimate | None = None
    """Of the labels, by the audit."""
    model_accuracy: Estimate | None = None
    """Of the learner on the items that it would settle alone, by the audit."""
    answers_needed: int | None = None
    answers_needed_with_model: int | None = None
    """The same forecast, were the learner allowed to settle items alone."""


@dataclass(frozen=True)
class Plan:
    """One round of learning's output."""

    labels: Labels
    queues: Mapping[int, list[Choice]]
    model: Classifier | None
    """None until there is a label to learn from."""
    trained_on: int
    """The size of L."""
    flagged: frozenset[int] = frozenset()
    """Labelers who are no better than chance."""
    outlook: Outlook = Outlook()
    memory: object = None
    """Whatever lets the same strategy make its next plan faster. It is never stored."""


def conclude(snapshot: Snapshot, proposed: Labels) -> Labels:
    """Apply the rules that hold under every strategy to the labels that one proposes."""
    answers, state = snapshot.answers, proposed.state.copy()

    # A reopened item stays open until somebody has given it a label again.
    waiting = snapshot.reopened != NONE
    since = answers.ordinal >= snapshot.reopened[answers.item]
    waiting[answers.item[since & (answers.label != NONE)]] = False
    state[waiting] = State.OPEN

    state[(state == State.OPEN) & snapshot.nobody_left] = State.REVIEW

    known = snapshot.known != NONE
    state[known] = State.SETTLED
    state[snapshot.removed] = State.REMOVED
    by_whom = np.where(snapshot.reviewed != NONE, Source.REVIEW, Source.GIVEN)
    return Labels(
        label=np.where(known, snapshot.known, proposed.label),
        confidence=np.where(known, 1, proposed.confidence),
        source=np.where(known, by_whom, proposed.source),
        state=state,
    )
