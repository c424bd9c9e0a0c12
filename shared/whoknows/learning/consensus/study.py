"""Labelers and the learner take turns to check each other, on a bounded sample of the items."""

import numpy as np

from whoknows.learning.arrays import NONE, Floats, Ints, at_most, one_hot
from whoknows.learning.consensus.columns import LOG_FLOOR, shares, softmax
from whoknows.learning.consensus.confusion import by_own_confusion
from whoknows.learning.consensus.prior import Calibration, Folds, calibrate, class_shares, fit_folds
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.consensus.reliability import RELIABLE, Own, blank_record, learn
from whoknows.learning.consensus.training import Trained, train
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.snapshot import Snapshot

MAX_TRAINING = 20_000
# The second round trains on what the first found out about the labelers. A third adds nothing.
ROUNDS = 2
STEPS = 5
# A wrong guess follows a pattern, which the learner would pick up, where a slip is mere noise.
# So a guess teaches by this power of the chance that it is informed.
GUESS_POWER = 3
# Every target holds this much of each class, which keeps every class in every fit.
TRACE = 1e-6


class Study:
    """The fit, while it is being made. Tables have a row for each class."""

    def __init__(self, snapshot: Snapshot, votes: Votes, regions: Regions) -> None:
        self.snapshot, self.votes, self.kinship = snapshot, votes, regions.kinship
        n_classes, rng = snapshot.n_classes, snapshot.rng("train", ordinal=0)
        self.training = at_most(MAX_TRAINING, np.arange(len(votes.items)), rng)
        self.record = blank_record(max(snapshot.n_labelers, 1), n_classes)
        self.own: Own | None = None
        self.folds: Folds | None = None
        self.calibration = Calibration(np.full((n_classes, 1), 1 / n_classes, np.float32))
        self.prior = self.prior_of(votes.items)
        self._weigh()

    def compare_votes(self) -> None:
        """Learn about the labelers from each other, and from known labels."""
        self._steps()

    def consult_learner(self, earlier: Folds | None) -> None:
        """Bring in the out-of-fold predictions. `earlier` folds stand in for the first round's."""
        snapshot, items, self.folds = self.snapshot, self.votes.items, earlier
        record, own, informed = self.record, self.own, self.weights.informed.sum()
        for round_ in range(ROUNDS):
            if round_ or self.folds is None:
                # Targets that held the prior would carry one fold's labels into another's model.
                targets = self._targets(self.calibration.base)[self.training]
                self.folds = fit_folds(snapshot, items[self.training], targets, self.folds)
            self._steps(self.folds.lift(snapshot.features, items))
        # A learner with one teacher can vouch for it, but cannot tell its mistakes from its own.
        if _one_labeler(self.votes) and self.weights.informed.sum() < informed:
            self.record, self.own = record, own
            self._weigh()

    def train(self, start: Trained | None) -> Trained | None:
        """The learner, on all the folds. Votes that are taken at their word teach in full."""
        if self.folds is None:
            return None
        votes, snapshot, targets = self.votes, self.snapshot, self._targets(self.prior)
        trusted = undisputed(snapshot, votes, self.weights.informed)
        targets[votes.slot[trusted]] = one_hot(votes.label[trusted], snapshot.n_classes) + TRACE
        items, targets = votes.items[self.training], targets[self.training]
        return train(snapshot, items, targets, self.folds, self.calibration, start)

    def prior_of(self, items: Ints, lift: Floats | None = None) -> Floats:
        """What is believed of these items before their votes. `lift` saves scoring them."""
        if self.folds is None:
            return self._with_known(np.repeat(self.calibration.base, len(items), axis=1), items)
        if lift is None:
            lift = self.folds.lift(self.snapshot.features, items)
        return self._with_known(self.calibration(lift), items)

    def _with_known(self, table: Floats, items: Ints) -> Floats:
        known = self.snapshot.known[items]
        columns = np.flatnonzero(known != NONE)
        table[:, columns] = np.exp(LOG_FLOOR)
        table[known[columns], columns] = 1
        return table

    def _steps(self, lift: Floats | None = None) -> None:
        votes = self.votes
        for step in range(STEPS):
            if step % 2 == 0:  # The calibration moves slowly, and costs as much as a step.
                base = class_shares(shares(self.prior * self.heard))
                self.calibration = Calibration(base)
                if lift is not None:
                    self.calibration = calibrate(lift, self.heard, base)
                self.prior = self.prior_of(votes.items, lift)
            posterior = (self.prior * self.heard).take(votes.slot, axis=1)
            others = shares(posterior / self.weights.likelihood)
            self.record, self.own = learn(
                self.record, votes, self.weights, self.prior, others, self.kinship
            )
            self._weigh()

    def _weigh(self) -> None:
        self.weights = self.record.weigh(self.votes, self.prior, self.own)
        self.heard = self._hear(self.weights.likelihood)

    def _hear(self, likelihood: Floats) -> Floats:
        """What each item's votes say by themselves, or its known label."""
        return self._with_known(softmax(self.votes.pooled(likelihood)), self.votes.items)

    def _targets(self, prior: Floats) -> Floats:
        """The part of each posterior that the votes account for, as far as they are informed."""
        votes = self.votes
        taught = self.weights.informed ** np.where(votes.is_guess, GUESS_POWER, 1)
        strength = -np.expm1(np.bincount(votes.slot, np.log1p(-taught), len(votes.items)))
        strength[self.snapshot.known[votes.items] != NONE] = 1
        posterior = shares(self.prior * self.heard)
        heard = self._hear(by_own_confusion(votes, self.weights.likelihood, self.prior, posterior))
        explained = prior * (heard - heard.min(axis=0))
        targets: Floats = explained * (strength / (prior * heard).sum(axis=0)) + TRACE
        return targets.T.astype(np.float32)


def _one_labeler(votes: Votes) -> bool:
    return len(votes) > 1 and np.ptp(votes.voice // 2) == 0


def undisputed(snapshot: Snapshot, votes: Votes, informed: Floats) -> Ints:
    """The sure votes that are taken at their word, as long as nobody is caught in a mistake.

    Before that, nothing tells a labeler's slip from the learner's own error, unless the labeler
    stands out from the others.
    """
    sure = np.flatnonzero(~votes.is_guess)
    slot, label, known = votes.slot[sure], votes.label[sure], snapshot.known[votes.items]
    agreed = known.copy()
    agreed[slot] = np.where(known[slot] != NONE, known[slot], label)
    if not len(sure) or (agreed[slot] != label).any():
        return sure[:0]
    trusted: Ints = sure[(np.ptp(votes.voice[sure]) == 0) | (informed[sure] >= RELIABLE)]
    return trusted
