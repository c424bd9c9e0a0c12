"""The pool in two dimensions.

t-SNE lays out the landmarks. Any other item is placed among its nearest landmarks, so its place
depends on nothing but itself and never moves.
"""

import numpy as np

from whoknows.learning.arrays import Floats, Ints, squared_distances
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.findings import Areas, Projection
from whoknows.reports.landmarks import rows_of
from whoknows.reports.tsne import tsne

NEIGHBOURS = 6
# Neighbours farther than this on the map from the nearest lie in another cluster.
SAME_CLUSTER = 0.05
# Copies of an item are spread this far, so that each can be seen and pointed at.
SPREAD = 0.004
MARGIN = 0.03


def fit_projection(snapshot: Snapshot, areas: Areas) -> Projection:
    if not areas.items:
        return Projection()
    rows = rows_of(snapshot, np.array(areas.items))
    xy = (tsne(rows, np.array(areas.area)) if len(rows) > 3 else rows[:, :2]).astype(float)
    low, high = xy.min(axis=0), xy.max(axis=0)
    xy = 0.5 + (xy - (low + high) / 2) * (1 - 2 * MARGIN) / ((high - low).max() or 1)
    x, y = xy.T.round(4).tolist()
    return Projection(areas.items, x, y)


def place(projection: Projection, features: Floats, items: Ints) -> tuple[Floats, Ints]:
    """For each of a few thousand items, a row of x and y, and the landmark that it lies by."""
    landmarks = np.c_[projection.x, projection.y]
    distances = squared_distances(features[items], features[projection.items])
    count = min(NEIGHBOURS, len(landmarks))
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    apart = np.take_along_axis(distances, near, axis=1)
    weights = np.exp(-3 * (apart - apart.min(axis=1, keepdims=True)) / _span(apart))

    # An item between clusters joins the one that pulls most, and is not left in the gap.
    around = landmarks[near]
    together = np.linalg.norm(around[:, :, None] - around[:, None], axis=3) < SAME_CLUSTER
    each, anchor = np.arange(len(items)), np.vecdot(together, weights[:, None]).argmax(axis=1)
    weights *= together[each, anchor]
    xy = (around * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    xy += SPREAD * (2 * np.c_[scatter(items), scatter(items, 0.7548776662)] - 1)

    landmark = near[each, anchor]
    _, at, own = np.intersect1d(items, projection.items, return_indices=True)
    xy[at], landmark[at] = landmarks[own], own
    return xy, landmark


def scatter(items: Ints, step: float = 0.6180339887) -> Floats:
    """A lasting number from 0 to 1 for each item. An irrational step spreads them evenly."""
    return (items + 1) * step % 1


def _span(values: Floats) -> Floats:
    span: Floats = np.ptp(values, axis=1, keepdims=True) + 1e-9
    return span
