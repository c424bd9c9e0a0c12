"""How labelers err on a rating: each has a bias, a scale and a noise of its own.

    informed vote  =  centre  +  bias  +  scale · (truth − centre  +  noise · ε),      ε normal

The crowd as a whole has no bias and a scale of 1, unless known labels show otherwise. How far its
labelers differ is learned too, so that a short record says little.

Each labeler may be sent other items, so only a shared item or a known label can show a bias. What
such comparisons cannot show, the crowd's mean bias, stays in every item's error.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import erf

from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.kinds import loglinear
from whoknows.learning.kinds.loglinear import BLIND, Hearing, LogLinearFit, Prior
from whoknows.learning.kinds.rating import RatingKind
from whoknows.learning.kinds.rating.spacing import respace
from whoknows.learning.snapshot import Snapshot

# The traits are the bias, the log of the scale and the log of the noise. Lengths are shares of the
# whole scale. What is expected of a crowd, how far a crowd may differ, and how far its labelers.
USUAL = np.array([[0, 0, np.log(0.12)]], np.float32).T
CROWDS = np.array([[0.05, 0.15, 0.6]], np.float32).T
LABELERS = np.array([[0.06, 0.2, 0.3]], np.float32).T
# Before any vote, the truth is taken to spread this far about the middle of the scale.
SPREAD = 0.25
# Labelers move toward each other at once, so a whole step would overshoot.
DAMPING = 0.6
# In points of the scale, a standard deviation that leaves no doubt which point is meant.
EXACT = 0.15
# With this many votes on known items, half of the bias that the whole crowd shows is believed.
ANCHORS = 20
# A labeler may use half or twice as much of the scale as the crowd. With less, it is not informed.
WIDEST = 0.7
# Guesses lean as the learner does, so each counts as missing this share of the truth's variance.
GUESS = 0.5
# The scatter of votes is measured at this many places, where the usual one counts as so many votes.
STEPS, USUAL_VOTES = 7, 5


def fit(snapshot: Snapshot, previous: LogLinearFit | None, regions: Regions | None) -> LogLinearFit:
    kind = snapshot.kind
    assert isinstance(kind, RatingKind)
    own, noise = USUAL.repeat(2 * snapshot.n_labelers, axis=1), float(np.exp(USUAL[2, 0]))
    crowd = RatingCrowd(kind, own, LABELERS**2 + 0 * own, LABELERS**2, noise * (kind.span + 1))
    return loglinear.fit(snapshot, crowd, previous, regions)


@dataclass(frozen=True)
class RatingCrowd:
    kind: RatingKind
    own: Floats
    """The traits, with a column for each channel."""
    doubt: Floats
    """The variance of each."""
    variety: Floats
    """Each trait's variance among the channels."""
    noise: float
    """Of a typical sure vote that is informed, in points."""
    informed: float = 0.5
    """The chance that a typical vote is, by which its precision was discounted."""
    shared: float = 0
    """The variance of the crowd's mean bias, in points. No further vote lessens it."""
    scatter: tuple[float, ...] = (0,)
    """At even steps along the scale, the share by which votes' variance exceeds the usual."""

    @property
    def right(self) -> float:
        return float(self._within(self.noise))

    def reading(self, kind: RatingKind) -> Self:
        return replace(self, kind=kind)

    def calibrate(self, last: Prior | None, heard: Floats, predicted: Floats) -> Prior:
        """A line through what was heard, against the learner's prediction, and the spread left."""
        expected = (SPREAD * self._length) ** 2
        said, variance = _moments(heard.astype(float) + 1e-9)
        variance *= self.informed
        design = np.stack(np.broadcast_arrays(1, predicted[0], said)[:2])
        # The line is expected to be flat, through the middle, give or take the spread.
        flat, spread = np.array([self.kind.span / 2, 0]), 1 / last.fixed[1, 0] if last else expected
        for _ in range(4):
            weight = 1 / (spread + variance)
            normal = (design * weight) @ design.T + np.eye(2) / expected
            pull = design @ (weight * said) + flat / expected
            # Less one standard error, as the learner's penalty was chosen on the same items.
            inverse = np.linalg.inv(normal)
            slope = max(inverse[1] @ pull - inverse[1, 1] ** 0.5, 0)
            line = np.array([(pull[0] - slope * normal[0, 1]) / normal[0, 0], slope])
            excess, share = (said - line @ design) ** 2 - variance, (spread * weight) ** 2
            spread = max((share @ excess + 2 * expected) / (share.sum() + 2), spread / 2)
        return Prior(_scores(line[:1], 1 / spread), np.array([[slope / spread], [0]], "f"))

    def targets(self, scores: Floats) -> Floats:
        shares: Floats = scores[:1] / scores[1] / self._length
        return shares

    def certain(self, labels: Ints) -> Floats:
        return _scores(labels, 1 / (EXACT**2 + (self._length / 200) ** 2))

    def first_evidence(self, votes: Votes) -> Floats:
        return _scores(votes.label, 0.5 / self.noise**2)

    def hear(self, hearing: Hearing) -> tuple[Self, Floats, Floats]:
        votes, others, peers, evidence, informed, base, habit = hearing
        (mean, variance), (centre, spread), length = _moments(others), _moments(base), self._length
        bias, scale, noise = self.own.take(votes.channel, axis=1)
        scale, noise = np.exp(scale), (np.exp(noise) * length) ** 2 + EXACT**2
        said = respace(votes.label, mean, informed * ~votes.is_guess, self.noise / 2)
        meant = (said - centre - bias * length) / scale
        # The doubt about a labeler's bias blurs its votes as noise does.
        blurred = noise + self.doubt[0, votes.channel] * length**2
        miss, total = meant + centre - mean, variance + blurred

        chance = np.maximum(_log_bell(meant, spread + blurred), np.log(BLIND / length * scale))
        ratio = np.exp((_log_bell(miss, total) - chance - habit).clip(-15, 15))

        own, surprise, weight = noise / total, miss**2 / total - 1, informed * votes.weight
        sure, known = weight * ~votes.is_guess, votes.known[votes.slot] != NONE
        anchored = (anchors := sure @ known) / (anchors + ANCHORS)
        # Votes that miss the known labels have peers that are off as well.
        off = meant + centre + ~known * (sure @ (known * miss)) / (anchors + ANCHORS)
        compared = length / scale / (1 + peers[1] * blurred)

        # One step of Fisher's scoring on each trait.
        gradient = compared * (peers[1] * off - peers[0]), miss * meant / total - 1, own * surprise
        of_bias = compared * peers[1] * length / scale
        information = of_bias, (mean - centre) ** 2 / total + 2, 2 * own**2
        # Where misses have heavier tails than a bell, they show less of a labeler's spread.
        tails = max((weight @ surprise**2 + 20) / (weight.sum() + 10) / 2, 1)
        # A lone vote cannot tell noise from the spread of the truth.
        foreknown, by_peers = (1 - variance / spread).clip(0), weight * peers[1] * variance
        counts = np.array([weight, by_peers / tails, weight / tails * foreknown])
        sums = (
            sum_by(votes.channel, counts * t, self.own.shape[1]) for t in (gradient, information)
        )
        blurred += votes.is_guess * (spread * GUESS)
        parts = np.bincount(votes.channel, sure) / (sure.sum() + 1)
        taught = replace(
            self._taught(anchored, *sums),
            noise=float((sure.sum() + 1) / (sure @ (1 / blurred) + self.noise**-2)) ** 0.5,
            informed=float((informed @ informed + 0.5) / (informed.sum() + 1)),
            shared=float((1 - anchored) * self.variety[0, 0] * length**2 * (parts @ parts)),
            scatter=self._scatter(
                _moments(others + evidence)[0], surprise, by_peers * ~votes.is_guess
            ),
        )
        return taught, ratio - 1, _scores(meant + centre, informed / blurred)

    def _scatter(self, mean: Floats, surprise: Floats, weight: Floats) -> tuple[float, ...]:
        """Raters may agree on what is absent, and not on how strong it is where it is present."""
        step = np.rint((mean / self.kind.span).clip(0, 1) * (STEPS - 1)).astype(int)
        excess, votes = (np.bincount(step, w, STEPS) for w in (weight * surprise, weight))
        excess = excess - np.sqrt(2 * votes)  # Less its standard error.
        return tuple(np.maximum(excess / (votes + USUAL_VOTES), 0))

    def _taught(self, anchored: float, gradient: Floats, information: Floats) -> Self:
        """Each trait is drawn toward the crowd's. `anchored` is how far known labels fix those."""
        kept, found = 1 / (1 + self.variety * information), self.own * information + gradient
        # Sure channels and guessing ones, which alternate, are two crowds.
        totals = [(kept * t).reshape(3, -1, 2).sum(axis=1) for t in (found, information)]
        usual = (totals[0] + USUAL / CROWDS**2) / (totals[1] + 1 / CROWDS**2)
        usual = np.tile(usual, found.shape[1] // 2)
        apart = self.variety * kept * (found - usual * information)
        usual[:2, ::2] *= anchored
        own = self.own + DAMPING * (usual + apart - self.own).clip(-1, 1)
        own[1] = own[1].clip(-WIDEST, WIDEST)
        # Far below EXACT it changes nothing, and would take many steps to come back.
        own[2] = own[2].clip(np.log(EXACT / 3 / self._length))
        # What is expected counts as three labelers.
        squares, seen = (t.sum(axis=1, keepdims=True) for t in (apart**2, 1 - kept))
        variety = (squares + 3 * LABELERS**2) / (seen + 3)
        return replace(self, own=own, doubt=self.variety * kept, variety=variety)

    def concluded(self, prior: Floats, heard: Floats, base: Floats) -> Floats:
        """Real ratings heap at the ends, so a pull to the middle fades as the votes take over."""
        mean, variance = _moments(prior + heard - base * heard[1] / (heard[1] + base[1]))
        # Where raters differ more than usual the items are unclear, which misleads all of them.
        unclear = np.interp(mean, np.linspace(0, self.kind.span, len(self.scatter)), self.scatter)
        variance += self.shared + unclear * self.noise**2
        return np.where(heard[1] > 0, _scores(mean, 1 / variance) - prior, 0)

    def worth(self, scores: Floats, reliability: float) -> tuple[Floats, Floats]:
        """By how far the bell narrows, wherever it lies: at a border, no answer would settle it."""
        now, then = scores[1], scores[1] + self._next_precision(scores, reliability)
        return self._within(then**-0.5) - self._within(now**-0.5), 1 - self._within(now**-0.5)

    def after(self, scores: Floats, reliability: float, rng: np.random.Generator) -> Floats:
        (mean, variance), precision = _moments(scores), self._next_precision(scores, reliability)
        return scores + _scores(rng.normal(mean, np.sqrt(variance + 1 / precision)), precision)

    def _next_precision(self, scores: Floats, reliability: float) -> Floats:
        """What one more vote adds, as it narrows only the part of the bell that is not shared."""
        own = np.maximum(1 - self.shared * scores[1], 1e-3)
        precision: Floats = own**2 / (self.noise**2 / reliability + own * self.shared)
        return precision

    def traits(self) -> Mapping[str, Floats]:
        """The bias and the noise's standard deviation are in points of the scale."""
        bias, scale, noise = self.own
        in_points = np.exp(scale + noise) * self._length
        return {"bias": bias * self._length, "scale": np.exp(scale), "noise": in_points}

    @property
    def _length(self) -> int:
        return self.kind.span + 1

    def _within(self, deviation: Floats | float) -> Floats:
        return np.asarray(erf(self.kind.reach / (2**0.5 * deviation)))


def _scores(mean: Floats | Ints, precision: Floats | float) -> Floats:
    return np.array(np.broadcast_arrays(mean * precision, precision), np.float32)


def _moments(scores: Floats) -> tuple[Floats, Floats]:
    return scores[0] / scores[1], 1 / scores[1]


def _log_bell(distance: Floats, variance: Floats) -> Floats:
    density: Floats = -(distance**2 / variance + np.log(2 * np.pi * variance)) / 2
    return density
