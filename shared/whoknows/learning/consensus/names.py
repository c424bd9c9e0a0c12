"""The classes' names as evidence: each gives the learner one example of its class.

The example is the mean of the items that the name fits, as a name is seldom worded like an item.
It counts as far as the names have foretold the votes, and those that mislead are soon dropped.
"""

import numpy as np

from whoknows.learning.arrays import Floats, Ints, squared_distances
from whoknows.learning.consensus.columns import dot, shares, softmax
from whoknows.learning.consensus.neighbours import Examples, Neighbours
from whoknows.learning.consensus.reliability import LEVELS

# The log odds of a class for each standard deviation of likeness. From 2 to 4 did equally well.
SHARPNESS = 3
# An example counts as this many labels, if the names are always right.
LABELS = 6


def examples_of(
    vectors: Floats, neighbours: Neighbours, items: Ints, heard: Floats
) -> Examples | None:
    """`vectors` has a row for each class, and `heard` a column for each of `items`."""
    rows, directions = neighbours.features[neighbours.sample], vectors - vectors.mean(axis=0)
    if not np.ptp(likeness := directions @ rows.T, axis=1).any():
        return None
    # Some names lie near every item, so each is judged by its own mean and spread.
    mean, spread = likeness.mean(axis=1, keepdims=True), likeness.std(axis=1, keepdims=True) + 1e-6

    def fits(likeness: Floats) -> Floats:
        return softmax(SHARPNESS * (likeness - mean) / spread)

    said = fits(directions @ neighbours.features[items].T)
    lift = dot(said, heard) / (said.sum(axis=1) @ heard / max(len(items), 1)) - 1
    evidence = np.log1p(LEVELS[:, None] * lift).sum(axis=1)
    evidence[0] += np.log(len(LEVELS))  # Names say nothing as often as not.
    if (informed := float(LEVELS @ softmax(evidence))) < LEVELS[1]:
        return None

    share = neighbours.smooth(fits(likeness).T).T ** 2
    for _ in range(5):  # Sinkhorn's scaling, so that every class gets its part of the pool.
        share = shares(shares(share.T).T)
    centres = shares(share.T).T @ rows
    typical = neighbours.sample[squared_distances(centres, rows).argmin(axis=1)]
    return Examples(centres, LABELS * informed**2, typical)
