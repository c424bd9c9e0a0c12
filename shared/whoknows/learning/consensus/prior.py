"""What the learner says of an item before its votes are heard.

A classifier only echoes the votes on the items that it was trained on, so each item is scored by
one that has not seen it. Those scores are then calibrated on how well they foretold the votes,
which switches a useless learner off.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.learner import Classifier
from whoknows.learning.snapshot import Snapshot

FOLDS = 5
POWERS = np.array([0, 0.15, 0.3, 0.45, 0.6, 0.8, 1, 1.25, 1.6, 2, 2.6, 3.4, 4.5, 6, 8], np.float32)
# However sure the learner is, this share of items may be unlike anything that it has seen.
SURPRISE = 0.02
# A class that the learner was never taught is as likely as its share, not impossible.
FLOOR = 1e-4
CALIBRATION_CELLS = 100_000


@dataclass(frozen=True)
class Calibration:
    """From the learner's probabilities to ones that can be taken at their word."""

    base: Floats
    """The share of each class, as a column."""
    taught: Floats | float = 1.0
    """Each class's share of what the learner was trained on."""
    power: float = 0.0
    surprise: float = SURPRISE

    def __call__(self, proba: Floats) -> Floats:
        """Both have a row for each class."""
        # Against what was taught, or a class whose few votes are doubted would die out.
        lift = np.log((proba + FLOOR) / (self.taught + FLOOR), dtype=np.float32)
        tempered = softmax(np.float32(self.power) * lift + np.log(self.base))
        return (1 - self.surprise) * tempered + self.surprise * self.base


def calibrate(proba: Floats, likelihood: Floats, base: Floats, taught: Floats) -> Calibration:
    """The power under which the votes are likeliest, averaged over those that nearly are."""
    n_classes, n_items = proba.shape
    step = max(1, proba.size // CALIBRATION_CELLS)
    proba, likelihood = proba[:, ::step], likelihood[:, ::step]
    surprise = SURPRISE + (1 - SURPRISE) * n_classes / (n_classes + n_items)
    fit = [
        np.log((Calibration(base, taught, power, surprise)(proba) * likelihood).sum(axis=0)).sum()
        for power in POWERS
    ]
    # Until votes say otherwise, a power above 1 is the less likely the higher it is.
    belief = softmax(np.array(fit) - np.maximum(POWERS - 1, 0))
    return Calibration(base, taught, float(POWERS @ belief), surprise)


def class_shares(posterior: Floats) -> Floats:
    """Each class's share of these items, pulled toward even, as a column."""
    n_classes, n_items = posterior.shape
    return shares(posterior.sum(axis=1, keepdims=True) + min(5 + n_items / n_classes / 4, 50))


@dataclass(frozen=True)
class Folds:
    """Classifiers, each trained without the items of one fold."""

    models: tuple[Classifier | None, ...]
    taught: Floats
    """Each class's share of their targets, as a column."""

    def proba(self, features: Floats, items: Ints) -> Floats:
        """For each item, a column from the classifier that has not seen it."""
        proba = np.repeat(self.taught, len(items), axis=1)
        fold = _fold(items)
        for number, model in enumerate(self.models):
            held_out = np.flatnonzero(fold == number)
            if model is not None and len(held_out):
                proba[:, held_out] = model.proba(features[items[held_out]]).T
        return proba


def fit_folds(snapshot: Snapshot, items: Ints, targets: Floats, start: Folds | None) -> Folds:
    """`targets` has a row for each item. No fit starts from one that has seen its fold."""
    fold, models = _fold(items), []
    for number, earlier in enumerate(start.models if start else [None] * FOLDS):
        rows = np.flatnonzero(fold != number)
        features = snapshot.features[items[rows]]
        models.append(snapshot.learner.fit(features, targets[rows], earlier) if len(rows) else None)
    return Folds(tuple(models), shares(targets.sum(axis=0, dtype=np.float32)[:, None]))


def _fold(items: Ints) -> Ints:
    """Fixed for each item, and by Knuth's hash unrelated to any cycle in the pool's order."""
    return (items.astype(np.int64) * 2654435761 % 2**32 >> 8) % FOLDS
