"""t-SNE (van der Maaten and Hinton 2008), for up to a few thousand rows.

At that size exact forces in single precision cost less than a tree's approximate ones. Long steps
from the principal components (Belkina et al. 2019) then need a tenth of the usual number.
"""

import numpy as np
from scipy.sparse import coo_array

from whoknows.learning.arrays import Floats, Ints
from whoknows.reports.landmarks import nearest_others

PERPLEXITY = 30
# For each phase: its steps, the factor on attraction, and the momentum. More steps keep no
# more neighbours on banking77, the digits or the music clips.
PHASES = ((20, 4, 0.5), (60, 1, 0.8))
# Rows of different groups attract by this share. Groups then hold together, and as many neighbours
# are kept.
ACROSS = 0.5
# The rows whose repulsion is worked out at a time, so that it stays in cache.
BLOCK = 128


def tsne(rows: Floats, group: Ints) -> Floats:
    """A row of x and y for each of at least four rows, of at least two columns."""
    pairs, n = _affinities(rows, group), len(rows)
    xy = _principal_plane(rows)
    xy *= 1e-2 / xy.std()
    for steps, exaggeration, momentum in PHASES:
        move, gain = np.zeros_like(xy), np.ones_like(xy)
        for _ in range(steps):
            force = exaggeration * _attraction(xy, pairs) + _repulsion(xy)
            gain = np.where(force * move > 0, gain + 0.2, np.maximum(0.8 * gain, 0.01))
            move = momentum * move + n / exaggeration * gain * force
            xy += move
    return xy


def _affinities(rows: Floats, group: Ints) -> coo_array:
    """The joint probabilities of near neighbours. Each pair is there once."""
    perplexity = min(PERPLEXITY, (len(rows) - 1) / 3)
    near, distances = nearest_others(rows, int(2 * perplexity))
    distances -= distances.min(axis=1, keepdims=True)
    distances /= distances.mean(axis=1, keepdims=True) + 1e-12
    # Bisection on the logarithm of each row's precision.
    precision = np.ones((len(rows), 1), np.float32)
    for factor in 2 ** (4 / 2 ** np.arange(12)):
        p = np.exp(-precision * distances)
        total = p.sum(axis=1, keepdims=True)
        p /= total
        entropy = np.log(total) + precision * np.vecdot(p, distances)[:, None]
        precision *= np.where(entropy > np.log(perplexity), factor, 1 / factor)
    own = np.arange(len(rows))[:, None]
    p[group[own] != group[near]] *= ACROSS
    ends = np.minimum(own, near).ravel(), np.maximum(own, near).ravel()
    return coo_array((p.ravel() / (2 * p.sum()), ends), (len(rows),) * 2).tocsr().tocoo()


def _principal_plane(rows: Floats) -> Floats:
    """Near enough to start from, by a few steps of subspace iteration."""
    axes = rows[[0, -1]].T
    for _ in range(8):
        axes = np.linalg.qr(rows.T @ (rows @ axes))[0]
    return rows @ axes


def _attraction(xy: Floats, pairs: coo_array) -> Floats:
    apart = xy.take(pairs.row, axis=0) - xy.take(pairs.col, axis=0)
    apart *= apart
    pull = coo_array((pairs.data / (1 + apart[:, 0] + apart[:, 1]), pairs.coords), pairs.shape)
    weighed = np.c_[xy, np.ones(len(xy), xy.dtype)]
    sums = pull @ weighed + pull.T @ weighed
    force: Floats = sums[:, :2] - xy * sums[:, 2:]
    return force


def _repulsion(xy: Floats) -> Floats:
    ones, squares = np.ones(len(xy), xy.dtype), np.vecdot(xy, xy)
    # left @ right is 1 + ‖a − b‖² for every pair.
    left, right = np.c_[xy, ones, squares], np.vstack([-2 * xy.T, 1 + squares, ones])
    sums = np.zeros_like(left)
    for start in range(0, len(xy), BLOCK):
        own, later = slice(start, start + BLOCK), slice(start + BLOCK, None)
        kernel = left[own] @ right[:, start:]
        kernel *= kernel
        np.reciprocal(kernel, out=kernel)
        sums[own] += kernel @ left[start:]
        sums[later] += kernel[:, BLOCK:].T @ left[own]
    # The kernel's sum comes out of its square's, as k = k² · (1 + ‖a − b‖²).
    total = np.vdot(sums.astype(float), right.T) - len(xy)
    force: Floats = (xy * sums[:, 2:3] - sums[:, :2]) / np.float32(total)
    return force
