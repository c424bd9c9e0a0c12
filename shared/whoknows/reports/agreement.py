"""How often sure answers on one item agree, and how much of that chance would explain."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from whoknows.learning.arrays import Floats, Ints, at_most, blocks, highest
from whoknows.reports.findings import PairAgreement

# Pairs grow with the square of the crowd, so only those of its busiest members are looked at.
MAX_PAIRED, MAX_PAIRS = 200, 200
# With more different labels than this, the distance by chance is that within a sample of this size.
MAX_DISTINCT = 2000


class Ratings(NamedTuple):
    """Labels as columns. A labeler gives an item at most one."""

    item: Ints
    labeler: Ints
    label: Ints


def cohens_kappa(first: Ints, second: Ints) -> float | None:
    """(p_o − p_e) / (1 − p_e), of two labelers' labels for the same items (Cohen 1960)."""
    size = int(max(first.max(), second.max())) + 1
    by_chance = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size)
    return _beyond_chance(float(np.mean(first == second)), float(by_chance) / len(first) ** 2)


def agreement(ratings: Ratings, tolerance: float = 0) -> Floats:
    """For each label, the share of its item's other labels that are this near. NaN if none."""
    if not len(ratings.item):
        return np.empty(0)
    if reach := int(min(tolerance, ratings.label.max())):
        place = ratings.item.astype(np.int64) * (ratings.label.max() + reach + 1) + ratings.label
        start, stop = np.searchsorted(np.sort(place), [place - reach, place + reach + 1])
        near = stop - start
    else:
        counts = csr_array((np.ones(len(ratings.item)), (ratings.item, ratings.label)))
        near = counts[ratings.item, ratings.label]
    others = np.bincount(ratings.item)[ratings.item] - 1
    shares: Floats = (near - 1) / np.where(others, others, np.nan)
    return shares


def krippendorffs_alpha(ratings: Ratings, distance: Callable[[Ints, Ints], Floats]) -> float | None:
    """1 − D_o / D_e (Krippendorff 2011): the mean distance within items, over that by chance."""
    pairable = np.bincount(ratings.item)[ratings.item] > 1
    item, label = ratings.item[pairable], ratings.label[pairable]
    others = np.bincount(item)[item] - 1
    if not len(label):
        return None
    counts, weighed = (csr_array((w, (item, label))) for w in (np.ones(len(item)), 1 / others))
    paired = coo_array(counts.T @ weighed)
    each = (paired.data[at] @ distance(paired.row[at], paired.col[at]) for at in blocks(paired.nnz))
    observed = sum(each) / len(label)

    if len(np.unique(label)) > MAX_DISTINCT:
        label = at_most(MAX_DISTINCT, label, np.random.default_rng(0))
    distinct, totals = np.unique(label, return_counts=True)
    apart = totals @ [totals @ distance(one, distinct) for one in distinct[:, None]]
    return float(1 - observed / apart * len(label) * (len(label) - 1)) if apart else None


def nominal_alpha(labels: Ints, agreeing: Floats) -> float | None:
    """The same where any two classes are equally far apart, from each label's `agreement`."""
    pairable = ~np.isnan(agreeing)
    if not (n := int(pairable.sum())):
        return None
    totals = np.bincount(labels[pairable])
    by_chance = float(totals @ (totals - 1)) / (n * (n - 1))
    return _beyond_chance(float(agreeing[pairable].mean()), by_chance)


def pairs(ratings: Ratings, tolerance: float = 0, *, nominal: bool = True) -> list[PairAgreement]:
    """The pairs of labelers that share the most items. Only nominal labels have a kappa."""
    shared = np.bincount(ratings.item)[ratings.item] > 1
    if not shared.any():
        return []
    item, labeler, label = (column[shared] for column in ratings)
    busiest = highest(MAX_PAIRED, np.bincount(labeler).astype(float))
    table = csr_array((label + 1, (labeler, item)))[busiest]
    table.sort_indices()
    rated = table.astype(bool).astype(np.int32)
    overlap = coo_array(np.triu(csr_array(rated @ rated.T).toarray(), 1))

    found = []
    for at in np.lexsort((overlap.col, overlap.row, -overlap.data))[:MAX_PAIRS]:
        i, j = overlap.row[at], overlap.col[at]
        one, other = (slice(*table.indptr[row : row + 2]) for row in (i, j))
        _, left, right = np.intersect1d(
            table.indices[one], table.indices[other], assume_unique=True, return_indices=True
        )
        first, second = table.data[one][left], table.data[other][right]
        same = float(np.mean(abs(first - second) <= tolerance))
        kappa = cohens_kappa(first, second) if nominal else None
        found.append(PairAgreement(int(busiest[i]), int(busiest[j]), len(first), same, kappa))
    return found


def _beyond_chance(observed: float, by_chance: float) -> float | None:
    return None if by_chance >= 1 else (observed - by_chance) / (1 - by_chance)
