"""Labelers who do not try, which their accuracy cannot show. `Consensus.flagged` includes them."""

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Ints
from whoknows.learning.snapshot import Snapshot

# A page that was offline sends a few answers at once, so it takes most of this many.
ENOUGH_TO_TIME, MOST = 15, 0.8
# One who knows a twentieth of the items names no class in 150 with a chance of 1 in 2,000.
NEVER_KNOWS = 150
# It takes fewer where most were given in under a second, which is no time to make sure.
NEVER_LOOKS, GLANCE_SECONDS = 60, 1
# Even if half of a pool is broken, so many reports in 25 answers have a chance of 1 in 500.
MANY_REPORTS = 20


def careless(snapshot: Snapshot) -> Bools:
    return too_fast(snapshot) | never_knows(snapshot) | flags_all(snapshot)


def too_fast(snapshot: Snapshot) -> Bools:
    """Only an invite sets a least time, so a program that the operator added is never too fast."""
    answers = snapshot.answers
    timed = _count(snapshot, np.isfinite(answers.seconds))
    fast = _count(snapshot, answers.seconds < snapshot.team.min_seconds[answers.labeler])
    found: Bools = (timed >= ENOUGH_TO_TIME) & (fast >= MOST * timed)
    return found


def never_knows(snapshot: Snapshot) -> Bools:
    """Paid for nothing but "I don't know". One sure answer or one guess clears a specialist."""
    answers = snapshot.answers
    given = _count(snapshot, answers.asked)
    hasty = _count(snapshot, answers.seconds < GLANCE_SECONDS) >= MOST * given
    silent = _count(snapshot, answers.label != NONE) == 0
    paid = (snapshot.prices > 0) & ~snapshot.team.trusted
    found: Bools = paid & silent & (given >= np.where(hasty, NEVER_LOOKS, NEVER_KNOWS))
    return found


def flags_all(snapshot: Snapshot) -> Bools:
    """Calls nearly every item broken. A report whose item was removed for it no longer counts."""
    given, reports = (
        _count(snapshot, c) for c in (snapshot.answers.asked, snapshot.answers.broken)
    )
    found: Bools = (reports >= MANY_REPORTS) & (reports >= MOST * given) & ~snapshot.team.trusted
    return found


def _count(snapshot: Snapshot, counted: Bools) -> Ints:
    answers = snapshot.answers
    return np.bincount(answers.labeler[counted & answers.asked], minlength=snapshot.n_labelers)
