"""The consensus on a choice, as strategies use it. Tables have each class's probability."""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks
from whoknows.learning.consensus import Consensus, fit_consensus
from whoknows.learning.consensus.columns import draw, likeliest, shares
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.kinds.base import SAFE, Estimates, Fitted
from whoknows.learning.kinds.choice.value import NextAnswer, expect
from whoknows.learning.snapshot import Snapshot

# The learner's log odds grow as this power of its labels, which spares some of the open items.
LEARNING = 0.3


def fit(snapshot: Snapshot, previous: "ChoiceFit | None", regions: Regions | None) -> "ChoiceFit":
    consensus = fit_consensus(snapshot, previous.consensus if previous else None, regions)
    next_answer = expect(snapshot, consensus)
    return ChoiceFit(
        votes=consensus.fit.votes,
        reliability=consensus.fit.labelers,
        regions=consensus.regions,
        model=consensus.trained.model if consensus.trained else None,
        trained_on=consensus.learning.size if consensus.learning else 0,
        right=float(consensus.fit.labelers.mixups.diagonal().mean()),
        telling=next_answer.telling,
        consensus=consensus,
        next_answer=next_answer,
    )


@dataclass(frozen=True)
class ChoiceFit(Fitted):
    consensus: Consensus
    next_answer: NextAnswer

    def estimate(self, snapshot: Snapshot, lost: Floats, flagged: Bools) -> Estimates:
        n_items, answers, consensus = snapshot.n_items, snapshot.answers, self.consensus
        calibration, next_answer = consensus.fit.calibration, self.next_answer
        voted = np.zeros(n_items, bool)
        voted[consensus.items] = True
        # A class that nobody has named is a reason to ask, and only its name can predict it.
        possible = np.isin(np.arange(snapshot.n_classes), np.append(answers.label, snapshot.known))
        possible |= consensus.examples is not None

        label, confidence = np.full(n_items, NONE, np.int32), np.full(n_items, np.nan, np.float32)
        closeness, value, stake = np.ones((3, n_items), np.float32)

        def note(items: Ints, true: Floats, apparent: Floats) -> None:
            if (unknown := lost[items]).any():
                true, apparent = (p + unknown * (1 / len(p) - p) for p in (true, apparent))
            value[items], stake[items] = next_answer.value(apparent), next_answer.stake(true)
            label[items], confidence[items] = likeliest(true * possible[:, None])

        if trained := consensus.trained:
            surprise = calibration.surprise / snapshot.n_classes
            unvoted = np.flatnonzero(~voted)
            for items in (unvoted[at] for at in blocks(len(unvoted))):
                raw = trained.fitted.model.proba(snapshot.features[items])
                proba = trained.tempered(raw)
                note(items, proba, np.maximum(proba, surprise))
                # The learner gains most at its own boundary, unless it has proved useless.
                closeness[items] = 1 - _margin(raw.T) * min(calibration.power, 1)
        for at in blocks(len(consensus.items)):
            note(consensus.items[at], consensus.posterior[:, at], consensus.apparent[:, at])
            closeness[consensus.items[at]] = 1 - _margin(consensus.posterior[:, at])
        if examples := consensus.examples:  # The first queries seek one item of each class.
            said = ~answers.predicted
            named = np.isin(range(snapshot.n_classes), np.r_[answers.label[said], snapshot.known])
            sought = examples.typical[~named]
            closeness[sought[~np.isin(sought, answers.item[said])]] = 1 + examples.weight
        return Estimates(label, None, confidence, closeness, value, stake)

    def left_out(self, rows: Ints) -> Floats:
        scores: Floats = np.log(self.consensus.left_out(rows).T + 1e-30)
        return scores

    def foresight(self, snapshot: Snapshot, rows: Ints) -> tuple[Ints, Bools]:
        """Where a useful learner already objected to a vote, a test finds nothing new."""
        calibration, said = self.consensus.fit.calibration, snapshot.answers.label[rows]
        prior = calibration(self.consensus.fit.lift)
        slot = np.searchsorted(self.votes.items, snapshot.answers.item[rows])
        safe = np.where(prior.max(axis=0) >= SAFE, prior.argmax(axis=0), NONE)
        return safe, prior[said, slot] < calibration.base[said, 0] / 2

    def in_their_turn(self, snapshot: Snapshot, items: Ints, each: float) -> Floats:
        consensus = self.consensus
        calibration = consensus.fit.calibration
        proba = calibration.base.repeat(len(items), axis=1)
        voted = np.isin(items, consensus.items)
        if consensus.trained:
            growth = (1 + np.cumsum(~voted) * each / (len(consensus.items) + 1)) ** LEARNING
            proba = consensus.trained.proba(snapshot.features[items]).astype(float)
            proba = shares(proba ** growth.clip(1, 3))
            proba = np.maximum(proba, calibration.surprise / len(proba))
        proba[:, voted] = consensus.apparent[:, np.searchsorted(consensus.items, items[voted])]
        return proba

    def value(self, table: Floats) -> Floats:
        return self.next_answer.value(table)

    def confidence(self, table: Floats) -> Floats:
        confidence: Floats = table.max(axis=0)
        return confidence

    def after(self, table: Floats, rng: np.random.Generator) -> Floats:
        confusion = self.next_answer.confusion
        return shares(table * confusion[:, draw(confusion.T @ table, rng)])


def _margin(proba: Floats) -> Floats:
    """Between the two likeliest classes."""
    rest, (top, first) = proba.copy("K"), likeliest(proba)
    rest[top, np.arange(len(top))] = 0
    margin: Floats = first - rest.max(axis=0)
    return margin
