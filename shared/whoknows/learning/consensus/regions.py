"""The pool cut into small regions, so that what a labeler shows in one place counts nearby."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans

from whoknows.learning.arrays import NONE, Floats, Ints, at_most, blocks, squared_distances
from whoknows.learning.snapshot import Snapshot

# Several times as many as the areas that a labeler may know, so that their borders show.
REGIONS = 48


@dataclass(frozen=True)
class Regions:
    centres: Floats
    kernel: Floats
    """For each two regions, how much an answer in one counts in the other: 1 down to 0."""
    found: Ints
    """Each item's region, or NONE until it is first needed."""

    def __len__(self) -> int:
        return len(self.kernel)

    def of(self, features: Floats, items: Ints) -> Ints:
        new = np.sort(items[self.found[items] == NONE])
        new = new[np.diff(new, prepend=NONE) > 0]  # Many times faster than np.unique's hashing.
        for block in (new[at] for at in blocks(len(new))):
            self.found[block] = squared_distances(features[block], self.centres).argmin(axis=1)
        return self.found[items].astype(np.intp)


def fit_regions(snapshot: Snapshot, earlier: Regions | None) -> Regions:
    """k-means on a sample of the pool. It reads no answer, so regions hold still between plans."""
    if earlier and len(earlier.found) == snapshot.n_items:
        return earlier
    rng = snapshot.rng("regions", ordinal=0)
    sample = snapshot.features[at_most(32 * REGIONS, np.arange(snapshot.n_items), rng)]
    # Regions get fewer as labelers get many, to keep the table of both to 32 MB.
    distinct = len(np.unique(sample, axis=0)) if sample.size else 0
    count = min(REGIONS, 500_000 // max(snapshot.n_labelers, 1), distinct // 4)
    if count < 4:
        return Regions(sample[:1], np.ones((1, 1), np.float32), np.zeros(snapshot.n_items, np.int8))
    centres = kmeans(sample, count, iter=1, thresh=0.01, rng=rng)[0]
    distances = squared_distances(centres, centres)
    # The kernel falls to 1/e at the distance within which a tenth of the other regions lie.
    reach = np.maximum(np.quantile(distances, 0.1, axis=1), 1e-12) ** 0.5
    kernel = np.exp(-(np.minimum(distances / np.outer(reach, reach), 7) ** 2))
    return Regions(centres, kernel, np.full(snapshot.n_items, NONE, np.int8))
