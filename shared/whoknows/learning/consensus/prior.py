"""What the learner says of an item before its votes are heard.

A classifier only echoes the votes on the items that it was trained on, so each item is scored by
one that has not seen it. Those scores are then calibrated on how well they foretold the votes,
which switches a useless learner off. Tables have a row for each class.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.learner import Classifier
from whoknows.learning.snapshot import Snapshot

FOLDS = 5
# The folds count a label for this much, which is to regularise them five times harder. They then
# learn less of the crowd's mistakes, and the calibration gives back the confidence that they lose.
FOLD_WEIGHT = 0.2
POWERS = np.array([0, 0.15, 0.3, 0.45, 0.6, 0.8, 1, 1.25, 1.6, 2, 2.6, 3.4, 4.5, 6, 8], np.float32)
# Until votes say otherwise, a power above this one is the less likely the higher it is.
USUAL_POWER = 2
# However sure the learner is, this share of items may be unlike anything that it has seen.
SURPRISE = 0.02
FLOOR = 1e-4
# A class with less weight than this in a classifier's targets was never taught to it.
UNTAUGHT = 0.05
CALIBRATION_CELLS = 100_000
# For the classes' shares: items credited to each, the variance of log shares that a crowd's
# leanings explain, and the weight of even shares against those seen. They were chosen on the
# recorded crowds as they are, and thinned until their classes stood at 2:1 and at 10:1.
UNSEEN_ITEMS, LEANING, EVEN_WEIGHT = 8, 0.05, 3


@dataclass(frozen=True)
class Pupil:
    """A classifier, and the weight of each class in what it was taught, as a column."""

    model: Classifier
    taught: Floats

    def lift(self, features: Floats) -> Floats:
        """The log of how much likelier it finds each class than in what it was taught.

        Without that division, a class whose few votes are doubted would die out, and a fold would
        speak against the very labels that were held out of it.
        """
        proba = self.model.proba(features).T
        lift: Floats = np.log((proba + FLOOR) / (shares(self.taught) + FLOOR), dtype=np.float32)
        lift[self.taught[:, 0] < UNTAUGHT] = 0
        return lift


@dataclass(frozen=True)
class Calibration:
    """From a classifier's lift to probabilities that can be taken at their word."""

    base: Floats
    """The share of each class, as a column."""
    power: float = 0.0
    surprise: float = SURPRISE

    def __call__(self, lift: Floats) -> Floats:
        tempered = softmax(np.float32(self.power) * lift + np.log(self.base))
        return (1 - self.surprise) * tempered + self.surprise * self.base


def calibrate(lift: Floats, likelihood: Floats, base: Floats) -> Calibration:
    """The power under which the votes are likeliest, averaged over those that nearly are."""
    n_classes, n_items = lift.shape
    step = max(1, lift.size // CALIBRATION_CELLS)
    lift, likelihood = lift[:, ::step], likelihood[:, ::step]
    surprise = SURPRISE + (1 - SURPRISE) * n_classes / (n_classes + n_items)
    fit = [
        np.log((Calibration(base, power, surprise)(lift) * likelihood).sum(axis=0)).sum()
        for power in POWERS
    ]
    belief = softmax(np.array(fit) - np.maximum(POWERS / USUAL_POWER - 1, 0))
    return Calibration(base, float(POWERS @ belief), surprise)


def class_shares(posterior: Floats) -> Floats:
    """Each class's share of these items, as a column.

    A crowd's leanings make even classes look a little uneven, however many votes there are. So
    shares that are nearly even are pulled the rest of the way, and others are believed.
    """
    counts = posterior.sum(axis=1, keepdims=True)
    even = UNSEEN_ITEMS + EVEN_WEIGHT * evenness(counts) * (counts.mean() + UNSEEN_ITEMS)
    return shares(counts + np.float32(even))


def evenness(counts: Floats) -> float:
    """From 1 where chance and a crowd's leanings explain how these counts differ, down to 0."""
    by_chance = 3 * counts.mean() / (counts.mean() + UNSEEN_ITEMS) ** 2  # Thrice Poisson's.
    return float(np.exp(-max(np.log(counts + UNSEEN_ITEMS).var() - by_chance, 0) / LEANING))


@dataclass(frozen=True)
class Folds:
    """Classifiers, each trained without the items of one fold."""

    pupils: tuple[Pupil | None, ...]
    n_classes: int

    def lift(self, features: Floats, items: Ints) -> Floats:
        """For each item, a column from the classifier that has not seen it."""
        lift, fold = np.zeros((self.n_classes, len(items)), np.float32), _fold(items)
        for number, pupil in enumerate(self.pupils):
            held_out = np.flatnonzero(fold == number)
            if pupil is not None and len(held_out):
                lift[:, held_out] = pupil.lift(features[items[held_out]])
        return lift


def fit_folds(snapshot: Snapshot, items: Ints, targets: Floats, start: Folds | None) -> Folds:
    """`targets` has a row for each item. No fit starts from one that has seen its fold."""
    fold, pupils = _fold(items), []
    for number, earlier in enumerate(start.pupils if start else [None] * FOLDS):
        rows = np.flatnonzero(fold != number)
        features = snapshot.features[items[rows]]
        pupils.append(_teach(snapshot, features, targets[rows], earlier) if len(rows) else None)
    return Folds(tuple(pupils), snapshot.n_classes)


def _teach(snapshot: Snapshot, features: Floats, targets: Floats, start: Pupil | None) -> Pupil:
    model = snapshot.learner.fit(features, FOLD_WEIGHT * targets, start.model if start else None)
    return Pupil(model, targets.sum(axis=0, dtype=np.float32)[:, None])


def _fold(items: Ints) -> Ints:
    """Fixed for each item, and by Knuth's hash unrelated to any cycle in the pool's order."""
    return (items.astype(np.int64) * 2654435761 % 2**32 >> 8) % FOLDS
