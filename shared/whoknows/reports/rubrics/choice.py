"""A choice is right if it is the class."""

from typing import ClassVar

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus import Consensus
from whoknows.learning.kinds.choice.inference import ChoiceFit
from whoknows.learning.plan import Labels, Source
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.agreement import Ratings, nominal_alpha
from whoknows.reports.rubrics.base import LEAST_ERRORS, Doubts, Rubric, Support

# The others name an item's class, for the confusion matrix, where they are this sure of it.
NAMED_AT = 0.7
SAMPLE = 20_000
BLOCK_CELLS = 200_000


class ChoiceRubric(Rubric):
    metric: ClassVar[str | None] = "nominal"

    def alpha(self, ratings: Ratings, agreeing: Floats) -> float | None:
        return nominal_alpha(ratings.label, agreeing)

    def support(self, snapshot: Snapshot, fitted: ChoiceFit, rows: Ints) -> Support:
        consensus, sample = fitted.consensus, rows[:: len(rows) // SAMPLE + 1]
        log_odds, truth = np.empty(len(rows), np.float32), np.empty(len(rows), int)
        shares = consensus.left_out(sample).mean(axis=0, dtype=np.float64) + 1e-9
        mistaken_for = _mistaken_for(snapshot, consensus, sample, shares)
        for at in np.array_split(np.arange(len(rows)), len(rows) * len(shares) // BLOCK_CELLS + 1):
            others, label = consensus.left_out(rows[at]), snapshot.answers.label[rows[at]]
            # Without the classes' shares, or naming the commonest would pass for evidence.
            lift, each = others / shares.astype(np.float32) + 1e-9, np.arange(len(at))
            log_odds[at] = np.log(lift[each, label] / np.vecdot(lift, mistaken_for[label]))
            best = others.argmax(axis=1)
            clear = (1 - others[each, best]) < (1 - NAMED_AT) * np.minimum(2 - 2 * shares[best], 1)
            truth[at] = np.where(clear, best, NONE)
        return Support(log_odds[None], truth)

    def doubt_crowd(
        self, snapshot: Snapshot, fitted: ChoiceFit, labels: Labels, flagged: Bools
    ) -> Doubts:
        """Where the learner has overruled the only answers, it is those that are in doubt."""
        answers, consensus = snapshot.answers, fitted.consensus
        said = np.where(labels.source == Source.CROWD, labels.label, NONE)
        overruled = answers.sure & (labels.source == Source.MODEL)[answers.item]
        overruled &= ~flagged[answers.labeler] & ~answers.predicted
        said[answers.item[overruled]] = answers.label[overruled]
        crowd = ((said != NONE) & (snapshot.known == NONE))[consensus.items]
        items = consensus.items[crowd]
        return _doubts(items, said[items], consensus.posterior.T[crowd])

    def doubt_votes(self, snapshot: Snapshot, fitted: ChoiceFit, rows: Ints) -> Doubts:
        consensus, votes = fitted.consensus, snapshot.answers[rows]
        kept = consensus.posterior[votes.label, np.searchsorted(consensus.items, votes.item)]
        errors, posterior = max(LEAST_ERRORS, 1 - float(kept.mean())), consensus.left_out(rows)
        odds = (1 - errors) / errors * (snapshot.n_classes - 1)
        posterior[np.arange(len(rows)), votes.label] *= odds
        return _doubts(votes.item, votes.label, posterior / posterior.sum(axis=1, keepdims=True))


def _mistaken_for(snapshot: Snapshot, consensus: Consensus, rows: Ints, shares: Floats) -> Floats:
    """For each label, a row: P(true class | the crowd gave this label, and was wrong)."""
    answers = snapshot.answers
    posterior = consensus.posterior.T[np.searchsorted(consensus.items, answers.item[rows])]
    counts = np.tile(shares * len(shares), (len(shares), 1))
    np.add.at(counts, answers.label[rows], posterior)
    np.fill_diagonal(counts, 0)
    table: Floats = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return table


def _doubts(items: Ints, label: Ints, posterior: Floats) -> Doubts:
    def describe(at: int) -> tuple[int, int]:
        return int(label[at]), next(int(k) for k in np.argsort(-posterior[at]) if k != label[at])

    return Doubts(items, 1 - posterior[np.arange(len(items)), label], describe)
