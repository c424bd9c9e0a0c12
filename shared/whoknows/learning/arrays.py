"""The array types of the learning code, and the few operations that all of it shares."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

NONE: Final = -1
"""Stands where a class or an ordinal would, if there were one."""


def one_hot(labels: Ints, n_classes: int) -> Floats:
    """One row for each label, with a 1 in its column."""
    rows = np.zeros((len(labels), n_classes), np.float32)
    rows[np.arange(len(labels)), labels] = 1
    return rows


def squared_distances(a: Floats, b: Floats) -> Floats:
    """‖a_i − b_j‖² for every pair of rows."""
    distances: Floats = a @ (-2 * b.T)
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    return np.maximum(distances, 0, out=distances)


def at_most(count: int, indices: Ints, rng: np.random.Generator) -> Ints:
    """All of `indices`, or a random `count` of them where there are more."""
    return indices if len(indices) <= count else rng.choice(indices, count, replace=False)


def highest(count: int, scores: Floats) -> Ints:
    """Positions of the `count` highest scores, in rising order of position."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.sort(np.argpartition(-scores, count)[:count])


def stable_order(indices: Ints) -> Ints:
    """A stable argsort. numpy has a radix sort only for 16 bits, so this takes 16 at a time."""
    order = np.argsort(indices.astype(np.uint16), kind="stable")
    if indices.max(initial=0) >> 16:
        order = order[np.argsort((indices >> 16).astype(np.uint16)[order], kind="stable")]
    return order


def blocks(count: int) -> list[slice]:
    """As many rows at a time as stay in cache, so that nothing is items × classes."""
    return [slice(start, start + 8192) for start in range(0, count, 8192)]


def ranks(group: Ints, key: Ints | Floats) -> Ints:
    """Each entry's place within its group, from 0 for the lowest key."""
    order = np.lexsort((key, group))
    rank = np.empty(len(order), np.intp)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return rank
