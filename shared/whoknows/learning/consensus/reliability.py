"""How likely each vote is to be informed, learned without knowing the truth: equation 3's r and t.

It is the same for every kind of question, as it reads only each vote's *lift*: how much likelier
the vote is if informed than if not, less 1.

A reliability is never fitted as one number. It has a posterior over a few levels, so that a short
record says little. Tables have a row for each level, and a column for each vote.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Bools, Floats
from whoknows.learning.consensus.columns import shares, softmax, sum_by
from whoknows.learning.consensus.votes import KINDS, RANKS, Votes
from whoknows.learning.snapshot import Snapshot

LEVELS = np.array([0.01, 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.995], np.float32)
# What is expected of a crowd before it has answered: mostly careful, with a few spammers.
EXPECTED = np.array([[0.1, 0.04, 0.05, 0.08, 0.13, 0.18, 0.2, 0.22]], np.float32).T
# Of a channel whose reliability depends on the region: in any one, it mostly knows or does not.
EXPECTED_LOCALLY = np.array([[0.3, 0.1, 0.05, 0.05, 0.05, 0.1, 0.15, 0.2]], np.float32).T
# A labeler is flagged at this probability.
SURELY = 0.98


@dataclass(frozen=True)
class Reliability:
    crowd: Floats
    """Each level's share among sure channels, and among guessing ones."""
    levels: Floats
    """Each channel's posterior over the levels of r."""
    trust: Floats
    """t, for each kind of vote."""
    informed: Floats
    """For each vote, r · t."""
    proved: Floats
    """The same chance, given all else that is known of the vote's item."""

    def of_answers(self, snapshot: Snapshot, votes: Votes) -> Floats:
        """For each answer, the chance that it rests on knowledge."""
        informed = snapshot.is_judgement.astype(np.float32)
        informed[votes.row] = self.informed
        return informed


def start(snapshot: Snapshot, votes: Votes, known: Reliability | None = None) -> Reliability:
    """Weigh the votes by what is `known` of the crowd, or else by what is expected of any."""
    crowd = known.crowd if known else EXPECTED.repeat(2, axis=1)
    levels = known.levels if known else np.tile(crowd, snapshot.n_labelers)
    trust = known.trust if known else _trust(votes, np.zeros(len(votes), np.float32))
    informed = (LEVELS @ levels)[votes.channel] * trust[votes.kind]
    return Reliability(crowd, levels, trust, informed, informed)


def update(last: Reliability, votes: Votes, lift: Floats) -> tuple[Reliability, Floats]:
    """One step, and for each vote the chance that its channel's r depends on the region."""
    n_channels = last.levels.shape[1]
    kept = lift * last.trust[votes.kind]
    evidence = np.log1p(LEVELS[:, None] * kept) * votes.weight
    log_levels = sum_by(votes.channel, evidence, n_channels)
    log_levels += np.tile(np.log(last.crowd), n_channels // 2)
    overall = LEVELS @ softmax(log_levels.take(votes.channel, axis=1) - evidence)
    levels, heard = softmax(log_levels), np.flatnonzero(np.bincount(votes.channel))
    # Guesses lean alike, and unless they are capped, those could outvote all sure answers.
    cap = np.where(votes.is_guess, (LEVELS @ levels)[votes.channel & ~1], np.float32(1))
    local, locality = _by_region(votes, overall, evidence, kept)
    reliability = np.minimum(overall + locality * (local - overall), cap)
    # What is expected counts as three labelers.
    crowd = shares(sum_by(heard % 2, levels[:, heard], 2) + 3 * EXPECTED)
    trust = _trust(votes, lift * reliability)
    informed = reliability * trust[votes.kind]
    proved = informed * (1 + lift) / (1 + informed * lift)
    return Reliability(crowd, levels, trust, informed, proved), locality


def at_chance(questions: Sequence[Reliability]) -> Bools:
    """For each labeler, whether it is surely no better than chance, on all questions together."""
    levels = [question.levels[:, ::2] for question in questions]
    # What is expected of any labeler counts once.
    expected = np.mean([np.log(question.crowd[:, :1]) for question in questions], axis=0)
    together = np.log(levels).sum(axis=0) - (len(questions) - 1) * expected
    lowest, next_lowest = softmax(together)[:2]
    knows_one = np.any([each[2:].sum(axis=0) >= SURELY for each in levels], axis=0)
    found: Bools = (lowest + next_lowest >= SURELY) & (lowest > next_lowest) & ~knows_one
    return found


def of_next_answer(snapshot: Snapshot, votes: Votes, known: Reliability) -> tuple[float, float]:
    """The chance that it tells anything, and then that it is informed.

    A mixed crowd tells about as much as one whose answers are either worthless or that good.
    Before any answer was asked for, it goes by the crowd.
    """
    answers = snapshot.answers
    informed = known.of_answers(snapshot, votes)[answers.asked & answers.tried & ~snapshot.is_check]
    first = informed.sum() + LEVELS @ known.crowd[:, 0]
    reliability = (np.vecdot(informed, informed) + LEVELS**2 @ known.crowd[:, 0]) / first
    return float(first / reliability / (len(informed) + 1)), float(reliability)


def _by_region(
    votes: Votes, overall: Floats, evidence: Floats, lift: Floats
) -> tuple[Floats, Floats]:
    """r by a channel's votes nearby, and the chance that those foretell each better than all do."""
    if (n_regions := len(votes.kernel)) == 1 or not len(votes):
        return overall, np.zeros_like(overall)
    cell = votes.channel * n_regions + votes.region
    cells = sum_by(cell, evidence, (votes.channel.max() + 1) * n_regions)
    nearby = (cells.reshape(-1, n_regions) @ votes.kernel).reshape(len(LEVELS), -1)
    local = LEVELS @ softmax(nearby.take(cell, axis=1) - evidence + np.log(EXPECTED_LOCALLY))
    return local, choose(votes, np.log1p(np.stack([overall, local]) * lift))[1]


def choose(votes: Votes, foretold: Floats) -> Floats:
    """For each vote, its channel's posterior over some variants of the model.

    `foretold` has a row for each variant, with each vote's log likelihood under it. How common
    each variant is among the channels is learned too. The first is expected of three in four.
    """
    heard = np.bincount(votes.channel) > 0
    fit, others = sum_by(votes.channel, foretold, len(heard)), len(foretold) - 1
    usual = expected = np.array([[3] + [1 / others] * others], np.float32).T
    for _ in range(4):
        belief = softmax(fit + np.log(usual))
        usual = belief[:, heard].sum(axis=1, keepdims=True) + expected
    return belief.take(votes.channel, axis=1)


def _trust(votes: Votes, lift: Floats) -> Floats:
    """How often each kind of vote proved informed, against a plain sure answer."""
    marked, (n_sorts, n_bands) = np.flatnonzero(votes.kind), KINDS
    evidence = np.log1p(LEVELS[:, None] * lift[marked]) * votes.weight[marked]
    evidence = sum_by(votes.kind[marked], evidence, n_sorts * n_bands + RANKS)
    # Of a guess, any level is as likely.
    evidence[:, np.r_[:n_bands, -RANKS:0]] += np.log(EXPECTED)
    trust: Floats = LEVELS @ softmax(evidence)
    trust[[0, n_bands - 1]] = 1  # A sure answer that states no confidence, or a high one.
    return trust
