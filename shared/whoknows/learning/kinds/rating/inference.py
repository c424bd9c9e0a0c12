"""How labelers err on a rating: each has a bias, a scale and a noise of its own.

An informed vote on an item whose truth is y is the point of the scale that is nearest to

    centre  +  bias  +  scale · (y − centre)  +  noise · ε,        ε logistic

The crowd as a whole has no bias and a scale of 1, unless known labels show otherwise. How far its
labelers differ is learned too, so that a short record says little.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import erf, erfinv

from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.consensus.columns import dot, draw, sum_by
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.kinds import loglinear
from whoknows.learning.kinds.loglinear import Hearing, LogLinearFit
from whoknows.learning.kinds.rating import RatingKind, normalise
from whoknows.learning.snapshot import Snapshot

# A logistic noise of width 1 has this standard deviation.
LOGISTIC = 1.814
# The traits are the bias, as a share of the scale, and the logs of the scale and of the noise's
# width, as such a share. What is expected of a crowd, how far it may differ, and its labelers.
USUAL = np.array([[0, 0, np.log(0.12 / LOGISTIC)]], np.float32).T
CROWDS = np.array([[0.05, 0.15, 0.6]], np.float32).T
LABELERS = np.array([[0.07, 0.2, 0.4]], np.float32).T
# Labelers move toward each other at once, so a whole step would overshoot.
DAMPING = 0.6


def fit(snapshot: Snapshot, previous: LogLinearFit | None, regions: Regions | None) -> LogLinearFit:
    kind = snapshot.kind
    assert isinstance(kind, RatingKind)
    own = USUAL.repeat(2 * snapshot.n_labelers, axis=1)
    crowd = RatingCrowd(kind, own, LABELERS**2 + 0 * own, LABELERS**2, kind.span / 2, 0.14)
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
    centre: float
    noise: float
    """The standard deviation of a typical informed vote, as a share of the scale."""

    normalise = staticmethod(normalise)

    @cached_property
    def bases(self) -> tuple[Floats, Floats]:
        """A bell that the learner moves, which may lean, and have a heap at either end."""
        z = np.linspace(-1, 1, len(self.kind.grid))
        heaps = [3 * np.exp(-len(z) / 4 * np.abs(z - end)) for end in (-1, 1)]
        return np.column_stack([8 * z, 8 * z**2, 2 * z**3, 2 * z**4, *heaps]), 8 * z[:, None]

    @property
    def right(self) -> float:
        return float(self._within(self._deviation))

    def targets(self, scores: Floats) -> Floats:
        return self.kind.grid.T @ normalise(scores)[1] / self._length

    def certain(self, labels: Ints) -> Floats:
        deviation = max(self.kind.step / 2, 0.25)
        scores: Floats = -(((self.kind.grid - labels.astype("f")) / deviation) ** 2 / 2).clip(
            max=60
        )
        return scores

    def first_evidence(self, votes: Votes) -> Floats:
        """An informed vote or another, at four to one."""
        width = self._deviation / LOGISTIC
        above, below, inside = self._edges(votes.label, self.kind.grid, np.array(width, "f"))
        return np.log(4 * above * below * inside + 1 / self._length)

    def hear(self, hearing: Hearing) -> tuple[Self, Floats, Floats]:
        votes, others, _, informed, base = hearing
        kind, length, label = self.kind, self._length, votes.label.astype(np.float32)
        bias, scale, width = self.own.take(votes.channel, axis=1)
        scale, offsets = np.exp(scale), kind.grid - self.centre
        # The doubt about a labeler's bias blurs its votes as noise does.
        blur = self.doubt[0, votes.channel] / LOGISTIC**2
        width = np.maximum(length * np.sqrt(np.exp(2 * width) + blur), np.float32(kind.step / 3))
        meant = self.centre + bias * length + scale * offsets
        above, below, inside = self._edges(label, meant, width)
        likelihood, without, anywhere = (
            above * below * inside,
            *(normalise(t)[1] for t in (others, base)),
        )

        # By chance, a vote is what its labeler would say of another item, or is any number.
        chance = (anywhere[:, 0] @ likelihood + 1 / length) / 2
        foretold = dot(without, likelihood) + 1e-20
        ratio = foretold / chance
        evidence = np.log(informed * likelihood + (1 - informed) * chance)
        weight = informed * ratio / (informed * ratio + 1 - informed) * votes.weight

        # One step of Fisher's scoring on each trait.
        truth = without * likelihood / foretold
        pull = truth * (above - below) / width
        spare = (2 - dot(truth, above + below)) / 2 + (1 - inside) / inside
        gradient = (
            length * pull.sum(0),
            scale * (offsets[:, 0] @ pull),
            dot(pull, label - meant) - spare / width,
        )
        mean = offsets[:, 0] @ without
        precision = 1 / (
            3 * width**2 + scale**2 * (offsets[:, 0] ** 2 @ without - mean**2) + 1 / 12
        )
        information = (
            length**2 * precision,
            (scale * mean) ** 2 * precision,
            13 * (width**2 * precision) ** 2,
        )
        sums = (
            sum_by(votes.channel, np.array(t) * weight, self.own.shape[1])
            for t in (gradient, information)
        )
        anchored = weight[votes.known[votes.slot] != NONE].sum()
        taught = replace(
            self._taught(anchored / (anchored + 20), *sums),
            centre=float(kind.grid[:, 0] @ anywhere[:, 0]),
            noise=float(
                (weight @ (width / scale) * LOGISTIC / length + self.noise) / (weight.sum() + 1)
            ),
        )
        return taught, ratio - 1, evidence

    def _taught(self, anchored: float, gradient: Floats, information: Floats) -> Self:
        """Each trait is drawn toward the crowd's. `anchored` is how far known labels fix those."""
        kept, found = 1 / (1 + self.variety * information), self.own * information + gradient
        totals = [(kept * t).sum(axis=1, keepdims=True) for t in (found, information)]
        usual = (totals[0] + USUAL / CROWDS**2) / (totals[1] + 1 / CROWDS**2)
        apart = self.variety * kept * (found - usual * information)
        usual[:2] *= anchored
        own = self.own + DAMPING * (usual + apart - self.own).clip(-1, 1)
        own[1] = own[1].clip(-0.7, 0.7)
        # What is expected counts as three labelers.
        variety = ((apart**2).sum(1, keepdims=True) + 3 * LABELERS**2) / (
            (1 - kept).sum(1, keepdims=True) + 3
        )
        return replace(self, own=own, doubt=self.variety * kept, variety=variety)

    def worth(self, scores: Floats, reliability: float) -> tuple[Floats, Floats]:
        """As for a bell that is as narrow as the confidence, or else the error, makes it seem."""
        values, confidence = self.kind.read(scores)
        seeming = self.kind.reach / (np.sqrt(2) * erfinv(confidence.clip(1e-6, 1 - 1e-6)))
        now = np.minimum(seeming, values["error"]) + 1e-6
        after = (now**-2 + reliability / (self._deviation**2 + self._rounding)) ** -0.5
        return self._within(after) - self._within(now), 1 - confidence

    def after(self, scores: Floats, reliability: float, rng: np.random.Generator) -> Floats:
        grid, deviation = self.kind.grid, self._deviation / np.sqrt(reliability)
        said = grid[draw(normalise(scores)[1], rng), 0] + rng.normal(0, deviation, scores.shape[1])
        after: Floats = scores - ((grid - said) / deviation) ** 2 / 2
        return after

    def traits(self) -> Mapping[str, Floats]:
        """The bias and the noise's standard deviation are in points of the scale."""
        bias, scale, width = self.own
        noise = np.exp(width) * LOGISTIC * self._length
        return {"bias": bias * self._length, "scale": np.exp(scale), "noise": noise}

    _rounding = 0.0

    @property
    def _length(self) -> int:
        return self.kind.span + 1

    @property
    def _deviation(self) -> float:
        return self.noise * self._length

    def _within(self, deviation: Floats | float) -> Floats:
        within: Floats = erf(self.kind.reach / (np.sqrt(2) * deviation))
        return within

    def _edges(self, label: Floats | Ints, meant: Floats, width: Floats) -> tuple[Floats, ...]:
        """Three factors of P(label | meant): of its upper edge, its lower one, and their gap."""
        odds, half = (
            np.exp(((meant - label.astype("f")) / width).clip(-30, 30)),
            np.exp(-0.5 / width),
        )
        upper, lower = half * (label < self.kind.span), half * (label > 0)
        return 1 / (1 + odds * upper), 1 / (1 + lower / odds), 1 - upper * lower
