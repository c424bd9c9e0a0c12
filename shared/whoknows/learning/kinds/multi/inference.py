"""How labelers err on a multi: each misses some true classes, and ticks some extra ones.

An informed vote errs on each class by itself, at rates that start from the crowd's for that class
and the labeler's for all classes. Any other vote says nothing of any class. That mixture ties the
classes together, so a vote's evidence is found by expectation propagation (Minka 2001).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.kinds import loglinear
from whoknows.learning.kinds.choice.value import RAREST
from whoknows.learning.kinds.loglinear import BLIND, Hearing, LogLinearFit, Prior
from whoknows.learning.kinds.multi import MultiKind, normalise
from whoknows.learning.snapshot import Snapshot

# Until votes say otherwise, a careful labeler misses this share of the true classes, and ticks
# this many extra ones on an item.
SLIPS = 0.12
# What is expected counts as this many errors: of the crowd, of a class or a labeler, and of one
# labeler on one class.
WEIGHTS = 1, 2, 5
# Two classes that exclude each other move twice as far as one is pushed, so steps are halved.
DAMPING = 0.5
# The prior has few parameters, which this many items fix well.
CALIBRATED_ITEMS = 2000


def fit(snapshot: Snapshot, previous: LogLinearFit | None, regions: Regions | None) -> LogLinearFit:
    kind, n_channels = snapshot.kind, 2 * snapshot.n_labelers
    assert isinstance(kind, MultiKind)
    nothing = np.zeros((len(kind.classes), n_channels), np.float32)
    misses, extras = _rates(nothing, nothing, SLIPS), _rates(nothing, nothing, SLIPS / len(nothing))
    shares = np.full((len(nothing), 1), 1 / kind.n_classes, np.float32)
    return loglinear.fit(snapshot, MultiCrowd(kind, misses, extras, shares), previous, regions)


class Rates(NamedTuple):
    """Of one sort of error, with a row for each class."""

    crowd: Floats
    own: Floats
    """With a column for each channel."""


def _rates(errors: Floats, cases: Floats, expected: float) -> Rates:
    def times(rate: Floats, weight: int, axis: int | tuple[int, ...]) -> Floats:
        found, foretold = (t.sum(axis=axis, keepdims=True) for t in (errors, cases * rate))
        moved: Floats = rate * (found + weight) / (foretold + weight)
        return moved

    crowd = times(times(np.full((1, 1), expected, "f"), WEIGHTS[0], (0, 1)), WEIGHTS[1], 1)
    own = times(times(crowd, WEIGHTS[1], 0), WEIGHTS[2], ())
    # Whoever errs more often is not informed.
    return Rates(crowd.clip(1e-4, 0.6), own.clip(1e-4, 0.6))


@dataclass(frozen=True)
class MultiCrowd:
    kind: MultiKind
    misses: Rates
    extras: Rates
    shares: Floats
    """Of the items that have each class, as a column."""

    @property
    def right(self) -> float:
        slips = self.shares * self.misses.crowd + (1 - self.shares) * self.extras.crowd
        return float(np.prod(1 - slips))

    def reading(self, kind: MultiKind) -> Self:
        return replace(self, kind=kind)

    def calibrate(self, last: Prior | None, heard: Floats, predicted: Floats) -> Prior:
        step, (fixed, learned) = 1 + heard.shape[1] // CALIBRATED_ITEMS, _bases(len(self.shares))
        heard, predicted = heard[:, ::step].copy(), predicted[:, ::step].copy()
        # Only an item that was heard on every class shows how many it has.
        counted = np.ones_like(heard)
        counted[-2:] = heard[:-2].all(axis=0)
        # A class is added for a reason, so it starts with one item that has it and one without.
        added = fixed[:-2][~self.kind.offered.all(axis=0)]

        def prior(parameters: Floats) -> Prior:
            a, b = np.split(parameters[:, None], [fixed.shape[1]])
            return Prior((fixed @ a).astype("f"), (learned @ b).astype("f"), parameters)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            scores = prior(parameters)(predicted) * counted
            (before, expected), (after, found) = normalise(scores), normalise(scores + heard)
            by_a, by_b = ((expected - found) * counted * by for by in (1, predicted))
            gradient = np.append(by_a.sum(axis=1) @ fixed, by_b.sum(axis=1) @ learned)
            half = added @ parameters[: fixed.shape[1]] / 2
            gradient[: fixed.shape[1]] += np.tanh(half) @ added
            misfit = np.sum(before - after, dtype=float) + 2 * np.logaddexp(half, -half).sum()
            return misfit + parameters @ parameters / 2, gradient + parameters

        bounds = [(None, None)] * fixed.shape[1] + [(0, None)] * learned.shape[1]
        if last is None or last.parameters is None:
            return prior(np.zeros(len(bounds)))
        start = last.parameters
        found = minimize(loss, start, jac=True, bounds=bounds, options={"maxfun": 15, "ftol": 1e-5})
        return prior(found.x)

    def concluded(self, prior: Floats, heard: Floats, base: Floats) -> Floats:
        return heard

    def targets(self, scores: Floats) -> Floats:
        return normalise(scores)[1]

    def certain(self, labels: Ints) -> Floats:
        return _padded((np.where(self.kind.sets, 15, -15) * self.kind.offered)[labels].T)

    def first_evidence(self, votes: Votes) -> Floats:
        ticks, offered = self.kind.sets[votes.label].T, self.kind.offered[votes.label].T
        return _evidence(ticks, self.misses.crowd, self.extras.crowd, offered)[0] / 2

    def hear(self, hearing: Hearing) -> tuple[Self, Floats, Floats]:
        votes, others, peers, evidence, informed, base, habit = hearing
        ticks, offered = (
            t.T.take(votes.label, axis=1) for t in (self.kind.sets, self.kind.offered)
        )
        misses, extras = (r.own.take(votes.channel, axis=1) for r in (self.misses, self.extras))
        said, if_none = _evidence(ticks, misses, np.minimum(extras, 0.9 - misses), offered)
        (before, without), (after, if_informed) = normalise(others), normalise(others + said)
        anywhere, shares = normalise(base)

        blind = (np.log(BLIND) - offered.sum(axis=0) * np.log(2)).astype("f") - if_none
        chance = np.maximum(normalise(base + said)[0] - anywhere, blind)
        ratio = np.exp((after - before - chance - habit).clip(-15, 15))
        proved = informed * ratio / (informed * ratio + 1 - informed)

        matched = without + proved * (if_informed - without)
        step = _logit(matched[:-2]) - _logit(normalise(others + evidence)[1][:-2])
        evidence = evidence + DAMPING * _padded(step * offered)

        weight, n_channels = proved * votes.weight * offered, self.misses.own.shape[1]
        # Lone ticks of an added class would pass for extras, as sets used to be smaller.
        weight *= (peers[:-2] != 0) | self.kind.offered.T.all(axis=1, keepdims=True)
        has, lacks = if_informed[:-2] * weight, (1 - if_informed[:-2]) * weight
        counts = [
            sum_by(votes.channel, t, n_channels) for t in (has * ~ticks, has, lacks * ticks, lacks)
        ]
        taught = replace(
            self,
            misses=_rates(counts[0], counts[1], SLIPS),
            extras=_rates(counts[2], counts[3], SLIPS / len(ticks)),
            shares=shares[:-2],
        )
        return taught, ratio - 1, evidence

    def worth(self, scores: Floats, reliability: float) -> tuple[Floats, Floats]:
        """Class by class, as for a choice. A wrong choice is wrong on two, so each counts half."""
        chance, (misses, extras) = normalise(scores)[1][:-2], self._next(reliability)
        weights = 1 / (self.shares + RAREST)
        weights *= self.shares.sum() / (weights * self.shares).sum() / 2
        ticked, wrong = chance > 0.5, np.minimum(chance, 1 - chance)
        catches, slips = np.where(ticked, 1 - extras, 1 - misses), np.where(ticked, misses, extras)
        if_wrong, if_right = wrong * weights, (1 - wrong) * weights
        stake, best = if_wrong.sum(axis=0), np.zeros(scores.shape[1], np.float32)
        dissent = 1 - np.prod(1 - wrong * catches - (1 - wrong) * slips, axis=0)
        for more in range(3):
            if_wrong, if_right = if_wrong * catches, if_right * slips
            fixes = np.maximum(if_wrong - if_right, 0).sum(axis=0)
            best = np.maximum(best, fixes / (1 + more * dissent))
        return best, stake

    def after(self, scores: Floats, reliability: float, rng: np.random.Generator) -> Floats:
        chance, (misses, extras) = normalise(scores)[1][:-2], self._next(reliability)
        ticks = rng.random(chance.shape) < chance * (1 - misses) + (1 - chance) * extras
        return scores + _evidence(ticks, misses, extras)[0]

    def traits(self) -> Mapping[str, Floats]:
        """The share of true classes that it misses, and its extra ticks on an item."""
        misses = (self.shares * self.misses.own).sum(axis=0) / self.shares.sum()
        return {"misses": misses, "extras": ((1 - self.shares) * self.extras.own).sum(axis=0)}

    def _next(self, reliability: float) -> tuple[Floats, Floats]:
        misses = reliability * self.misses.crowd + (1 - reliability) * (1 - self.shares)
        return misses, reliability * self.extras.crowd + (1 - reliability) * self.shares


def _bases(n_classes: int) -> tuple[Floats, Floats]:
    """Of a and of b, scaled so that their parameters are about standard normal.

    Each has a part that all classes share, and one for each score.
    """
    own = np.eye(n_classes + 2)
    every, sizes = own[:, :-2].sum(axis=1), own[:, -2:]
    fixed = np.column_stack([3 * every, 1.5 * own[:, :-2], 3 * sizes])
    return fixed, np.column_stack([4 * every, 2 * own])


def _evidence(
    ticks: Bools, misses: Floats, extras: Floats, offered: Bools | bool = True
) -> tuple[Floats, Floats]:
    """Of informed votes, and the log likelihood of each if its item has no class."""
    if_not = np.log(np.where(ticks, extras, 1 - extras)) * offered
    if_so = np.log(np.where(ticks, 1 - misses, misses)) * offered
    return _padded(if_so - if_not), if_not.sum(axis=0)


def _padded(table: Floats) -> Floats:
    """With nothing said of the set's size."""
    return np.vstack([table, np.zeros((2, table.shape[1]))], dtype=np.float32)


def _logit(chance: Floats) -> Floats:
    return np.log(chance / (1 - chance))
