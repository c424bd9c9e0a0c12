"""How far to trust each vote on a choice: the rest of equation 3, and equation 4.

Tables have a row for each class, and a column for each vote.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus import reliability
from whoknows.learning.consensus.columns import dot, shares, sum_by
from whoknows.learning.consensus.reliability import Reliability, choose
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.snapshot import Snapshot

# M starts from this many right votes for each class. With 3, one class could swallow another.
RIGHT_VOTES = 10
# The values that κ may take. At the first, a channel has no confusion of its own. Below the last,
# the matrix of a labeler who is routed to its own classes hides what is known of its reliability.
KAPPAS = (1e4, 300, 100, 30)


@dataclass(frozen=True)
class LabelerParams(Reliability):
    """What the votes have shown of the crowd, and how that weighs each of them."""

    mixups: Floats
    """M, with a row for each apparent class."""
    if_informed: Floats
    """For each vote, the column of M for its label."""
    likelihood: Floats
    """For each vote, P(its label | z)."""


def start(snapshot: Snapshot, votes: Votes, known: LabelerParams | None = None) -> LabelerParams:
    """Weigh the votes by what is `known` of the crowd, or else by what is expected of any."""
    weighed = reliability.start(snapshot, votes, known)
    mixups = known.mixups if known else _few_mixups(snapshot.n_classes)
    if_informed = mixups.take(votes.label, axis=1)
    likelihood = if_informed * weighed.informed + (1 - weighed.informed) / snapshot.n_classes
    return _with(weighed, mixups, if_informed, likelihood)


def update(last: LabelerParams, votes: Votes, posterior: Floats, base: Floats) -> LabelerParams:
    """One step. `posterior` is over each item's apparent class, and `base` holds their shares."""
    n_classes, posterior = len(posterior), posterior.take(votes.slot, axis=1)
    others = shares(posterior / last.likelihood)
    agreeing = others * last.if_informed
    # A vote is held against chance, not the labeler's habits, or an expert on one class would pass
    # for a spammer of it.
    chance = (base @ last.mixups)[votes.label]
    lift = agreeing.sum(axis=0) / chance - 1
    weighed, locality = reliability.update(last, votes, lift)
    informed = weighed.informed

    named = agreeing * (informed / (chance * (1 + informed * lift)))
    # A learner's mix-ups cannot be told from those of its only teacher.
    counts = RIGHT_VOTES / votes.independence * _few_mixups(n_classes)
    counts += sum_by(votes.label, named, n_classes)
    totals = counts.sum(axis=1, keepdims=True)
    if_informed = (counts.take(votes.label, axis=1) - named) / (totals - named)

    expected = if_informed * informed + (1 - informed) * chance
    # Mistakes that come from not knowing a region are no confusion between classes.
    own = _own_confusion(votes, expected, posterior, others)
    likelihood = own + locality * (expected - own)
    return _with(weighed, counts / totals, if_informed, likelihood)


def _with(weighed: Reliability, *more: Floats) -> LabelerParams:
    return LabelerParams(*vars(weighed).values(), *more)


def _own_confusion(votes: Votes, expected: Floats, posterior: Floats, others: Floats) -> Floats:
    """Equation 4, at the κ under which a channel's other votes best foretell each."""
    same, seen = _of_others(votes.pair, posterior), _of_others(votes.channel, posterior)

    def blend(kappa: float | Floats) -> Floats:
        blended: Floats = (same + kappa * expected) / (seen + kappa)
        return blended

    kappas = np.array(KAPPAS, np.float32) / votes.independence
    belief = choose(votes, np.log([dot(others, blend(kappa)) for kappa in kappas]))
    return blend(1 / ((1 / kappas) @ belief))


def _of_others(group: Ints, table: Floats) -> Floats:
    """For each column, the sum of the other columns of its group."""
    sums = sum_by(group, table, group.max(initial=0) + 1)
    rest: Floats = np.maximum(sums.take(group, axis=1) - table, 0)
    return rest


def _few_mixups(n_classes: int) -> Floats:
    return (0.99 * np.eye(n_classes) + 0.01 / n_classes).astype(np.float32)
