"""The consensus: labelers and the learner take turns to check each other."""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, at_most
from whoknows.learning.consensus.columns import LOG_FLOOR, shares, softmax, sum_by
from whoknows.learning.consensus.prior import Calibration, Folds, calibrate, class_shares, fit_folds
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.reliability import (
    LEVELS,
    MAX_CELLS,
    Own,
    Record,
    blank_record,
    learn,
)
from whoknows.learning.consensus.votes import Votes, gather_votes
from whoknows.learning.learner import Classifier
from whoknows.learning.snapshot import Snapshot

# Labelers are studied on a sample of the items: about this many votes, or this many for each.
STUDIED_VOTES = 30_000
STUDIED_EACH = 200
MAX_TRAINING = 20_000
# Below this many items a fit from scratch is quick, and makes the result exactly reproducible.
WARM_START_FROM = 1000
ROUNDS = 2
STEPS = 5
BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Consensus:
    items: Ints
    """The items that have a known label, or an answer that names a class. In rising order."""
    posterior: Floats
    """A row for each of `items`, a column for each class. A known label has it all."""
    informed: Floats
    """For each answer, the chance that it rests on knowledge, going by who gave it and where."""
    model: Classifier | None
    """The learner. None without features, or until there is a label."""
    trained_on: int
    calibration: Calibration
    record: Record
    regions: Regions
    folds: Folds | None
    slot: Ints
    """For each answer, its item's position in `items`, or NONE."""
    likelihood: Floats
    """For each answer and true class, the chance of that answer."""

    def left_out(self, rows: Ints | slice = slice(None)) -> Floats:
        """For these rows of the answers, the posterior of the item without that one answer.

        A plain "I don't know" takes nothing away. Where its item has no posterior, it gets the
        classes' shares.
        """
        slot = self.slot[rows]
        posterior = np.tile(self.calibration.base.T, (len(slot), 1))
        posterior[slot != NONE] = self.posterior[slot[slot != NONE]]
        return shares((posterior / self.likelihood[rows]).T).T

    def prior(self, features: Floats, items: Ints) -> Floats:
        """For these items of the pool, what a learner that was not trained on them predicts."""
        if self.folds is None:
            return np.tile(self.calibration.base.T, (len(items), 1))
        return self.calibration(self.folds.proba(features, items)).T

    def predict(self, features: Floats) -> Floats:
        """The learner's calibrated probabilities, for items that it was not trained on."""
        if self.model is None:
            return np.tile(self.calibration.base.T, (len(features), 1))
        return self.calibration(self.model.proba(features).T).T


def fit_consensus(snapshot: Snapshot, previous: Consensus | None = None) -> Consensus:
    """`previous` is the last consensus in the same feature space. It only saves time."""
    n_voices = 2 * max(snapshot.n_labelers, 1)
    regions = fit_regions(snapshot, MAX_CELLS // (len(LEVELS) * n_voices))
    votes = gather_votes(snapshot, regions)
    studied = _sample(snapshot, votes)
    study = _Study(snapshot, votes.on(studied), regions)
    warm = previous is not None and len(votes.items) >= WARM_START_FROM
    if previous is None or not warm or previous.posterior.shape[1] != snapshot.n_classes:
        previous = None
    model, trained_on = study.run(previous)

    answers, n_classes = snapshot.answers, snapshot.n_classes
    slot = np.full(snapshot.n_items, NONE, np.int32)
    slot[votes.items] = np.arange(len(votes.items))
    consensus = Consensus(
        items=votes.items,
        posterior=np.empty((len(votes.items), n_classes), np.float32),
        informed=np.zeros(len(answers), np.float32),
        model=model,
        trained_on=trained_on,
        calibration=study.calibration,
        record=study.record,
        regions=regions,
        folds=study.folds,
        slot=slot[answers.item],
        likelihood=np.ones((len(answers), n_classes), np.float32),
    )

    def settle(part: Votes, prior: Floats, own: Own | None) -> None:
        weights = study.record.weigh(part, prior, own)
        heard = sum_by(part.slot, np.log(weights.likelihood), len(part.items))
        consensus.posterior[slot[part.items]] = softmax(heard + np.log(prior)).T
        consensus.informed[part.row] = weights.informed
        consensus.likelihood[part.row] = weights.likelihood.T

    settle(study.votes, study.prior, study.own)
    for block in votes.on(~studied).blocks(max(1, BLOCK_CELLS // n_classes)):
        settle(block, study.prior_of(block.items), None)
    return consensus


def _sample(snapshot: Snapshot, votes: Votes) -> Bools:
    """Whole items, so that votes can be compared, and all of those with a rare voice."""
    wanted = np.minimum(STUDIED_EACH / np.maximum(np.bincount(votes.voice), 1), 1)
    draw = snapshot.rng("study", ordinal=0).random(snapshot.n_items)[votes.items]
    studied: Bools = draw * max(len(votes), len(votes.items)) < STUDIED_VOTES
    studied[votes.slot[draw[votes.slot] < wanted[votes.voice]]] = True
    return studied


class _Study:
    """The fit, while it is being made."""

    def __init__(self, snapshot: Snapshot, votes: Votes, regions: Regions) -> None:
        self.snapshot, self.votes, self.regions = snapshot, votes, regions
        n_classes = snapshot.n_classes
        self.record = blank_record(max(snapshot.n_labelers, 1), n_classes)
        self.own: Own | None = None
        self.folds: Folds | None = None
        self.calibration = Calibration(np.full((n_classes, 1), 1 / n_classes, np.float32))
        self.prior = self.prior_of(votes.items)
        self._weigh()

    def run(self, previous: Consensus | None) -> tuple[Classifier | None, int]:
        snapshot, items = self.snapshot, self.votes.items
        if not len(items):
            return None, 0
        self._steps(STEPS)
        if not snapshot.features.shape[1]:
            self._steps(STEPS)
            return None, 0

        rows = at_most(MAX_TRAINING, np.arange(len(items)), snapshot.rng("train", ordinal=0))
        self.folds = previous.folds if previous else None
        for round_ in range(ROUNDS):
            if round_ or not self.folds:
                # Targets that held the prior would carry one fold's labels into another's model.
                targets = self._targets(self.calibration.base)
                self.folds = fit_folds(snapshot, items[rows], targets[rows], self.folds)
            proba = self.folds.proba(snapshot.features, items)
            self._steps(STEPS, proba)
        self._defer_to_people()
        start = previous.model if previous else self.folds.models[0] if self.folds else None
        targets = self._targets(self.prior)[rows]
        return snapshot.learner.fit(snapshot.features[items[rows]], targets, start), len(rows)

    def prior_of(self, items: Ints, proba: Floats | None = None) -> Floats:
        if self.folds is None:
            prior = np.repeat(self.calibration.base, len(items), axis=1)
        else:
            if proba is None:
                proba = self.folds.proba(self.snapshot.features, items)
            prior = self.calibration(proba)
        return self._with_known(prior, items)

    def _with_known(self, table: Floats, items: Ints) -> Floats:
        known = self.snapshot.known[items]
        columns = np.flatnonzero(known != NONE)
        table[:, columns] = np.exp(LOG_FLOOR)
        table[known[columns], columns] = 1
        return table

    def _steps(self, count: int, proba: Floats | None = None) -> None:
        for step in range(count):
            if step % 2 == 0:
                base = class_shares(shares(self.prior * self.heard))
                self.calibration = Calibration(base)
                if proba is not None:
                    self.calibration = calibrate(proba, self.heard, base)
                self.prior = self.prior_of(self.votes.items, proba)
            posterior = self.prior * self.heard
            others = shares(posterior.take(self.votes.slot, axis=1) / self.weights.likelihood)
            kinship = self.regions.kinship
            self.record, self.own = learn(self.record, self.votes, self.weights, others, kinship)
            self._weigh()

    def _weigh(self) -> None:
        votes = self.votes
        self.weights = self.record.weigh(votes, self.prior, self.own)
        heard = softmax(sum_by(votes.slot, np.log(self.weights.likelihood), len(votes.items)))
        self.heard = self._with_known(heard, votes.items)

    def _defer_to_people(self) -> None:
        """The learner overrules no sure answer until somebody has been caught in a mistake.

        Before that, nothing tells a labeler's slip from the learner's own error, unless the
        labeler stands out from the others.
        """
        votes = self.votes
        sure = np.flatnonzero(votes.voice % 2 == 0)
        slot, label = votes.slot[sure], votes.label[sure]
        known = self.snapshot.known[votes.items]
        agreed = known.copy()
        agreed[slot] = np.where(known[slot] != NONE, known[slot], label)
        if (agreed[slot] == label).all():
            alone = len(np.unique(votes.voice[sure])) == 1
            trusted = alone | (self.weights.overall[sure] >= 0.5)
            self.prior[label[trusted], slot[trusted]] = self.prior.max(axis=0)[slot[trusted]]

    def _targets(self, prior: Floats) -> Floats:
        """The part of each posterior that the votes account for. Noise teaches nothing."""
        total = (prior * self.heard).sum(axis=0)
        targets: Floats = prior * (self.heard - self.heard.min(axis=0)) / total + 1e-6
        return targets.T
