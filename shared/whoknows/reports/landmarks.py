"""The sample of the pool on which its areas are cut and its map is laid out."""

import numpy as np

from whoknows.learning.arrays import Floats, Ints, at_most, squared_distances
from whoknows.learning.snapshot import Snapshot

# Enough to show banking77's classes as clusters.
LANDMARKS = 1500


def choose_landmarks(snapshot: Snapshot) -> Ints:
    rng = snapshot.rng("atlas", ordinal=0)
    return np.sort(at_most(LANDMARKS, np.arange(snapshot.n_items), rng))


def rows_of(snapshot: Snapshot, landmarks: Ints) -> Floats:
    """Their features, centred and scaled. A little noise parts copies, and adds a dimension."""
    features = snapshot.features[landmarks]
    rows = np.pad(features - features.mean(axis=0), [(0, 0), (0, 1)])
    noise = snapshot.rng("landmarks", ordinal=0).standard_normal(rows.shape, np.float32)
    scaled: Floats = rows / (rows.std() or 1) + 1e-3 * noise
    return scaled


def nearest_others(rows: Floats, count: int) -> tuple[Ints, Floats]:
    """For each row, the positions of its nearest neighbours, and their squared distances."""
    distances = squared_distances(rows, rows)
    np.fill_diagonal(distances, np.inf)
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return near, np.take_along_axis(distances, near, axis=1)
