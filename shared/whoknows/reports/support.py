"""What the rest of a project says of each answer: a known label, or else the other votes."""

import numpy as np

from whoknows.learning.arrays import NONE
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.accuracy import REACH, short_of_certain
from whoknows.reports.rubrics.base import Rubric, Support


def measure_support(snapshot: Snapshot, fitted: Fitted, rubric: Rubric) -> Support:
    """An answer's log odds are 0 where nothing speaks of it."""
    answers, kind = snapshot.answers, snapshot.kind
    log_odds, truth = np.zeros((1, len(answers)), np.float32), np.full(len(answers), NONE)
    # A judge's own answer made the label known, and proves nothing of the judge.
    voted = (answers.label != NONE) & ~snapshot.is_judgement
    known = snapshot.known[answers.item]
    checkable = voted & (known == NONE)
    if not snapshot.features.shape[1]:
        checkable &= np.bincount(answers.item, answers.label != NONE)[answers.item] > 1
    if len(rows := np.flatnonzero(checkable)) and snapshot.n_classes > 1:
        found, truth[rows] = rubric.support(snapshot, fitted, rows)
        log_odds = log_odds.repeat(len(found), axis=0)
        log_odds[:, rows] = short_of_certain(found)

    rows = np.flatnonzero(voted & (known != NONE))
    right = kind.is_right(kind.exact(answers.label[rows]), known[rows])
    log_odds[:, rows], truth[rows] = np.where(right, REACH, -REACH), kind.coarse(known[rows])
    return Support(log_odds, truth)
