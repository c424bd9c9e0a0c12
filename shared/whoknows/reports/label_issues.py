"""The labels that are most likely to be wrong."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Ints, highest
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Answers, Purpose, Snapshot
from whoknows.reports.findings import LabelIssue
from whoknows.reports.rubrics.base import Doubts, Rubric

MOST, LEAST_DOUBT = 100, 0.2


def find_label_issues(
    snapshot: Snapshot, fitted: Fitted, rubric: Rubric, labels: Labels, flagged: Bools
) -> list[LabelIssue]:
    """Among the crowd's labels and the given ones. A reviewer's decision is final."""
    counts = np.bincount(snapshot.answers.item, ~snapshot.answers.predicted, snapshot.n_items)

    def worst(doubts: Doubts, known: bool) -> Iterator[LabelIssue]:
        for at in highest(MOST, doubts.doubt):
            if (doubt := float(doubts.doubt[at])) >= LEAST_DOUBT:
                item, (own, other) = int(doubts.items[at]), doubts.describe(at)
                yield LabelIssue(item, own, known, round(doubt, 4), other, int(counts[item]))

    found = list(worst(rubric.doubt_crowd(snapshot, fitted, labels, flagged), False))
    given = np.flatnonzero((snapshot.known != NONE) & (snapshot.judged == NONE))
    if len(given) and snapshot.n_classes > 1:
        asked, rows = _as_answers(snapshot, given), len(snapshot.answers) + np.arange(len(given))
        found += worst(rubric.doubt_votes(asked, asked.kind.fit(asked), rows), True)
    return sorted(found, key=lambda issue: -issue.doubt)[:MOST]


def _as_answers(snapshot: Snapshot, given: Ints) -> Snapshot:
    """The project as if these given labels were only the answers of one more labeler."""
    added = Answers.unasked(Purpose.IMPORTED, snapshot.n_labelers, given, snapshot.known[given])
    return replace(
        snapshot,
        answers=snapshot.answers + added,
        given=np.full(snapshot.n_items, NONE),
        gold=np.zeros(snapshot.n_items, bool),
        prices=np.append(snapshot.prices, 0),
        working=np.append(snapshot.working, False),
        team=snapshot.team.joined(),
    )
