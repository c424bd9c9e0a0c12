"""Nothing vouches for itself: a source's labels count once others bear them out on random items.

The sources are the learner, predictions, imported answers, and a labeler who gave most answers.
Answers from before a class was added bear nothing out, so a new class brings a new test.
What a test finds enters the model like any answer, so a source that fails is asked about again.
"""

from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Ints, ranks
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.snapshot import Purpose, Snapshot
from whoknows.learning.strategies.crowd.beliefs import RELIABLE, Beliefs

# With this many tests, or this many for each class, a mistake in a tenth of the labels or in a
# whole class escapes about once in 150.
TESTS, EACH_CLASS = 50, 5
# Each label that a test overturns pays for this many more, as at the default `stop_below`.
FURTHER = 100 / 7


class Tests(NamedTuple):
    due: Bools
    """For each item, whether an answer on it would count as a test."""
    waiting: Bools
    """Whether its label rests on a source whose test is not over."""
    needed: int
    """How many of those that are due must be answered."""


def run_tests(
    snapshot: Snapshot, fitted: Fitted, beliefs: Beliefs, askable: Bools, finished: bool
) -> Tests:
    """`askable` holds the items on which an answer can still be had.

    A `finished` project is tested only if it never was, as when a second labeler has come.
    """
    answers, label, n_items = snapshot.answers, beliefs.label, snapshot.n_items
    if not snapshot.kind.has_consensus:
        return Tests(np.zeros(n_items, bool), np.zeros(n_items, bool), 0)
    counted = answers.sure & ~answers.predicted & (beliefs.informed >= RELIABLE / 2)
    counted &= ~snapshot.kind.is_outdated(answers.label)
    checked = snapshot.checked & ~snapshot.kind.is_outdated(snapshot.known)
    given = np.bincount(answers.labeler[counted], minlength=snapshot.n_labelers)
    own_word = (2 * given > given.sum())[answers.labeler] | ~answers.asked
    by_others = counted & ~(own_word & snapshot.members.any())
    unproved = askable & (snapshot.known == NONE) & ~snapshot.removed
    unproved[answers.item[by_others]] = False
    at_random = np.isin(answers.purpose, (Purpose.TEST, Purpose.SHARED))
    tested = np.zeros(n_items, bool)
    tested[answers.item[at_random & counted]] = True

    # The sample holds twice the tests, so that labelers can be given those that they know.
    size = max(TESTS, EACH_CLASS * int(np.count_nonzero(np.bincount(label[label != NONE]))))
    turn = snapshot.rng("test", ordinal=0).random(n_items)
    sample = turn * (~snapshot.removed).sum() < 2 * size
    due = sample & unproved
    if (needed := min(due.sum(), size - np.sum(sample & tested & ~unproved | checked))) > 0:
        return Tests(due, unproved, int(needed))

    # A class is tested further for as long as that fixes labels.
    misses = _misses(snapshot, fitted, beliefs, at_random) * (not finished)
    more = np.append(misses * FURTHER, 0)[label]
    further, due = np.flatnonzero((more > 0) & ~sample), np.zeros(n_items, bool)
    due[further] = unproved[further] & (ranks(label[further], turn[further]) < more[further])
    return Tests(due, unproved & np.isin(label, label[due]), int(due.sum()))


def _misses(snapshot: Snapshot, fitted: Fitted, beliefs: Beliefs, tests: Bools) -> Ints:
    """For each class, how many labels that seemed safe were overturned after one of `tests`."""
    answers, said = snapshot.answers, snapshot.kind.coarse(snapshot.answers.label)
    began = np.full(snapshot.n_items, snapshot.ordinal)
    began[answers.item[tests][::-1]] = answers.ordinal[tests][::-1]
    later = answers.ordinal >= began[answers.item]

    imported = answers.sure & ~answers.asked
    earlier = (imported | answers.sure & ~later) & (beliefs.informed >= RELIABLE)
    before = np.full(snapshot.n_items, NONE)
    before[fitted.votes.items], foreseen = fitted.foresight(snapshot, np.flatnonzero(earlier))
    before[answers.item[earlier]] = np.where(foreseen, NONE, said[earlier])

    since = answers.sure & later & ~imported
    against = np.where(said == before[answers.item], -1, 1) * beliefs.informed
    outvoted = np.bincount(answers.item[since], against[since], snapshot.n_items) > 1
    now = np.where(snapshot.known != NONE, snapshot.kind.coarse(snapshot.known), beliefs.label)
    missed = (began < snapshot.ordinal) & (before != NONE) & (outvoted | (now != before))
    return np.bincount(before[missed], minlength=snapshot.n_classes)
