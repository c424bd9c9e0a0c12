"""Which items go to which labeler: Eq. 5, and what makes it work for many at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints, at_most, highest, squared_distances
from whoknows.learning.plan import Demand
from whoknows.learning.snapshot import Snapshot

# Selection is exact while no more items than this are open. It also bounds one labeler's cost.
CANDIDATES = 2048
# A plan with more queues than this makes each more cheaply, from a share of the candidates.
MANY_QUEUES, FEWEST_CANDIDATES = 64, 256
# Candidates kept for each place in a queue, as others may take them or they may be near-copies.
SPARE = 8
# Items count as near-copies within about this share of σ².
COPY_RADIUS = 0.1


def worth_asking(knows: Floats, informativeness: Floats) -> Floats:
    """Fang and Zhu's Eq. 5: P(x ∈ B+) · H(y | x)."""
    return knows * informativeness


def shortlist(
    open_items: Ints, informativeness: Floats, demands: Sequence[Demand], rng: np.random.Generator
) -> Ints:
    """The open items worth a look for each labeler, in random order so that ties fall fairly.

    Half are the most informative. The rest are drawn at random, because the most informative
    items may all lie where a labeler knows nothing.
    """
    size = max(CANDIDATES, SPARE * sum(demand.size for demand in demands))
    if len(open_items) > size:
        jitter = rng.random(len(open_items), np.float32) * np.float32(1e-6)
        top = open_items[highest(size // 2, informativeness[open_items] + jitter)]
        open_items = np.union1d(top, at_most(size // 2, open_items, rng))
    return rng.permutation(open_items)


def unclaimed(wanted: Bools, spoken_for: Sequence[int], demands: Sequence[Demand]) -> Ints:
    """The wanted items, less those that are spoken for while enough others are left."""
    free = wanted.copy()
    free[list(spoken_for)] = False
    enough = np.count_nonzero(free) >= sum(demand.size for demand in demands)
    return np.flatnonzero(free if enough else wanted)


def candidates(
    snapshot: Snapshot, demand: Demand, items: Ints, rng: np.random.Generator, n_queues: int = 1
) -> Ints:
    """Those of `items` that may go to this labeler."""
    count = CANDIDATES
    if n_queues > MANY_QUEUES and len(items) > CANDIDATES:
        count = max(CANDIDATES * MANY_QUEUES // n_queues, FEWEST_CANDIDATES, SPARE * demand.size)
    items = at_most(count, items, rng)
    answered = snapshot.answers.item[snapshot.answers.rows_of(demand.labeler)]
    barred = np.sort(np.concatenate([answered, demand.avoid, [snapshot.n_items]]))
    allowed: Ints = items[barred[barred.searchsorted(items)] != items]
    return allowed


class Offer(NamedTuple):
    """One labeler's candidates, what each is worth, and how many it wants."""

    items: Ints
    worth: Floats
    size: int


def deal(snapshot: Snapshot, offers: Sequence[Offer]) -> list[list[int]]:
    """Fill the queues in turn, giving no item twice. Returns positions within each offer.

    Each labeler's first item is the best that is left. Later ones are marked down for lying near
    an earlier one, as its answer will have taught most of what they would.
    """
    taken = np.zeros(snapshot.n_items, bool)
    radius = COPY_RADIUS * snapshot.sigma_squared
    rivals = len(offers)
    if rivals > MANY_QUEUES:  # Each may have drawn other candidates.
        offered = np.count_nonzero(np.bincount(np.concatenate([o.items for o in offers])))
        rivals = 1 if 2 * offered > SPARE * sum(offer.size for offer in offers) else rivals
    queues = [_Queue(offer, rivals) for offer in offers]
    filling = queues
    while filling := [queue for queue in filling if queue.wants_more()]:
        for queue in filling:
            queue.pick(snapshot.features, taken, radius)
    return [queue.picked for queue in queues]


class _Queue:
    """One queue as it is being dealt."""

    def __init__(self, offer: Offer, rivals: int) -> None:
        # A stable sort, so that the head of a queue does not depend on the queue's length.
        best, rest = np.split(
            np.argsort(-offer.worth, kind="stable"), [offer.size * SPARE * min(rivals, 8)]
        )
        # The best may all be copies of one item, so some of every lower rank are kept too.
        self.kept = np.append(best, rest[:: 1 + len(rest) // (1 + offer.size * SPARE)])
        self.items = offer.items[self.kept]
        # The floor lets near-copies be marked down even where nothing is informative yet.
        self.worth = offer.worth[self.kept].astype(np.float64) + 1e-12
        self.size = offer.size
        self.picked: list[int] = []

    def wants_more(self) -> bool:
        return len(self.picked) < min(self.size, len(self.items))

    def pick(self, features: Floats, taken: Bools, radius: float) -> None:
        best = int(np.where(taken[self.items], -1, self.worth).argmax())
        item = self.items[best]
        if taken[item]:
            self.size = len(self.picked)
            return
        taken[item] = True
        self.picked.append(int(self.kept[best]))
        if self.wants_more():
            distances = squared_distances(features[self.items], features[item, None])[:, 0]
            self.worth *= -np.expm1(distances / -radius)
