"""Arithmetic on tables that have a column for each vote or item.

Their rows are few (classes, or levels of reliability), so every step runs along long rows.
"""

import numpy as np

from whoknows.learning.arrays import Floats, Ints

# The product of two smaller chances would near float32's subnormals, which are many times slower.
LOG_FLOOR = -30.0
# Below this length, a call for each row costs more than the row's arithmetic.
SHORT_ROW = 500


def softmax(scores: Floats) -> Floats:
    """Turn each column of log weights into probabilities, in place."""
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, LOG_FLOOR, out=scores), out=scores)
    scores /= scores.sum(axis=0)
    return scores


def shares(counts: Floats) -> Floats:
    """Scale each column to sum to 1."""
    scaled: Floats = counts / counts.sum(axis=0)
    return scaled


def likeliest(table: Floats) -> tuple[Ints, Floats]:
    """Each column's argmax and max. numpy's own argmax would first transpose the table."""
    top = table.max(axis=0)
    from_end = np.arange(len(table), 0, -1, dtype=np.min_scalar_type(len(table)))[:, None]
    rows: Ints = len(table) - ((table == top) * from_end).max(axis=0, initial=1).astype(np.intp)
    return rows, top


def dot(a: Floats, b: Floats) -> Floats:
    """The inner product of each pair of columns."""
    products: Floats = np.einsum("kn,kn->n", a, b)
    return products


def sum_by(group: Ints, table: Floats, n_groups: int) -> Floats:
    """Add up the columns of each group."""
    if len(group) < SHORT_ROW:
        cells = np.arange(len(table))[:, None] * n_groups + group
        totals = np.bincount(cells.ravel(), table.ravel(), len(table) * n_groups)
        return totals.reshape(len(table), n_groups).astype(np.float32)
    sums = np.empty((len(table), n_groups), np.float32)
    for total, row in zip(sums, table, strict=True):
        total[:] = np.bincount(group, row, n_groups)
    return sums


def draw(chances: Floats, rng: np.random.Generator) -> Ints:
    """A row for each column, by the column's probabilities."""
    rows: Ints = (chances.cumsum(axis=0)[:-1] < rng.random(chances.shape[1])).sum(axis=0)
    return rows
