"""Everything that a round of learning may know about a project."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from zlib import crc32

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, at_most, squared_distances
from whoknows.learning.learner import Learner
from whoknows.learning.settings import LearningSettings

# 256 items make 32,640 pairs, which fix a median to about 1%.
SIGMA_SAMPLE = 256


class Verdict(IntEnum):
    """What became of a guess."""

    REJECTED = -1
    NONE = 0
    ACCEPTED = 1


class Purpose(IntEnum):
    """Why an item went to a labeler."""

    SHARED = 0
    """It was next in the shared order, as the labeler's own queue was empty."""
    INFORMATIVE = 1
    SECOND_OPINION = 2
    EXPLORE = 3
    GOLD = 4
    """A check of the labeler, on an item whose label is known."""
    AUDIT = 5
    """A check of the labels, on an item drawn at random."""
    IMPORTED = 6
    """It never did: the answer was collected elsewhere."""


@dataclass(frozen=True)
class Answers:
    """Answers as columns, oldest first. A labeler answers an item at most once."""

    ordinal: Ints
    """How many answers, undone ones included, the project had before this one."""
    item: Ints
    labeler: Ints
    label: Ints
    """NONE for a plain "I don't know"."""
    sure: Bools
    confidence: Floats
    """NaN where none was stated."""
    verdict: Ints
    purpose: Ints
    seconds: Floats
    """Since its lease or the labeler's last answer, whichever was later. NaN where unknown."""

    def __len__(self) -> int:
        return len(self.item)

    def __getitem__(self, rows: Ints | Bools) -> "Answers":
        return Answers(*(getattr(self, column.name)[rows] for column in fields(self)))

    def rows_of(self, labeler: int) -> Ints:
        """The rows of one labeler's answers, oldest first."""
        order, labelers = self._by_labeler
        start, stop = np.searchsorted(labelers, np.array([labeler, labeler + 1], labelers.dtype))
        return order[start:stop]

    @cached_property
    def _by_labeler(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.labeler, kind="stable")
        return order, self.labeler[order]


@dataclass(frozen=True)
class Snapshot:
    """A project at one position of its log. `History.snapshot` makes one."""

    features: Floats
    n_classes: int
    answers: Answers
    """Those that count: not undone, not of an excluded labeler, not on a removed item."""
    ordinal: int
    """The ordinal that the next answer will get."""
    given: Ints
    """For each item, the label that it was imported with, or NONE."""
    gold: Bools
    """For each item, whether its given label may be used to check labelers."""
    reviewed: Ints
    """For each item, a reviewer's decision, or NONE."""
    reopened: Ints
    """For each item, the next answer's ordinal when it was last reopened, or NONE."""
    removed: Bools
    prices: Floats
    """For each labeler, the price of one answer."""
    working: Bools
    """For each labeler, whether it may still be asked: not paused, excluded or revoked."""
    settings: LearningSettings
    learner: Learner

    @property
    def n_items(self) -> int:
        return len(self.given)

    @property
    def n_labelers(self) -> int:
        return len(self.prices)

    @cached_property
    def known(self) -> Ints:
        """For each item, the label that is beyond dispute, or NONE."""
        known = np.where(self.reviewed != NONE, self.reviewed, self.given)
        return np.where(self.removed, NONE, known)

    @cached_property
    def nobody_left(self) -> Bools:
        """For each item, whether every labeler who may still be asked has answered it."""
        answers = self.answers
        asked = np.bincount(answers.item[self.working[answers.labeler]], minlength=self.n_items)
        nobody: Bools = (asked > 0) & (asked == self.working.sum())
        return nobody

    @cached_property
    def sigma_squared(self) -> float:
        """σ² of the knowledge model: the setting, or the median squared distance of items."""
        if self.settings.sigma is not None:
            return self.settings.sigma**2
        rows = at_most(SIGMA_SAMPLE, np.arange(self.n_items), self.rng("sigma", ordinal=0))
        sample = self.features[rows].astype(np.float64)
        distances = squared_distances(sample, sample)[np.triu_indices(len(rows), 1)]
        # Copies are left out, or a pool that is mostly copies would give σ = 0.
        apart = distances[distances > 1e-9]
        return float(np.median(apart)) if len(apart) else 1.0

    def rng(self, use: str, ordinal: int | None = None) -> np.random.Generator:
        """A generator that depends only on the seed, its use, and an answer's ordinal."""
        at = self.ordinal if ordinal is None else ordinal
        return np.random.default_rng([self.settings.seed, crc32(use.encode()), at])
