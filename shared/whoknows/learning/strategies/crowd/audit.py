"""How accurate the labels are, measured on a random sample of the pool.

An audited item has two labels that share no answer. One is what it would carry without the audit.
The other is a reviewer's, or that of the audit's own answers, where the learner has no say.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, highest
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.columns import softmax, sum_by
from whoknows.learning.plan import Estimate
from whoknows.learning.snapshot import Purpose, Snapshot
from whoknows.learning.strategies.crowd.beliefs import Beliefs

# The audit's answers judge an item once they are this sure of it, or once there are this many.
JUDGE_CONFIDENCE = 0.9
MAX_JUDGES = 4
# No estimate is given while the sample has nothing from a part of the pool larger than this.
MAX_UNSEEN = 0.1
Z_95 = 1.96


@dataclass(frozen=True)
class Audit:
    accuracy: Estimate | None
    model_accuracy: Estimate | None
    trusts_model: bool
    """Whether the learner, where it would settle items alone, is shown to reach the target."""
    begun: Ints
    """The items that have had an audit answer."""
    undecided: Ints
    """Those of them that need another."""


def take_audit(snapshot: Snapshot, consensus: Consensus, beliefs: Beliefs) -> Audit:
    answers, target = snapshot.answers, snapshot.settings.target_confidence
    audits, names_class = answers.purpose == Purpose.AUDIT, answers.label != NONE
    items, n_judges = np.unique(answers.item[audits], return_counts=True)
    audited = np.isin(answers.item, items)

    def evidence(counted: Bools) -> Floats:
        slot = np.searchsorted(items, answers.item[counted])
        return sum_by(slot, np.log(consensus.likelihood[counted].T), len(items))

    judges = softmax(evidence(audits & answers.sure))
    reviewed = snapshot.reviewed[items]
    truth = np.where(reviewed != NONE, reviewed, judges.argmax(axis=0))
    finished = (judges.max(axis=0) >= JUDGE_CONFIDENCE) | (n_judges >= MAX_JUDGES)
    finished |= snapshot.nobody_left[items] | (snapshot.known[items] != NONE)
    judged = finished & ((reviewed != NONE) | np.isin(items, answers.item[audits & answers.sure]))

    prior = consensus.prior(snapshot.features, items)
    right = (np.log(prior.T) + evidence(audited & ~audits)).argmax(axis=0) == truth
    by_crowd = np.isin(items, answers.item[audited & ~audits & names_class])
    pool = ~snapshot.removed & (snapshot.known == NONE)
    crowd_share = float(beliefs.voted[pool].mean()) if pool.any() else 1.0

    # The learner's prior never saw the item, so any audited item shows what it would do alone.
    alone = judged & (prior.max(axis=1) >= target)
    model_accuracy = wilson((prior.argmax(axis=1) == truth)[alone], np.ones(alone.sum()))
    return Audit(
        accuracy=_by_source(right[judged], by_crowd[judged], crowd_share),
        model_accuracy=model_accuracy,
        trusts_model=model_accuracy is not None and model_accuracy.low >= target,
        begun=items,
        undecided=items[~finished],
    )


def next_to_audit(snapshot: Snapshot, audit: Audit, count: int) -> Ints:
    """Undecided items, then `count` more in an order that is drawn once and for all."""
    turn = snapshot.rng("audit", ordinal=0).random(snapshot.n_items)
    free = ~snapshot.removed & (snapshot.known == NONE)
    free[audit.begun] = False
    fresh = np.flatnonzero(free)
    fresh = fresh[highest(count, turn[fresh])]
    return np.concatenate([audit.undecided, fresh[np.argsort(-turn[fresh])]])


def _by_source(right: Bools, by_crowd: Bools, crowd_share: float) -> Estimate | None:
    """Weigh the crowd's labels and the learner's by their shares of the pool as it is now.

    An item that the audit reached first stands for the learner's labels only, and those get
    fewer as the project goes on.
    """
    pool, sample = np.array([1 - crowd_share, crowd_share]), np.bincount(by_crowd, minlength=2)
    if pool[sample == 0].sum() > MAX_UNSEEN:
        return None
    weights = (pool / np.maximum(sample, 1))[by_crowd.astype(int)]
    return wilson(right[weights > 0], weights[weights > 0])


def wilson(right: Bools, weights: Floats) -> Estimate | None:
    """A weighted share with Wilson's score interval, at Kish's effective sample size."""
    if not len(right):
        return None
    share, n = np.average(right, weights=weights), weights.sum() ** 2 / (weights**2).sum()
    centre = share + Z_95**2 / (2 * n)
    reach = Z_95 * np.sqrt(share * (1 - share) / n + Z_95**2 / (4 * n**2))
    low, high = np.array([centre - reach, centre + reach]) / (1 + Z_95**2 / n)
    return Estimate(float(share), float(low.clip(0, share)), float(high.clip(share, 1)), len(right))
