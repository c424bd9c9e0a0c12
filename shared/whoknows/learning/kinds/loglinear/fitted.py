"""The fitted model, as strategies use it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks, ranks
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.neighbours import Neighbours
from whoknows.learning.kinds.base import LIKELY, SAFE, Estimates, Fitted
from whoknows.learning.kinds.loglinear.crowd import Crowd, Prior
from whoknows.learning.snapshot import Snapshot

# A lone vote cannot tell its labeler's errors from how items differ. So this many votes must share
# their item with an earlier one, and as many more for each that disagrees with it. If a fifth of
# all pairs disagree, the first so many show that 9 times in 10.
OVERLAP = 10
# No more than this many, which fix the errors to about a tenth, or than this share of the pool.
# One that disagrees counts half.
MOST_OVERLAP, MOST_OF_POOL = 100, 1 / 3


@dataclass(frozen=True)
class LogLinearFit(Fitted):
    """Its tables hold scores."""

    model: Logistic | None
    crowd: Crowd
    next_reliability: float
    neighbours: Neighbours | None
    calibration: tuple[Prior, Prior]
    """Without the learner, and with it."""
    prior: Floats
    """For each of `votes.items`, its scores before its votes are heard."""
    heard: Floats
    """What they add. A known label plays no part in its own item's column."""
    evidence: Floats
    """Each vote's part of that."""
    effect: Floats
    """For each of `votes.items`, the D by which its evidence was divided."""

    @property
    def base(self) -> Floats:
        """The scores of an item of which nothing is known, as a column."""
        return self.calibration[0].fixed

    def estimate(self, snapshot: Snapshot, lost: Floats, flagged: Bools) -> Estimates:
        kind, label = snapshot.kind, np.full(snapshot.n_items, NONE)
        details, confidence = kind.exact(label), np.full(snapshot.n_items, np.nan, np.float32)
        value, stake = np.ones((2, snapshot.n_items), np.float32)
        believed = np.arange(snapshot.n_items) if self.model else self.votes.items
        for items in (believed[at] for at in blocks(len(believed))):
            scores = self.in_their_turn(snapshot, items, 0)
            scores += lost[items] * (self.base - scores)
            details[items], confidence[items] = kind.read(scores)
            value[items], stake[items] = self.crowd.worth(scores, self.next_reliability)
            value[items] *= self.telling
        label[believed] = kind.coarse_of(details[believed])
        # A first answer may make an error much smaller, and still not make the value right.
        unheard = (confidence < LIKELY) & ~np.isin(np.arange(snapshot.n_items), self.votes.items)
        value[unheard] = np.maximum(value, self.telling * (1 - confidence) / 2)[unheard]
        closeness, compared = np.minimum(2 * value, 1), self._to_compare_on(snapshot)
        closeness[compared], value[compared] = 2, 1
        return Estimates(label, details, confidence, closeness, value, stake)

    def _to_compare_on(self, snapshot: Snapshot) -> Ints:
        """The items that make up the overlap, taking the labels in turn.

        It takes three votes to tell who is off.
        """
        kind, votes = snapshot.kind, self.votes
        votes = votes[np.flatnonzero(~votes.is_guess & ~kind.is_outdated(votes.label))]
        slots, first, which, count = np.unique(votes.slot, True, True, True)
        label, later = votes.label[first], np.delete(np.arange(len(votes)), first)
        agree = kind.is_right(kind.exact(votes.label[later]), label[which[later]])
        disagree = int(np.sum(~agree))
        most = min(MOST_OVERLAP, int(MOST_OF_POOL * np.sum(~snapshot.removed)))
        # Disagreement shows that somebody is off, and only agreement shows who is not.
        shown = len(later) - disagree // 2
        if (lacking := min(OVERLAP * (1 + disagree), most) - shown) <= 0:
            return votes.items[:0]
        turn = np.lexsort((first, ranks(label, first)))
        slots = slots[turn][(count[turn] < 3) & (votes.known[slots[turn]] == NONE)]
        items: Ints = votes.items[slots[: (lacking + 1) // 2]]
        return items

    def agrees(self, snapshot: Snapshot, label: Ints) -> Bools:
        """A near miss does, unless all else that is known of its item speaks against it."""
        agrees = np.zeros(len(snapshot.answers), bool)
        agrees[self.votes.row] = 2 * self.reliability.proved >= self.reliability.informed
        return agrees

    def left_out(self, rows: Ints) -> Floats:
        vote = np.searchsorted(self.votes.row, rows)
        slot = self.votes.slot[vote]
        return self.prior[:, slot] + (self._summed[:, slot] - self.evidence[:, vote])

    @cached_property
    def _summed(self) -> Floats:
        return sum_by(self.votes.slot, self.evidence, len(self.votes.items))

    def foresight(self, snapshot: Snapshot, rows: Ints) -> tuple[Ints, Bools]:
        kind, known = snapshot.kind, self.votes.known
        before, confidence = kind.read(self.prior)
        now = kind.read(self.prior + self.heard)[0]
        now[known != NONE] = kind.exact(known[known != NONE])
        overturned = (confidence >= SAFE) & ~kind.agree(before, now)
        return np.where(overturned, kind.coarse_of(before), NONE), self.agrees(snapshot, known)[
            rows
        ]

    def in_their_turn(self, snapshot: Snapshot, items: Ints, each: float) -> Floats:
        scores = self.base.repeat(len(items), axis=1)
        if self.model:
            scores = self.model.scores(snapshot.features[items])
        voted = np.isin(items, self.votes.items)
        slot = np.searchsorted(self.votes.items, items[voted])
        scores[:, voted] = self.prior[:, slot] + self.heard[:, slot]
        return scores

    def value(self, table: Floats) -> Floats:
        return self.crowd.worth(table, self.next_reliability)[0] * self.telling

    def confidence(self, table: Floats) -> Floats:
        return self.crowd.kind.read(table)[1]

    def after(self, table: Floats, rng: np.random.Generator) -> Floats:
        return self.crowd.after(table, self.next_reliability, rng)

    def traits(self) -> Mapping[str, Floats]:
        return {name: trait[::2] for name, trait in self.crowd.traits().items()}
