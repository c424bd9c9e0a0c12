"""The learner that labels the rest of the pool, and that the project hands over.

Classes tend to lie in clumps, and the pool shows the clumps for free. So while labels are few,
they and a first fit's predictions are spread from neighbour to neighbour (Zhou et al. 2004), and
the learner is trained again on the result as well.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints, at_most, squared_distances
from whoknows.learning.consensus.columns import shares
from whoknows.learning.consensus.prior import Calibration, Folds, Pupil, imitate, teach
from whoknows.learning.snapshot import Snapshot

# The constants were chosen together on eight tables, where accuracy is flat around each.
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


@dataclass(frozen=True)
class Trained:
    pupil: Pupil
    calibration: Calibration
    """It has seen every vote, so it is made as confident as the folds proved to be."""


def train(
    snapshot: Snapshot,
    items: Ints,
    targets: Floats,
    folds: Folds,
    calibration: Calibration,
    start: Trained | None,
) -> Trained:
    """`targets` has a row for each of `items`. `calibration` is that of the `folds`."""
    features = snapshot.features[items]
    pupil = teach(snapshot, features, targets, start.pupil if start else folds.pupils[0])

    rng = snapshot.rng("unanswered", ordinal=0)
    sample = at_most(SAMPLE, np.flatnonzero(~snapshot.removed), rng)
    confidence = float(calibration(folds.lift(snapshot.features, sample)).max(axis=0).mean())
    # A learner that is little better than chance would only teach itself its own mistakes.
    skill = (confidence - 1 / snapshot.n_classes) / (1 - 1 / snapshot.n_classes)
    unanswered = snapshot.features[np.setdiff1d(sample, items)]
    if len(items) < ENOUGH_LABELS and len(unanswered):
        weight = UNANSWERED_WEIGHT * max(skill, 0) * (1 - len(items) / ENOUGH_LABELS)
        # Classes start about even, as the items that were asked are no fair sample of them.
        predicted = shares(pupil.model.proba(unanswered).T / (shares(pupil.taught) + 0.01)).T
        guessed = weight * spread(unanswered, predicted, features, targets)
        features, targets = np.vstack([features, unanswered]), np.vstack([targets, guessed])
        pupil = teach(snapshot, features, targets, pupil)
    return Trained(pupil, imitate(calibration, pupil.lift(snapshot.features[sample]), confidence))


def spread(unanswered: Floats, predicted: Floats, answered: Floats, targets: Floats) -> Floats:
    """The classes of the `unanswered` rows. `predicted` and `targets` have a row for each item."""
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
    return sharp.T
