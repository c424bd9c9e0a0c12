"""How accurate the labels are, measured on a random sample of the pool.

An audited item has two labels that share no answer. One is what it would carry without the audit.
The other is a reviewer's, or that of the audit's own answers, where the learner has no say.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, highest
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.columns import softmax, sum_by
from whoknows.learning.consensus.reliability import RELIABLE
from whoknows.learning.plan import Estimate
from whoknows.learning.snapshot import Purpose, Snapshot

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


def take_audit(snapshot: Snapshot, consensus: Consensus) -> Audit:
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
    # Where only a spammer was left to judge, the verdict is a coin's.
    able = audits & answers.sure & (consensus.informed >= RELIABLE)
    judged = finished & ((reviewed != NONE) | np.isin(items, answers.item[able]))
    judged_rightly = np.where(reviewed != NONE, 1, judges.max(axis=0))[judged]

    prior = consensus.prior(snapshot.features, items)
    unaudited = softmax(np.log(prior.T) + evidence(audited & ~audits))
    right = unaudited.argmax(axis=0) == truth
    by_crowd = np.isin(items, answers.item[audited & ~audits & names_class])
    stage = by_crowd * (1 + (unaudited.max(axis=0) >= target))

    # The learner's prior never saw the item, so any audited item shows what it would do alone.
    alone = judged & (prior.max(axis=1) >= target)
    model_accuracy = wilson((prior.argmax(axis=1) == truth)[alone], np.ones(alone.sum()))
    agreement = _by_stage(right[judged], stage[judged], _stages_of_pool(snapshot, consensus))
    return Audit(
        accuracy=agreement and _despite(agreement, judged_rightly.mean(), snapshot.n_classes),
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


def _stages_of_pool(snapshot: Snapshot, consensus: Consensus) -> Floats:
    """The shares of the labels that are the learner's, the crowd's in doubt, and beyond doubt."""
    stage = np.zeros(snapshot.n_items, np.int8)
    confidence = consensus.independent.max(axis=1)
    stage[consensus.items] = 1 + (confidence >= snapshot.settings.target_confidence)
    counts = np.bincount(stage[~snapshot.removed & (snapshot.known == NONE)], minlength=3)
    return counts / counts.sum() if counts.any() else np.array([0, 0, 1.0])


def _by_stage(right: Bools, stage: Ints, pool: Floats) -> Estimate | None:
    """Weigh the labels of each stage by their share of the pool as it is now.

    The audit's answers finish an item, so its other label stays at the stage where the audit met
    it. It stands only for labels at that stage, and the early ones get fewer as the work goes on.
    """
    sample = np.bincount(stage, minlength=len(pool))
    if pool[sample == 0].sum() > MAX_UNSEEN:
        return None
    weights = (pool / np.maximum(sample, 1))[stage]
    return wilson(right[weights > 0], weights[weights > 0])


def _despite(agreement: Estimate, judged_rightly: float, n_classes: int) -> Estimate:
    """Accuracy, from agreement with judges who err (Rogan and Gladen 1978).

    The low end stays where it is, as the judges may be better than their record shows so far.
    """
    by_luck = (1 - judged_rightly) / (n_classes - 1)
    seen = np.array([agreement.value, agreement.high])
    value, high = ((seen - by_luck) / max(judged_rightly - by_luck, 0.5)).clip(seen, 1).tolist()
    return agreement._replace(value=value, high=high)


def wilson(right: Bools, weights: Floats) -> Estimate | None:
    """A weighted share with Wilson's score interval, at Kish's effective sample size."""
    if not len(right):
        return None
    share, n = np.average(right, weights=weights), weights.sum() ** 2 / (weights**2).sum()
    centre = share + Z_95**2 / (2 * n)
    reach = Z_95 * np.sqrt(share * (1 - share) / n + Z_95**2 / (4 * n**2))
    low, high = np.array([centre - reach, centre + reach]) / (1 + Z_95**2 / n)
    return Estimate(float(share), float(low.clip(0, share)), float(high.clip(share, 1)), len(right))
