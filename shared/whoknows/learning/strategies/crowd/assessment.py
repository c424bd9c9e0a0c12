"""From the answers to each item's label and state, question by question."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from whoknows.learning.accuracy import measure
from whoknows.learning.arrays import NONE, Bools
from whoknows.learning.conduct import careless
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.reliability import at_chance
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.kinds.choice.inference import ChoiceFit
from whoknows.learning.plan import Accuracy, Labels, conclude
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.beliefs import Beliefs, believe
from whoknows.learning.strategies.crowd.settling import Case, Settlement, settle


class Assessment(NamedTuple):
    snapshot: Snapshot
    fitted: Fitted
    beliefs: Beliefs
    accuracy: Accuracy | None
    closed: Bools
    settlement: Settlement
    labels: Labels
    flagged: Bools
    """For each labeler, by all questions together."""

    @property
    def consensus(self) -> Consensus:
        """Of a choice."""
        assert isinstance(self.fitted, ChoiceFit)
        return self.fitted.consensus


def assess(snapshot: Snapshot) -> Assessment:
    return assess_all([snapshot])[0]


def fit_all(snapshots: Sequence[Snapshot], previous: Sequence[Fitted] = ()) -> list[Fitted]:
    fits: list[Fitted] = []
    for snapshot, last in zip_longest(snapshots, previous):
        fits.append(snapshot.kind.fit(snapshot, last, fits[0].regions if fits else None))
    return fits


def flag(snapshots: Sequence[Snapshot], fits: Sequence[Fitted]) -> Bools:
    """For each labeler, whether it is no better than chance or does not try, on all questions."""
    not_trying = np.all([careless(snapshot) for snapshot in snapshots], axis=0)
    flagged: Bools = at_chance([fitted.reliability for fitted in fits]) | not_trying
    return flagged


def assess_all(snapshots: Sequence[Snapshot], previous: Sequence[Fitted] = ()) -> list[Assessment]:
    fits = fit_all(snapshots, previous)
    flagged = flag(snapshots, fits)
    # An item is decided once all that must be answered of it is known.
    known = np.array([snapshot.known != NONE for snapshot in snapshots])
    required = np.array([snapshot.required for snapshot in snapshots])
    decided = known.any(axis=0) & known[required].all(axis=0)
    reported = snapshots[0].reported(np.flatnonzero(flagged).tolist())
    reported &= ~decided | np.all([snapshot.judged == NONE for snapshot in snapshots], axis=0)
    cases = []
    for snapshot, fitted in zip(snapshots, fits, strict=True):
        beliefs = believe(snapshot, fitted, flagged)
        accuracy = measure(snapshot, beliefs.values, beliefs.confidence)
        closed = reported.copy()
        if not snapshot.required:
            # Where nothing is required, each item is still shown to somebody.
            asked = required.any() | np.isin(np.arange(snapshot.n_items), snapshot.answers.item)
            closed |= decided | (beliefs.label == NONE) & asked
        cases.append(Case(snapshot, fitted, beliefs, accuracy, closed))
    return [
        Assessment(*case, settled, conclude(case.snapshot, settled.labels, reported), flagged)
        for case, settled in zip(cases, settle(cases, flagged), strict=True)
    ]
