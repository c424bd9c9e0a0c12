"""Whom to ask: each labeler gets the items where its answer is worth most."""

from collections.abc import Sequence

import numpy as np

from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.plan import Choice, Demand
from whoknows.learning.selection import Offer, candidates, deal, shortlist, unclaimed, worth_asking
from whoknows.learning.snapshot import Purpose
from whoknows.learning.strategies.crowd.assessment import Assessment
from whoknows.learning.strategies.crowd.skills import Prospect, Skills

# An item that a labeler may get wrong can wait for one who will not. So that chance counts twice.
FIT_POWER = 2
# A choice is called exploring where hope is this many times what is expected.
EXPLORING = 1.4


def route(
    demands: Sequence[Demand],
    questions: Sequence[Assessment],
    skills: Sequence[Skills],
    spoken_for: Sequence[int] = (),
) -> dict[int, list[Choice]]:
    """Eq. 5, times the labeler's reliability, for what a cheaper labeler would not do as well.

    That is summed over an item's open questions, and the most informative one gives the reasons.
    """
    snapshot, rng = questions[0].snapshot, questions[0].snapshot.rng("select")
    wanted = np.array([q.settlement.wanted & q.snapshot.for_labelers for q in questions])
    unknown = (wanted & [q.snapshot.known == NONE for q in questions]).any(axis=0)
    asked = np.flatnonzero(wanted.any(axis=1)).tolist() or [0]
    each = np.array([_informativeness(questions[at]) * wanted[at] for at in asked])
    informativeness = each.sum(axis=0)
    pool = shortlist(
        unclaimed(wanted.max(axis=0), spoken_for, demands), informativeness, demands, rng
    )

    # The cheapest pick first, and among equals the most trusted.
    doubt = np.mean([question.doubt for question in skills], axis=0)
    ranked = sorted(demands, key=lambda d: (snapshot.prices[d.labeler], doubt[d.labeler]))
    bargains = _Bargains(snapshot.n_items)
    offers, prospects = [], []
    for demand in ranked:
        items = candidates(snapshot, demand, pool, rng, len(demands))
        if snapshot.team.quota[demand.labeler]:
            items = items[:0]
        elif snapshot.team.trusted[demand.labeler]:
            items = items[unknown[items]]
        own = np.array([skills[at].prospect(demand.labeler, items) for at in asked]).swapaxes(0, 1)
        prospect = Prospect(*own[:, each[:, items].argmax(axis=0), np.arange(len(items))])
        left = bargains.left_at(snapshot.prices[demand.labeler], items, prospect.expected)
        worth = worth_asking(Prospect(*own).upper_bound ** FIT_POWER, each[:, items]).sum(axis=0)
        offers.append(Offer(items, worth * left, demand.size))
        prospects.append(prospect)

    purpose = _purposes(questions)
    dealt = zip(ranked, offers, prospects, deal(snapshot, offers), strict=True)
    return {
        demand.labeler: [
            _choice(int(offer.items[at]), prospect, at, informativeness, purpose) for at in picks
        ]
        for demand, offer, prospect, picks in dealt
    }


def _informativeness(question: Assessment) -> Floats:
    informativeness: Floats = question.beliefs.closeness * question.beliefs.answerable**2
    # Somebody doubted these labels enough to reopen them, whatever the consensus says.
    informativeness[question.snapshot.awaiting] = 1
    # Tests come last, and no item is a better one than another.
    informativeness[question.settlement.tests.due] = question.snapshot.settings.stop_below / 100
    return informativeness


def _purposes(questions: Sequence[Assessment]) -> Ints:
    purpose = np.full(questions[0].snapshot.n_items, Purpose.INFORMATIVE, np.int8)
    for answers in (question.snapshot.answers for question in questions):
        purpose[answers.item[answers.label != NONE]] = Purpose.SECOND_OPINION
    purpose[np.any([question.settlement.tests.due for question in questions], 0)] = Purpose.TEST
    purpose[np.any([question.snapshot.checked for question in questions], 0)] = Purpose.GOLD
    return purpose


class _Bargains:
    """What cheaper labelers can do. Labelers are shown to it in rising order of price."""

    def __init__(self, n_items: int) -> None:
        self.price = 0.0
        self.best = np.zeros(n_items, np.float32)
        self.best_price = np.zeros(n_items, np.float32)
        self.waiting: list[tuple[Ints, Floats]] = []

    def left_at(self, price: float, items: Ints, expected: Floats) -> Floats:
        """The share of each item's worth that no cheaper labeler would deliver for less."""
        if price > self.price:
            for seen, chance in self.waiting:
                better = chance > self.best[seen]
                self.best[seen[better]], self.best_price[seen[better]] = chance[better], self.price
            self.price, self.waiting = price, []
        self.waiting.append((items, expected))
        left: Floats = 1 - self.best[items] * (1 - self.best_price[items] / (price or 1))
        return left


def _choice(
    item: int, prospect: Prospect, at: int, informativeness: Floats, purposes: Ints
) -> Choice:
    purpose = Purpose(purposes[item])
    if (
        purpose == Purpose.INFORMATIVE
        and prospect.upper_bound[at] > EXPLORING * prospect.expected[at]
    ):
        purpose = Purpose.EXPLORE
    reasons = informativeness[item], prospect.knows[at], prospect.reliability[at]
    return Choice(item, purpose, *map(float, reasons))
