"""The pool cut into areas of like items, which the report and the map both speak of."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from whoknows.domain.items import Item
from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks, one_hot, squared_distances
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.findings import Areas, AreaSummary
from whoknows.reports.landmarks import choose_landmarks, nearest_others, rows_of
from whoknows.reports.words import typical_words

MAX_AREAS, PATCHES_EACH = 16, 8
# With these, areas follow the classes of banking77 and the digits as well as cuts of a t-SNE do.
NEIGHBOURS, SMOOTHINGS = 10, 4
# Fewer sure answers than this, among an area's answers, may all be slips.
LEAST_SURE, LEAST_SURE_SHARE = 3, 0.1


def fit_areas(
    snapshot: Snapshot, read: Callable[[list[int]], Sequence[Item]], columns: Sequence[str]
) -> Areas:
    """`read` gives the items at some indices. There are no areas without features."""
    if not snapshot.features.size:
        return Areas()
    items = choose_landmarks(snapshot)
    area, patch = _cut(rows_of(snapshot, items))
    words = typical_words(read(items.tolist()), columns, area.tolist())
    return Areas(items.tolist(), area.tolist(), patch.tolist(), words)


def _cut(rows: Floats) -> tuple[Ints, Ints]:
    """Ward's clustering, once each row has moved towards its neighbours and gaps have widened."""
    n = len(rows)
    n_areas = min(MAX_AREAS, round(n**0.5 / 2.5))
    if n_areas < 2:
        return np.zeros(n, int), np.zeros(n, int)
    near = nearest_others(rows, min(NEIGHBOURS, n // n_areas // 2))[0]
    ends = np.arange(n).repeat(near.shape[1]), near.ravel()
    graph = csr_array((np.ones(near.size, np.float32), ends), (n, n))
    graph = graph + graph.T
    for _ in range(SMOOTHINGS):
        rows = graph @ rows / graph.sum(axis=1)[:, None]
    # On a sphere outliers count for no more than others, and the middle is not one large area.
    rows -= np.median(rows, axis=0)
    rows = np.c_[rows, np.full(n, np.median(np.linalg.norm(rows, axis=1)) / 2)]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    tree = ward(squareform(np.sqrt(squared_distances(rows, rows)), checks=False))
    area, patch = (fcluster(tree, k, "maxclust") - 1 for k in (n_areas, n_areas * PATCHES_EACH))
    return area, patch


def areas_of(areas: Areas, features: Floats, items: Ints) -> Ints:
    """The area of each of these items: a landmark's own, or that of the nearest patch."""
    items, slot = np.unique(items, return_inverse=True)
    members = one_hot(np.array(areas.patch), max(areas.patch) + 1)
    centres = members.T @ features[areas.items] / members.sum(axis=0)[:, None]
    area_of_patch = np.array(areas.area)[members.argmax(axis=0)]
    area = np.empty(len(items), np.intp)
    for block in blocks(len(items)):
        distances = squared_distances(features[items[block]], centres)
        area[block] = area_of_patch[distances.argmin(axis=1)]
    _, at, landmark = np.intersect1d(items, areas.items, return_indices=True)
    area[at] = np.array(areas.area)[landmark]
    return area[slot]


def summarise_areas(
    snapshot: Snapshot, areas: Areas, where: Ints, flagged: Bools
) -> list[AreaSummary]:
    """The learner labels even an area that nobody knows, so only known labels and answers count.

    `where` has each answer's area.
    """
    answers = snapshot.answers
    heeded = ~flagged[answers.labeler] & ~answers.predicted
    where, said = where[heeded], np.where(answers.sure, answers.label, NONE)[heeded]
    summaries, area, known = [], np.array(areas.area), snapshot.known[areas.items]
    for number, words in enumerate(areas.words):
        within = np.append(said[where == number], known[(area == number) & (known != NONE)])
        named = within[within != NONE]
        is_known = len(named) >= max(LEAST_SURE, LEAST_SURE_SHARE * len(within))
        leading = Counter(named.tolist()).most_common(2) if is_known else []
        for first in (leading[:1], leading, []):
            if 2 * sum(count for _, count in first) > len(named):
                break
        summaries.append(AreaSummary([k for k, _ in first], words, float(np.mean(area == number))))
    return summaries
