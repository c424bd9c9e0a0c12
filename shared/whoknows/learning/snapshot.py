"""Everything that a round of learning may know about a project."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, fields, replace
from enum import IntEnum
from functools import cached_property, reduce
from operator import add
from zlib import crc32

import numpy as np

from whoknows.learning.arrays import (
    NONE,
    Bools,
    Floats,
    Ints,
    at_most,
    squared_distances,
    stable_order,
)
from whoknows.learning.kinds.base import Kind
from whoknows.learning.kinds.choice import ChoiceKind
from whoknows.learning.learner import Learner
from whoknows.learning.settings import LearningSettings

# 256 items make 32,640 pairs, which fix a median to about 1%.
SIGMA_SAMPLE = 256
# A labeler has left once the others have given this many answers since it asked for work.
ABSENCE = 100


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
    """A test of the labeler, on an item whose label is known."""
    TEST = 5
    """A test of the learner or of another labeler, on an item drawn at random."""
    IMPORTED = 6
    """It never did: the answer was collected elsewhere."""
    CHECK = 7
    """A trusted labeler's check of the labels, on an item drawn at random."""
    PREDICTED = 8
    """It never did, and this is no answer but a model's prediction."""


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
    broken: Bools
    """Whether it reports its item as broken."""

    @classmethod
    def unasked(
        cls,
        purpose: Purpose,
        labeler: int,
        item: Ints,
        label: Ints,
        confidence: Floats | float = np.nan,
    ) -> "Answers":
        """One labeler's sure answers from elsewhere, which come before all that the log holds."""
        columns = NONE, item, labeler, label, True, confidence, Verdict.NONE, purpose, np.nan
        return cls(*(np.full(len(item), column) for column in (*columns, False)))

    def __len__(self) -> int:
        return len(self.item)

    def __add__(self, later: "Answers") -> "Answers":
        return Answers(
            *(np.append(getattr(self, c.name), getattr(later, c.name)) for c in fields(self))
        )

    @property
    def predicted(self) -> Bools:
        predicted: Bools = self.purpose == Purpose.PREDICTED
        return predicted

    @property
    def asked(self) -> Bools:
        """Whether this project asked for it."""
        asked: Bools = (self.purpose != Purpose.IMPORTED) & ~self.predicted
        return asked

    @property
    def tried(self) -> Bools:
        """Whether it shows what its labeler knows, as a mere report of a broken item does not."""
        tried: Bools = ~self.broken | (self.label != NONE)
        return tried

    def __getitem__(self, rows: Ints | Bools) -> "Answers":
        return Answers(*(getattr(self, column.name)[rows] for column in fields(self)))

    def rows_of(self, labeler: int) -> Ints:
        """The rows of one labeler's answers, oldest first."""
        order, labelers = self._by_labeler
        start, stop = np.searchsorted(labelers, np.array([labeler, labeler + 1], labelers.dtype))
        return order[start:stop]

    @cached_property
    def _by_labeler(self) -> tuple[Ints, Ints]:
        order = stable_order(self.labeler)
        return order, self.labeler[order]


@dataclass(frozen=True)
class Team:
    """Each field has an entry for each labeler."""

    trusted: Bools
    """Whether its sure answers are the truth."""
    quota: Ints
    """For one who only checks the labels, how many items it is to check. Otherwise 0."""
    seen: Ints
    """The next answer's ordinal when it last asked for work. NONE if it never has, or never can."""
    away: Bools
    """Whether it has not asked for a quarter of an hour."""
    min_seconds: Floats
    """The least time in which it can have read an item. 0 for one who may be a program."""

    @classmethod
    def present(cls, n_labelers: int, ordinal: int) -> "Team":
        """Labelers who are all asking for work now, none of them trusted."""
        no = np.zeros(n_labelers, bool)
        seen = np.full(n_labelers, ordinal)
        return cls(no, np.zeros(n_labelers, int), seen, no.copy(), np.zeros(n_labelers))

    def joined(self, *, trusted: bool = False, quota: int = 0) -> "Team":
        """With one more labeler, who has not asked for work yet."""
        return Team(*map(np.append, astuple(self), (trusted, quota, NONE, False, 0)))


@dataclass(frozen=True)
class Snapshot:
    """One question of a project, at one position of its log. `History.snapshot` makes one."""

    features: Floats
    kind: Kind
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
    team: Team
    finished_at: int
    """The ordinal at which a plan last left nothing open, if the items and the settings are still
    the same. Otherwise NONE."""
    settings: LearningSettings
    learner: Learner
    class_vectors: Floats | None = None
    """For each class, the features of its name and description, where items are texts."""
    predictions: tuple[Answers, ...] = ()
    """For each model, what it says of the items. A strategy may ignore them."""
    required: bool = True
    flagged: frozenset[int] = frozenset()
    """For a strategy that judges no labeler itself: those whose reports do not count."""

    def with_predictions(self) -> "Snapshot":
        """With each model as one more labeler who has answered."""
        if not self.predictions:
            return self
        return replace(self, answers=reduce(add, (*self.predictions, self.answers)), predictions=())

    @property
    def coarse(self) -> "Snapshot":
        """As a choice among its kind's coarse classes."""
        if isinstance(kind := self.kind, ChoiceKind):
            return self
        answers, *predictions = (
            replace(some, label=kind.coarse(some.label))
            for some in (self.answers, *self.predictions)
        )
        return replace(
            self,
            kind=ChoiceKind(range(kind.n_classes)),
            answers=answers,
            predictions=tuple(predictions),
            given=kind.coarse(self.given),
            reviewed=kind.coarse(self.reviewed),
            class_vectors=None,
        )

    @property
    def n_classes(self) -> int:
        return self.kind.n_classes

    @property
    def n_items(self) -> int:
        return len(self.given)

    @property
    def n_labelers(self) -> int:
        return len(self.prices)

    @cached_property
    def is_judgement(self) -> Bools:
        """For each answer, whether it is the sure answer of a trusted labeler."""
        judgement: Bools = self.answers.sure & self.team.trusted[self.answers.labeler]
        return judgement

    @cached_property
    def judged(self) -> Ints:
        """For each item, a reviewer's decision, or else a trusted labeler's last, or NONE."""
        answers, judged = self.answers, np.full(self.n_items, NONE)
        standing = self.is_judgement & (answers.ordinal >= self.reopened[answers.item])
        judged[answers.item[standing]] = answers.label[standing]
        return np.where(self.reviewed != NONE, self.reviewed, judged)

    @cached_property
    def is_check(self) -> Bools:
        """For each answer, whether a trusted labeler gave it on an item drawn at random."""
        answers = self.answers
        check: Bools = (answers.purpose == Purpose.CHECK) | (self.team.quota[answers.labeler] > 0)
        return check

    @cached_property
    def checked(self) -> Bools:
        """For each item, whether a check has given it its label."""
        checked = np.zeros(self.n_items, bool)
        checked[self.answers.item[self.is_check & self.is_judgement]] = True
        checked &= self.judged != NONE
        return checked

    @cached_property
    def known(self) -> Ints:
        """For each item, the label that is beyond dispute, or NONE."""
        known = np.where(self.judged != NONE, self.judged, self.given)
        return np.where(self.removed, NONE, known)

    @cached_property
    def for_labelers(self) -> Bools:
        """The items without a known label, and the checked ones, which must fare as those do."""
        unknown: Bools = (self.known == NONE) | self.checked & (self.given == NONE)
        return unknown & ~self.removed

    @cached_property
    def awaiting(self) -> Bools:
        """For each item, whether it was reopened, and nobody has given it a label since."""
        answers = self.answers
        awaiting: Bools = self.reopened != NONE
        since = answers.ordinal >= self.reopened[answers.item]
        awaiting[answers.item[since & ((answers.label != NONE) | (not self.required))]] = False
        return awaiting

    def reported(self, flagged: Collection[int]) -> Bools:
        """For each item, whether anybody else has called it broken since it was last reopened."""
        reports, reported = self.answers[self.answers.broken], np.zeros(self.n_items, bool)
        standing = reports.ordinal >= self.reopened[reports.item]
        reported[reports.item[standing & ~np.isin(reports.labeler, list(flagged))]] = True
        return reported

    @cached_property
    def members(self) -> Bools:
        """For each labeler, whether it takes part in the labeling. A pause does not end that."""
        answers, seen = self.answers, self.team.seen.copy()
        seen[answers.labeler] = np.maximum(seen[answers.labeler], answers.ordinal)
        came = (self.team.seen != NONE) & (self.team.quota == 0)
        # A check may come long after the work, and must not make the labelers seem to have left.
        latest = answers.ordinal[self.team.quota[answers.labeler] == 0].max(initial=0)
        members: Bools = came & (seen >= latest - ABSENCE)
        return members

    def left(self, among: Bools) -> Ints:
        """For each item, how many of these labelers have not answered it."""
        answered = np.bincount(self.answers.item[among[self.answers.labeler]], None, self.n_items)
        left: Ints = among.sum() - answered
        return left

    def nobody_left(self, among: Bools) -> Bools:
        """For each item, whether there are such labelers, and all of them have answered it."""
        nobody: Bools = (self.left(among) == 0) & among.any()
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
