"""How far to trust each vote, learned without knowing the truth.

A vote is informed with some chance r, and then names the true class k but for the crowd's usual
mix-ups. Otherwise it follows its labeler's habits, whatever the item (Hovy et al. 2013, MACE):

    P(label | k) = r · mixups[k, label] + (1 − r) · habits[label]

r is never fitted as one number. Each labeler has a posterior over a few levels of it, overall and
in each region, so that a short record says little. Every sum here leaves out the vote that it is
used to weigh, which makes it belief propagation (Liu, Peng and Ihler 2012): no vote vouches for
itself.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.columns import shares, softmax, sum_by
from whoknows.learning.consensus.votes import ACCEPTED, N_BANDS, N_KINDS, Votes

LEVELS = np.array([0.01, 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.995], np.float32)
# What is expected of a crowd before it has answered: mostly careful, with a few spammers.
CROWD = np.array([0.1, 0.04, 0.05, 0.08, 0.13, 0.18, 0.2, 0.22], np.float32)
# Of a labeler whose reliability depends on the region: in any one, it mostly knows or does not.
PATCHY = np.array([0.3, 0.1, 0.05, 0.05, 0.05, 0.1, 0.15, 0.2], np.float32)
# The share of labelers that is expected to be like that.
PATCHY_SHARE = 0.2

# A vote is reliable where it is more likely than not to be informed.
RELIABLE = 0.5

# What each expectation is worth against what is seen: in labelers, and in votes for each class.
CROWD_WEIGHT = 4
HABIT_WEIGHT = 2
MIXUP_WEIGHT = 3


class Own(NamedTuple):
    """What each vote added to a record."""

    evidence: Floats
    uninformed: Floats
    informed: Floats
    """With a row for each true class."""


class Weights(NamedTuple):
    """How a record weighs each vote."""

    overall: Floats
    """r, by the voice's whole record."""
    local: Floats
    """r, by its record near the item."""
    voice: Floats
    """The blend of the two."""
    informed: Floats
    """That, marked down for the kind of vote."""
    if_informed: Floats
    """P(this label | k) for an informed vote, with a row for each k."""
    likelihood: Floats
    """The same for any vote."""


@dataclass(frozen=True)
class Record:
    """What the votes have shown of the crowd. Voices run along the last axis."""

    crowd: Floats
    """For each level, its log share among sure voices and among guessing ones."""
    evidence: Floats
    """For each level, the log likelihood of a voice's votes."""
    nearby: Floats | None
    """The same near each region, with a column for each voice and region."""
    n_regions: int
    patchy: Floats
    """How far a voice's reliability depends on the region, from 0 to 1."""
    trust: Floats
    """For each kind of vote, the share of r that it keeps."""
    habits: Floats
    """For each label, how often a voice gave it uninformed."""
    named: Floats
    """For each true class, how often informed votes named each label."""

    @property
    def mixups(self) -> Floats:
        return shares(self.named.T).T

    def levels(self, voice: Ints, own: Floats | float = 0) -> Floats:
        """The posterior over the levels of r, for each of these voices."""
        log = self.evidence.take(voice, axis=1) + self.crowd.take(voice & 1, axis=1)
        return softmax(log - own)

    def local_levels(self, voice: Ints, region: Ints, own: Floats | float = 0) -> Floats:
        """The same in one region each, were the voice's reliability to depend on the region."""
        if self.nearby is None:
            return self.levels(voice, own)
        log = self.nearby.take(voice * self.n_regions + region, axis=1)
        return softmax(log + np.log(PATCHY)[:, None] - own)

    def weigh(self, votes: Votes, prior: Floats, own: Own | None = None) -> Weights:
        """`own` is what these very votes added to the record, if they are in it."""
        evidence, uninformed, named = own or (0.0, 0.0, 0.0)
        overall = local = LEVELS @ self.levels(votes.voice, evidence)
        if self.nearby is not None:
            local = LEVELS @ self.local_levels(votes.voice, votes.region, evidence)
        voice = overall + self.patchy[votes.voice] * (local - overall)
        informed = voice * self.trust[votes.kind]

        habit = (self.habits[votes.label, votes.voice] - uninformed) / (
            self.habits.sum(axis=0)[votes.voice] - uninformed
        )
        habit = _with_echo(habit, votes, prior)
        if_informed = self.named.take(votes.label, axis=1) - named
        if_informed /= self.named.sum(axis=1, keepdims=True) - named
        likelihood = if_informed * informed + (1 - informed) * habit
        return Weights(overall, local, voice, informed, if_informed, likelihood)


def blank_record(n_labelers: int, n_classes: int) -> Record:
    n_voices = 2 * n_labelers
    return Record(
        crowd=np.log(np.stack([CROWD, CROWD], axis=1)),
        evidence=np.zeros((len(LEVELS), n_voices), np.float32),
        nearby=None,
        n_regions=1,
        patchy=np.zeros(n_voices, np.float32),
        trust=_trust(np.empty(0, np.intp), np.empty(0, np.float32)),
        habits=np.ones((n_classes, n_voices), np.float32),
        named=_expected_mixups(n_classes),
    )


def learn(
    last: Record, votes: Votes, weights: Weights, prior: Floats, others: Floats, kinship: Floats
) -> tuple[Record, Own]:
    """One step. `others` is, for each vote, the posterior of its item without it."""
    n_classes, n_voices = last.habits.shape
    agreeing = others * weights.if_informed
    # How much likelier the vote is if informed than if not, less 1. It is held against chance,
    # not the labeler's habits, or an expert on one class would pass for a spammer of it.
    chance = _with_echo((prior.mean(axis=1) @ last.mixups)[votes.label], votes, prior)
    lift = agreeing.sum(axis=0) / chance - 1
    kept = lift * last.trust[votes.kind]
    uninformed = (1 - weights.informed) / (1 + weights.informed * lift)
    own = Own(np.log1p(LEVELS[:, None] * kept), uninformed, shares(agreeing) * (1 - uninformed))

    evidence = sum_by(votes.voice, own.evidence, n_voices)
    heard = np.bincount(votes.voice, minlength=n_voices)
    nearby, patchy = None, last.patchy
    if (n_regions := len(kinship)) > 1:
        cells = sum_by(votes.voice * n_regions + votes.region, own.evidence, n_voices * n_regions)
        nearby = (cells.reshape(-1, n_regions) @ kinship).reshape(len(LEVELS), -1)
        patchy = _patchiness(
            votes.voice, heard, 1 + weights.overall * kept, 1 + weights.local * kept
        )

    pair = votes.voice * n_classes + votes.label
    habits = np.bincount(pair, uninformed, n_voices * n_classes).reshape(-1, n_classes).T
    usual = shares(np.bincount(votes.label, minlength=n_classes) + len(votes) / n_classes + 1)

    record = Record(
        crowd=_crowd(last.crowd, evidence, heard),
        evidence=evidence,
        nearby=nearby,
        n_regions=n_regions,
        patchy=patchy,
        trust=_trust(votes.kind, lift * weights.voice),
        habits=(habits + HABIT_WEIGHT * n_classes * usual[:, None]).astype(np.float32),
        named=sum_by(votes.label, own.informed, n_classes) + _expected_mixups(n_classes),
    )
    return record, own


def _with_echo(uninformed: Floats, votes: Votes, prior: Floats) -> Floats:
    """Verification accepts what agrees with the learner, so that agreement is no news."""
    echo = np.flatnonzero(votes.kind // N_BANDS == ACCEPTED)
    uninformed[echo] = (uninformed[echo] + prior[votes.label[echo], votes.slot[echo]]) / 2
    return uninformed


def _crowd(last: Floats, evidence: Floats, heard: Ints) -> Floats:
    """The share of each level among the voices heard, which is what a new one starts from."""
    voices = np.flatnonzero(heard)
    levels = softmax(evidence[:, voices] + last[:, voices % 2])
    return np.log(shares(sum_by(voices % 2, levels, 2) + CROWD_WEIGHT * CROWD[:, None]))


def _patchiness(voice: Ints, heard: Ints, overall: Floats, local: Floats) -> Floats:
    """For each voice, the chance that its local record foretells its votes the better."""
    fit = sum_by(voice, np.log(np.stack([overall, local])), len(heard))
    usual = expected = np.array([[1 - PATCHY_SHARE], [PATCHY_SHARE]], np.float32)
    for _ in range(5):
        posterior = softmax(fit + np.log(usual))
        usual = shares(posterior[:, heard > 0].sum(axis=1, keepdims=True) + CROWD_WEIGHT * expected)
    patchy: Floats = posterior[1]
    return patchy


def _expected_mixups(n_classes: int) -> Floats:
    return (MIXUP_WEIGHT * (0.99 * np.eye(n_classes) + 0.01 / n_classes)).astype(np.float32)


def _expected_trust() -> Floats:
    """For each kind of vote, a log prior over the share of r that it keeps."""
    expected = np.full((len(LEVELS), N_KINDS), 1 / len(LEVELS), np.float32)
    expected[:, : 2 * N_BANDS] = CROWD[:, None]
    return np.log(expected)


def _trust(kind: Ints, lift: Floats) -> Floats:
    """How often each kind of vote proved right, against a plain sure answer."""
    marked = np.flatnonzero(kind)
    evidence = sum_by(kind[marked], np.log1p(LEVELS[:, None] * lift[marked]), N_KINDS)
    trust: Floats = LEVELS @ softmax(evidence + _expected_trust())
    trust[[0, N_BANDS - 1]] = 1  # A sure answer that states no confidence, or a high one.
    return trust
