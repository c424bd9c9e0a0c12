"""An item has its text once a labeler who is not flagged has written one. A second adds nothing."""

from dataclasses import replace

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus import reliability
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.votes import gather_votes
from whoknows.learning.kinds.base import Estimates, Fitted
from whoknows.learning.snapshot import Snapshot


def fit(snapshot: Snapshot, previous: Fitted | None, regions: Regions | None) -> Fitted:
    regions = regions or fit_regions(snapshot, previous.regions if previous else None)
    votes = gather_votes(snapshot, regions)
    expected = reliability.start(snapshot, votes)
    # Nothing can bear a text out, so one that is only a guess does as well as any.
    plain = np.full(len(votes), reliability.LEVELS[-1])
    expected = replace(expected, informed=plain, proved=plain)
    telling, _ = reliability.of_next_answer(snapshot, votes, expected)
    return TextFit(votes, expected, regions, None, 0, 1, telling)


class TextFit(Fitted):
    def estimate(self, snapshot: Snapshot, lost: Floats, flagged: Bools) -> Estimates:
        answers, label = snapshot.answers, np.full(snapshot.n_items, NONE)
        label[answers.item[(answers.label != NONE) & ~flagged[answers.labeler]]] = 0
        lacking = (label == NONE).astype(np.float32)
        return Estimates(label, None, 1 - lacking, lacking, 0 * lacking, 0 * lacking)

    def in_their_turn(self, snapshot: Snapshot, items: Ints, each: float) -> Floats:
        return np.ones((1, len(items)))

    def value(self, table: Floats) -> Floats:
        return np.zeros(table.shape[1])

    def confidence(self, table: Floats) -> Floats:
        return np.ones(table.shape[1])

    def after(self, table: Floats, rng: np.random.Generator) -> Floats:
        return table
