"""What each labeler can be expected to do with an item: know it, and be right."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.reliability import LEVELS
from whoknows.learning.knowledge import Knowledge, fit_knowledge
from whoknows.learning.snapshot import Snapshot

# The knowledge model counts as this many answers in a region; the crowd's average as this many
# of the labeler's own.
KNOWLEDGE_WEIGHT = 2
AVERAGE_WEIGHT = 2
# Hope lies this many standard deviations above what is expected.
OPTIMISM = 0.4
# A labeler is flagged once it is this sure to be on one of the two lowest levels of reliability.
FLAG_AT = 0.98


class Prospect(NamedTuple):
    """One labeler's outlook on some items."""

    knows: Floats
    """P(it gives a sure answer)."""
    reliability: Floats
    """P(that answer is right)."""
    expected: Floats
    """P(it gives a sure answer that rests on knowledge)."""
    hoped: Floats
    """The same, with the benefit of the doubt where it has seldom been asked."""


class Skills:
    def __init__(
        self, snapshot: Snapshot, consensus: Consensus, earlier: Mapping[int, Knowledge]
    ) -> None:
        self.knowledge = dict(earlier)
        """Each labeler's knowledge model, brought up to date when it is needed."""
        self.snapshot, self.record, self.regions = snapshot, consensus.record, consensus.regions
        answers, shape = snapshot.answers, (snapshot.n_labelers, len(self.regions))
        self._region = np.full(snapshot.n_items, -1, np.int8)
        cell = answers.labeler * np.intp(shape[1]) + self.region(answers.item)
        self.asked, self.knew = (
            np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape) @ self.regions.kinship
            for weights in (None, answers.sure)
        )
        self.gold = np.flatnonzero(snapshot.gold & (snapshot.known != NONE))
        self._average = (self.knew.sum(axis=0) + 1) / (self.asked.sum(axis=0) + 2)

    def region(self, items: Ints) -> Ints:
        """Each item's region, which is worked out the first time that it is needed."""
        if len(new := np.unique(items[self._region[items] < 0])):
            self._region[new] = self.regions.of(self.snapshot.features, new)
        return self._region[items].astype(np.intp)

    def prospect(self, labeler: int, items: Ints) -> Prospect:
        snapshot, region = self.snapshot, self.region(items)
        record = len(snapshot.answers.rows_of(labeler))
        self.knowledge[labeler] = fit_knowledge(snapshot, labeler, self.knowledge.get(labeler))
        modelled = self.knowledge[labeler].knows(snapshot.features, items)
        modelled += (self._average[region] - modelled) * AVERAGE_WEIGHT / (AVERAGE_WEIGHT + record)
        weight = self.asked[labeler, region] + KNOWLEDGE_WEIGHT
        knows = (self.knew[labeler, region] + KNOWLEDGE_WEIGHT * modelled) / weight
        may_know = np.minimum(knows + OPTIMISM * np.sqrt(knows * (1 - knows) / (weight + 1)), 1)

        informed, spread = (by_region[region] for by_region in self.informed(labeler))
        right = float(self.record.mixups.diagonal().mean())
        return Prospect(
            knows=knows,
            reliability=informed * right + (1 - informed) / snapshot.n_classes,
            expected=knows * informed,
            hoped=may_know * np.minimum(informed + OPTIMISM * spread, 1),
        )

    def informed(self, labeler: int) -> tuple[Floats, Floats]:
        """In each region, the chance that a sure answer rests on knowledge, and its deviation."""
        regions = np.arange(len(self.regions))
        voice = np.full(len(regions), 2 * labeler)
        overall, local = self.record.levels(voice), self.record.local_levels(voice, regions)
        levels = overall + self.record.patchy[2 * labeler] * (local - overall)
        mean = LEVELS @ levels
        return mean, np.sqrt(np.maximum(LEVELS**2 @ levels - mean**2, 0))

    def doubt(self, labeler: int) -> float:
        """The chance that most of this labeler's sure answers do not rest on knowledge."""
        return float(self.record.levels(np.array([2 * labeler]))[LEVELS < 0.5].sum())

    @cached_property
    def flagged(self) -> frozenset[int]:
        """The labelers whose sure answers are no better than chance."""
        levels = self.record.levels(2 * np.arange(self.snapshot.n_labelers))
        at_chance = (levels[:2].sum(axis=0) >= FLAG_AT) & (levels[0] > 0.5)
        return frozenset(np.flatnonzero(at_chance).tolist())
