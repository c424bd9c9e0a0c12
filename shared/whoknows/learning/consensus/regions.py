"""The pool cut into small regions, so that what a labeler shows in one place counts nearby."""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints, at_most, one_hot, squared_distances
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.uncertainty import BLOCK

# Several times as many as the areas that a labeler may know, so that their borders show.
REGIONS = 48
SAMPLE = 1536
KMEANS_STEPS = 5
# A region's kinship falls to 1/e at this quantile of its distances to the others.
REACH = 0.1


@dataclass(frozen=True)
class Regions:
    centres: Floats
    kinship: Floats
    """For each two regions, how much an answer in one counts in the other: 1 down to 0."""

    def __len__(self) -> int:
        return len(self.kinship)

    def of(self, features: Floats, items: Ints) -> Ints:
        """The region of each of these items."""
        region = np.zeros(len(items), np.intp)
        if len(self) > 1:
            for start in range(0, len(items), BLOCK):
                block = slice(start, start + BLOCK)
                region[block] = _nearest(features[items[block]], self.centres)
        return region


def fit_regions(snapshot: Snapshot, at_most_regions: int) -> Regions:
    """k-means on a sample of the pool. It reads no answer, so regions hold still between plans."""
    count = min(REGIONS, at_most_regions, snapshot.n_items // 4)
    if count < 4 or not snapshot.features.shape[1]:
        return Regions(snapshot.features[:1], np.ones((1, 1), np.float32))
    rng = snapshot.rng("regions", ordinal=0)
    sample = snapshot.features[rng.permutation(at_most(SAMPLE, np.arange(snapshot.n_items), rng))]
    centres = sample[:count].astype(np.float32)
    for _ in range(KMEANS_STEPS):
        members = one_hot(_nearest(sample, centres), count)
        # The old centre counts as a member, so that an empty region stays where it is.
        centres = (members.T @ sample + centres) / (members.sum(axis=0)[:, None] + 1)

    distances = squared_distances(centres, centres)
    reach = np.maximum(np.quantile(distances, REACH, axis=1), 1e-12) ** 0.5
    kinship = np.exp(-(np.minimum(distances / np.outer(reach, reach), 7) ** 2))
    np.fill_diagonal(kinship, 1)
    return Regions(centres, kinship.astype(np.float32))


def _nearest(features: Floats, centres: Floats) -> Ints:
    nearest: Ints = (features @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
    return nearest
