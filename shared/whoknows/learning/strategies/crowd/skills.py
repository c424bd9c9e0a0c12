"""What each labeler can be expected to do with an item: know it, and be right."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.reliability import LEVELS
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.knowledge import MAX_CONCEPTS, Knowledge, fit_knowledge
from whoknows.learning.selection import MANY_QUEUES
from whoknows.learning.snapshot import Snapshot

# What is expected of a labeler in a region counts as this many of its answers there.
WEIGHT = 2
# The upper bound lies this many standard deviations above what is expected.
OPTIMISM = 0.4


class Prospect(NamedTuple):
    """One labeler's outlook on some items."""

    knows: Floats
    """P(it gives a sure answer)."""
    reliability: Floats
    """P(that answer is right)."""
    expected: Floats
    """P(it gives a sure answer that rests on knowledge)."""
    upper_bound: Floats
    """The same, with the benefit of the doubt where it has seldom been asked."""


class Skills:
    def __init__(
        self,
        snapshot: Snapshot,
        fitted: Fitted,
        earlier: Mapping[int, Knowledge],
        n_queues: int = 1,
    ) -> None:
        self._hurried = n_queues > MANY_QUEUES
        self.knowledge = dict(earlier)
        """Each labeler's knowledge model, brought up to date when it is needed."""
        self.snapshot, self.regions, self.right = snapshot, fitted.regions, fitted.right
        regions, votes = fitted.regions, fitted.votes
        levels = fitted.reliability.levels[:, : 2 * snapshot.n_labelers : 2]
        self.doubt = np.where(snapshot.team.trusted, 0, levels[LEVELS < 0.5].sum(axis=0))
        """For each labeler, the chance that most of its sure answers do not rest on knowledge."""
        self.informed = np.where(snapshot.team.trusted, 1, LEVELS @ levels)

        answers, shape = snapshot.answers, (snapshot.n_labelers, len(regions))
        region = regions.of(snapshot.features, answers.item)
        cell = answers.labeler * np.intp(shape[1]) + region
        proved = snapshot.is_judgement.astype(np.float32)
        proved[votes.row] = fitted.reliability.proved * ~votes.is_guess
        self.asked, self.knew, self.proved = (
            np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape) @ regions.kernel
            for weights in (answers.tried, answers.sure, proved)
        )
        self._average = (self.informed @ self.knew + 1) / (self.informed @ self.asked + 2)

    def prospect(self, labeler: int, items: Ints) -> Prospect:
        snapshot = self.snapshot
        region = self.regions.of(snapshot.features, items)
        asked, knew, proved = (t[labeler, region] for t in (self.asked, self.knew, self.proved))
        record, modelled = len(snapshot.answers.rows_of(labeler)), self._modelled(labeler, items)
        modelled += (self._average[region] - modelled) * WEIGHT / (WEIGHT + record)
        knows = (knew + WEIGHT * modelled) / (asked + WEIGHT)
        informed = (proved + WEIGHT * self.informed[labeler]) / (knew + WEIGHT)
        return Prospect(
            knows=knows,
            reliability=informed * self.right + (1 - informed) / snapshot.n_classes,
            expected=knows * informed,
            upper_bound=_upper_bound(knows, asked + WEIGHT) * _upper_bound(informed, knew + WEIGHT),
        )

    def _modelled(self, labeler: int, items: Ints) -> Floats:
        snapshot, rows = self.snapshot, self.snapshot.answers.rows_of(labeler)
        if self._hurried and len(rows) > MAX_CONCEPTS:
            # Its own answers in each region outweigh the model tenfold, which takes 20 ms.
            return np.full(len(items), snapshot.answers.sure[rows].mean())
        self.knowledge[labeler] = fit_knowledge(snapshot, labeler, self.knowledge.get(labeler))
        return self.knowledge[labeler].knows(snapshot.features, items)


def _upper_bound(chance: Floats, answers: Floats) -> Floats:
    deviation = np.sqrt(np.maximum(chance * (1 - chance), 0) / (answers + 1))
    bound: Floats = np.minimum(chance + OPTIMISM * deviation, 1)
    return bound
