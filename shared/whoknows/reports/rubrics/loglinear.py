"""What the rubrics of a multi and of a rating share, whose beliefs are scores that add up.

A vote's support is how far the rest of its item raises the odds that it is right:

    odds(right | the vote and the rest)  /  odds(right | the vote alone)

The vote's own weight is in both, so it cannot vouch for itself. It only says which errors are near.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks
from whoknows.learning.kinds.base import Values
from whoknows.learning.kinds.loglinear import LogLinearFit
from whoknows.learning.plan import Labels, Source
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.accuracy import accuracies, chance_right, short_of_certain
from whoknows.reports.agreement import Ratings, krippendorffs_alpha
from whoknows.reports.findings import Stated
from whoknows.reports.rubrics.base import LEAST_ERRORS, Doubts, Rubric, Support

# The others place an item in a coarse class where they are likelier right than wrong.
NAMED_AT = 0.5


class LogLinearRubric(Rubric):
    def distance(self, first: Ints, second: Ints) -> Floats:
        """Between labels, as alpha weighs it."""
        raise NotImplementedError

    def chances(self, fitted: LogLinearFit, scores: Floats, labels: Ints) -> Sequence[Floats]:
        """That each label is right by its column of scores, for each reading of those."""
        raise NotImplementedError

    def stated(self, value: Values) -> Stated:
        raise NotImplementedError

    def runner_up(self, value: Values) -> Stated | None:
        return None

    def alpha(self, ratings: Ratings, agreeing: Floats) -> float | None:
        return krippendorffs_alpha(ratings, self.distance)

    def support(self, snapshot: Snapshot, fitted: LogLinearFit, rows: Ints) -> Support:
        votes, effect, log_odds, truth = fitted.votes, fitted.effect, [], []
        for part in (rows[at] for at in blocks(len(rows))):
            others, label = fitted.left_out(part), snapshot.answers.label[part]
            slot = votes.slot[vote := np.searchsorted(votes.row, part)]
            # At full weight, or near misses would pass for right. The interval has its own caution.
            prior, own = fitted.prior[:, slot], fitted.evidence[:, vote] * effect[slot]
            together, alone = (
                logit(np.clip(self.chances(fitted, rest + own, label), 1e-6, 1 - 1e-6))
                for rest in (prior + (others - prior) * effect[slot], fitted.base)
            )
            log_odds.append(together - alone)
            values, confidence = self.kind.read(others)
            truth.append(np.where(confidence > NAMED_AT, self.kind.coarse_of(values), NONE))
        return Support(np.hstack(log_odds), np.hstack(truth))

    def doubt_crowd(
        self, snapshot: Snapshot, fitted: LogLinearFit, labels: Labels, flagged: Bools
    ) -> Doubts:
        items = np.flatnonzero(labels.source == Source.CROWD)
        values = labels.values[items]
        return Doubts(
            items,
            1 - labels.confidence[items],
            lambda at: (self.stated(values[at]), self.runner_up(values[at])),
        )

    def doubt_votes(self, snapshot: Snapshot, fitted: LogLinearFit, rows: Ints) -> Doubts:
        votes, log_odds = (
            snapshot.answers[rows],
            short_of_certain(self.support(snapshot, fitted, rows).log_odds),
        )
        found = [estimate.value for estimate in accuracies(votes.labeler, log_odds).values()]
        accuracy = np.clip(min(found, default=1), LEAST_ERRORS, 1 - LEAST_ERRORS)

        def describe(at: int) -> tuple[Stated, Stated | None]:
            label, others = votes.label[[at]], self.kind.read(fitted.left_out(rows[[at]]))[0]
            other = self.runner_up if self.kind.is_right(others, label)[0] else self.stated
            return self.stated(self.kind.exact(label)[0]), other(others[0])

        return Doubts(votes.item, 1 - chance_right(log_odds[0], accuracy), describe)
