"""Each labeler's own confusion matrix (Dawid and Skene 1979), where its votes can fill one.

A row of the matrix starts from what `reliability` expects of the labeler, and moves toward its
own counts as they grow. The rows are worked out one true class at a time, so that nothing is ever
sized labelers × classes × classes.
"""

import numpy as np

from whoknows.learning.arrays import Floats
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.consensus.votes import Votes

# What is expected counts as one of these numbers of votes. With fewer, the matrices of labelers
# who are routed to their own classes swallow all that is known of their reliability.
WEIGHTS = (1e4, 100.0, 30.0, 10.0)
PASSES = 3
SAMPLE_CELLS = 200_000


def by_own_confusion(votes: Votes, expected: Floats, prior: Floats, posterior: Floats) -> Floats:
    """P(label | k) for each vote, from `expected` and from its voice's other votes."""
    n_classes, n_items = prior.shape
    pair, likelihood = votes.voice * n_classes + votes.label, np.empty_like(expected)
    sample = slice(None, None, max(1, expected.size // SAMPLE_CELLS))
    others = shares(posterior[:, votes.slot[sample]] / expected[:, sample])
    weight = WEIGHTS[1]
    for number in range(PASSES):
        scores, foretold = np.log(prior), np.zeros((len(WEIGHTS), others.shape[1]))
        for k in range(n_classes):
            own = posterior[k].take(votes.slot)
            same, seen = (
                np.maximum(np.bincount(group, own).astype(np.float32).take(group) - own, 0)
                for group in (pair, votes.voice)
            )
            likelihood[k] = _blend(same, seen, expected[k], weight)
            scores[k] += np.bincount(votes.slot, np.log(likelihood[k]), n_items)
            for total, tried in zip(foretold, WEIGHTS if number == 0 else (), strict=False):
                total += others[k] * _blend(same[sample], seen[sample], expected[k, sample], tried)
        if number == 0 and (weight := WEIGHTS[np.log(foretold).sum(axis=1).argmax()]) == WEIGHTS[0]:
            return expected
        posterior = softmax(scores)
    return likelihood


def _blend(same: Floats, seen: Floats, expected: Floats, weight: float) -> Floats:
    blended: Floats = (same + weight * expected) / (seen + weight)
    return blended
