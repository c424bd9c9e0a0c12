"""What one more answer on an item is worth, in labels fixed. Tables have a row for each class.

A fixed label counts by the weights of the two classes that it moves between, and a class weighs
by how rare it is, so that each class counts alike.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.columns import dot, likeliest
from whoknows.learning.consensus.reliability import of_next_answer
from whoknows.learning.snapshot import Snapshot

# A class weighs as if it had this much more of the pool, so one that never occurs is given up on.
RAREST = 0.005


@dataclass(frozen=True)
class NextAnswer:
    """What to expect of an answer, before it is known who will give it."""

    telling: float
    """The chance that it tells anything."""
    confusion: Floats
    """If it does, P(label | class), with a row for each class."""
    weights: Floats
    """For each class, as a column. Over the pool they average 1."""

    def value(self, proba: Floats) -> Floats:
        """The fixes for each answer spent, by the best of some simple plans.

        The plans ask again while the answers agree on another class than the label, up to thrice.
        """
        top, first = likeliest(proba)
        weights = self._pair_weights(top)
        right, wrong = self.confusion.diagonal()[:, None], self.confusion.T.take(top, axis=1)
        dissent = 1 - dot(self.confusion.take(top, axis=1), proba)
        best, if_other, if_label = np.zeros_like(first), proba * weights, first * weights
        for more in range(3):
            if_other *= right
            if_label *= wrong
            fixes = np.maximum(gain := if_other - if_label, 0, out=gain).sum(axis=0)
            best = np.maximum(best, fixes / (1 + more * dissent))
        value: Floats = best * np.float32(self.telling)
        return value

    def stake(self, proba: Floats) -> Floats:
        """The same for an expert, who is always right."""
        top, _ = likeliest(proba)
        weighed = proba * self._pair_weights(top)
        stake: Floats = weighed.sum(axis=0) - weighed[top, np.arange(len(top))]
        return stake

    def _pair_weights(self, top: Ints) -> Floats:
        weights: Floats = self.weights / 2 + self.weights[top, 0] / 2
        return weights


def expect(snapshot: Snapshot, consensus: Consensus) -> NextAnswer:
    params, class_shares = consensus.fit.labelers, consensus.fit.calibration.base[:, 0]
    if consensus.learning:  # The answered items were not drawn at random.
        class_shares = consensus.learning.trained.class_shares
    telling, reliability = of_next_answer(snapshot, consensus.fit.votes, params)
    weights = 1 / (class_shares + RAREST)
    return NextAnswer(
        telling=telling,
        confusion=(reliability * params.mixups + (1 - reliability) * class_shares).astype("f"),
        weights=(weights / (weights @ class_shares)).astype("f")[:, None],
    )
