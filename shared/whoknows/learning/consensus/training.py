"""The learner that labels the rest of the pool, and that the project hands over.

Classes tend to lie in clumps, and the pool shows the clumps for free. So while labels are few,
they and a first fit's predictions are spread from neighbour to neighbour (Zhou et al. 2004), and
the learner is trained again on the result as well.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints, at_most, squared_distances
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.consensus.prior import Calibration, Folds, evenness
from whoknows.learning.learner import Classifier
from whoknows.learning.logistic import Logistic
from whoknows.learning.snapshot import Snapshot

# The constants were chosen together on eight tables, with one perfect labeler.
SAMPLE = 1024
# An unanswered item counts for at most this much of a label, and for nothing from this many on.
UNANSWERED_WEIGHT = 0.6
ENOUGH_LABELS = 1000
NEIGHBOURS = 8
# The share of an item's belief that comes from its neighbours, at each of these steps.
PULL = 0.7
STEPS = 8
# Averaging blurs, so the result is raised to this power.
SHARPNESS = 3
BALANCING_STEPS = 5
REACH_STEPS = 3
TEMPERS = np.geomspace(0.05, 3, 12)


@dataclass(frozen=True)
class Trained:
    fitted: Classifier
    power: float
    """It has seen every vote, so it is tempered to be as confident as the folds proved to be."""

    def tempered(self, proba: Floats) -> Floats:
        """Both have a row for each item. The likeliest class stays the same."""
        return _tempered(proba, self.power)

    @property
    def model(self) -> Classifier:
        """What is handed over. Only our own kind of classifier can be tempered from within."""
        if isinstance(fitted := self.fitted, Logistic):
            return Logistic(fitted.weights * self.power, fitted.bias * self.power)
        return fitted


def train(
    snapshot: Snapshot,
    items: Ints,
    targets: Floats,
    folds: Folds,
    calibration: Calibration,
    previous: Trained | None,
) -> Trained:
    """`targets` has a row for each of `items`. `calibration` is that of the `folds`."""
    features, fit = snapshot.features[items], snapshot.learner.fit
    start = previous.fitted if previous else next((p.model for p in folds.pupils if p), None)
    fitted = fit(features, targets, start)

    rng = snapshot.rng("unanswered", ordinal=0)
    sample = at_most(SAMPLE, np.flatnonzero(~snapshot.removed), rng)
    confidence = float(calibration(folds.lift(snapshot.features, sample)).max(axis=0).mean())
    # A learner that is little better than chance would only teach itself its own mistakes.
    skill = (confidence - calibration.base.max()) / (1 - calibration.base.max())
    weight = UNANSWERED_WEIGHT * max(float(skill), 0) * (1 - len(items) / ENOUGH_LABELS)
    unanswered = snapshot.features[np.setdiff1d(sample, items)]
    if weight > 0 and len(unanswered):
        # Where the classes may well be even, one that was asked more often by chance gains nothing.
        counts = targets.sum(axis=0)
        luck = (shares(counts) + 0.01) ** evenness(counts)
        predicted = shares((fitted.proba(unanswered) / luck).T).T
        guessed = weight * spread(unanswered, predicted, features, targets)
        fitted = fit(np.vstack([features, unanswered]), np.vstack([targets, guessed]), fitted)

    proba = fitted.proba(snapshot.features[sample])
    reached = [_tempered(proba, power).max(axis=1).mean() for power in TEMPERS]
    return Trained(fitted, float(np.interp(confidence, reached, TEMPERS)))


def _tempered(proba: Floats, power: float) -> Floats:
    return softmax(np.float32(power) * np.log(proba.T + 1e-30, dtype=np.float32)).T


def spread(unanswered: Floats, predicted: Floats, answered: Floats, targets: Floats) -> Floats:
    """Targets for the `unanswered` rows. `predicted` and `targets` have a row for each item."""
    distances = squared_distances(unanswered, np.vstack([unanswered, answered]))
    np.fill_diagonal(distances, np.inf)
    count = min(NEIGHBOURS, distances.shape[1] - 1)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count].T
    beliefs = np.vstack([predicted, targets], dtype=np.float32)
    for _ in range(STEPS):
        beliefs[: len(predicted)] = PULL * beliefs[nearest].mean(axis=0) + (1 - PULL) * predicted

    sharp = shares(beliefs[: len(predicted)].T ** SHARPNESS)
    # Sinkhorn's scaling keeps each class's share, or the commonest would swallow the others.
    for _ in range(BALANCING_STEPS):
        sharp = shares(sharp * (predicted.sum(axis=0) / (sharp.sum(axis=1) + 1e-9))[:, None])
    return (sharp * _reach(nearest, targets.sum(axis=1))).T


def _reach(nearest: Ints, labelled: Floats) -> Floats:
    """How near to labels each unanswered item lies: 0 for none, and 1 from the average on.

    A clump without labels may be a class that nobody has named. If it taught the learner, the
    learner would grow sure of it, and it would never be asked.
    """
    count = nearest.shape[1]
    reach = np.concatenate([np.zeros(count), labelled], dtype=np.float32)
    for _ in range(REACH_STEPS):
        reach[:count] = reach[nearest].mean(axis=0)
    share: Floats = np.minimum(reach[:count] / (reach[:count].mean() + 1e-9), 1)
    return share
