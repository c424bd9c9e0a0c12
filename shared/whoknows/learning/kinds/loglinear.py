"""The consensus of any kind whose beliefs are scores that add up, as a multi's and a rating's do.

    scores(item)  =  A·a  +  (B·b) ⊙ f(x)  +  Σ evidence(vote) / D

f is a ridge regression that has not seen the item, and that only people's votes have taught. The
kind gives the bases A and B, and a and b ≥ 0 are those that foretell the votes best, so a useless
learner is switched off. A vote is informed with the chance r·t of equation 3, and is then drawn as
the kind's `Crowd` says. Each vote is weighed against what is believed of its item without it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.optimize import minimize

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.consensus import reliability
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.inference import design_effect, fitted_items
from whoknows.learning.consensus.neighbours import Neighbours, find_neighbours
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.reliability import Reliability
from whoknows.learning.consensus.votes import Votes, gather_votes
from whoknows.learning.kinds.base import SAFE, Estimates, Fitted, Kind
from whoknows.learning.kinds.ridge import Regression, Ridge
from whoknows.learning.snapshot import Snapshot

# The fit takes this many steps without the learner, and as many after each time it is taught.
STEPS, LESSONS = 5, 2
# The prior has few parameters, which this many items fix well.
CALIBRATED_ITEMS = 2000


class Crowd(Protocol):
    """What a kind says of its scores, and what the votes have shown of how each channel errs."""

    @property
    def kind(self) -> Kind: ...

    @property
    def bases(self) -> tuple[Floats, Floats]:
        """A and B, with a row for each score, scaled so that a and b are about standard normal."""

    @property
    def right(self) -> float:
        """The chance that an informed vote is right."""

    def normalise(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each column's log partition function, and its derivative by each score."""

    def targets(self, scores: Floats) -> Floats:
        """What the learner is taught: a row for each score, or one for all."""

    def certain(self, labels: Ints) -> Floats:
        """The evidence of labels that are beyond doubt."""

    def first_evidence(self, votes: Votes) -> Floats: ...

    def hear(self, hearing: "Hearing") -> tuple[Self, Floats, Floats]:
        """What these votes teach of their channels, and each vote's lift and evidence."""

    def worth(self, scores: Floats, reliability: float) -> tuple[Floats, Floats]:
        """The labels that are fixed by an answer that tells, and by an expert's."""

    def after(self, scores: Floats, reliability: float, rng: np.random.Generator) -> Floats: ...

    def traits(self) -> Mapping[str, Floats]:
        """With an entry for each channel."""


class Hearing(NamedTuple):
    votes: Votes
    others: Floats
    """For each vote, its item's scores without it."""
    evidence: Floats
    """What each vote was last taken to add to them."""
    informed: Floats
    base: Floats
    """The scores of an item of which nothing is known, as a column."""


class Prior(NamedTuple):
    """A·a and B·b, each as a column."""

    fixed: Floats
    slope: Floats
    parameters: Floats

    def __call__(self, predicted: Floats) -> Floats:
        return self.fixed + self.slope * predicted


@dataclass(frozen=True)
class _State:
    votes: Votes
    crowd: Crowd
    reliability: Reliability
    evidence: Floats
    base: Prior
    prior: Prior
    predicted: Floats
    """f, with a column for each item."""

    def heard(self, known: bool = True, counted: Bools | float = 1) -> Floats:
        """For each item, the evidence of its votes, or else that of its known label."""
        votes = self.votes
        heard = sum_by(votes.slot, self.evidence * counted, len(votes.items))
        if known:
            heard[:, votes.known != NONE] = self.crowd.certain(votes.known[votes.known != NONE])
        return heard

    def step(self, known: bool = True) -> "_State":
        """Without the `known` labels it only works the evidence out again, and learns nothing."""
        votes = self.votes
        others = (self.prior(self.predicted) + self.heard(known)).take(votes.slot, axis=1)
        others -= self.evidence * ((votes.known[votes.slot] == NONE) | (not known))
        hearing = Hearing(votes, others, self.evidence, self.reliability.informed, self.base.fixed)
        crowd, lift, evidence = self.crowd.hear(hearing)
        if not known:
            return replace(self, evidence=evidence)
        weighed, _ = reliability.update(self.reliability, votes, lift)
        return replace(self, crowd=crowd, reliability=weighed, evidence=evidence)

    def converge(self) -> "_State":
        for step in range(STEPS):
            if step % 2 == 0:
                heard, predicted = self.heard(), self.predicted
                base = prior = _calibrate(self.crowd, self.base, heard, predicted[:1, :1] * 0)
                if predicted.any():
                    prior = _calibrate(self.crowd, self.prior, heard, predicted)
                self = replace(self, base=base, prior=prior)
            self = self.step()
        return self


def _prior(crowd: Crowd, parameters: Floats | None = None) -> Prior:
    fixed, learned = crowd.bases
    if parameters is None:
        parameters = np.zeros(fixed.shape[1] + learned.shape[1])
    a, b = np.split(parameters[:, None], [fixed.shape[1]])
    return Prior((fixed @ a).astype("f"), (learned @ b).astype("f"), parameters)


def _calibrate(crowd: Crowd, start: Prior, heard: Floats, predicted: Floats) -> Prior:
    """The likeliest a and b, given what was `heard` of these items."""
    step, (fixed, learned) = 1 + heard.shape[1] // CALIBRATED_ITEMS, crowd.bases
    heard, predicted = heard[:, ::step].copy(), predicted[:, ::step].copy()

    def loss(parameters: Floats) -> tuple[float, Floats]:
        scores = _prior(crowd, parameters)(predicted)
        (before, expected), (after, found) = map(crowd.normalise, (scores, scores + heard))
        excess = expected - found
        gradient = np.append(excess.sum(axis=1) @ fixed, (excess * predicted).sum(axis=1) @ learned)
        return np.sum(before - after, dtype=float) + parameters @ parameters / 2, (
            gradient + parameters
        )

    bounds = [(None, None)] * fixed.shape[1] + [(0, None)] * learned.shape[1]
    best = minimize(
        loss, start.parameters, jac=True, bounds=bounds, options={"maxfun": 15, "ftol": 1e-5}
    )
    return _prior(crowd, best.x)


def fit(
    snapshot: Snapshot, crowd: Crowd, previous: "LogLinearFit | None", regions: Regions | None
) -> "LogLinearFit":
    """`crowd` is what is expected of any."""
    regions = regions or fit_regions(snapshot, previous.regions if previous else None)
    votes = gather_votes(snapshot, regions)
    some, even, features = votes.on(fitted_items(snapshot, votes)), _prior(crowd), snapshot.features
    weighed, nothing = reliability.start(snapshot, some), np.zeros((1, len(some.items)), "f")
    state = _State(some, crowd, weighed, crowd.first_evidence(some), even, even, nothing)
    neighbours, learner = None, Logistic(np.zeros((features.shape[1], 1), "f"), np.zeros(1, "f"))
    if len(some.items):
        state = state.converge()
        if features.size:
            neighbours = find_neighbours(snapshot, previous.neighbours if previous else None)
            state, learner = _consult_learner(state, neighbours)

    if len(some.items) < len(votes.items):
        predicted = np.hstack(
            [learner.scores(features[votes.items[at]]) for at in blocks(len(votes.items))]
        )
        predicted[:, np.searchsorted(votes.items, some.items)] = state.predicted
        weighed = reliability.start(snapshot, votes, state.reliability)
        evidence = crowd.first_evidence(votes)
        state = _State(votes, state.crowd, weighed, evidence, state.base, state.prior, predicted)
        state = state.step(known=False).step(known=False).step()
    if (votes.known[votes.slot] != NONE).any():
        state = state.step(known=False).step(known=False).step(known=False)

    prior, weighed = state.prior, state.reliability
    model = Logistic(learner.weights * prior.slope.T, prior(learner.bias[:, None])[:, 0])
    effect = design_effect(np.bincount(votes.slot, weighed.informed, len(votes.items)))
    effect = effect.astype("f") ** CORRELATED
    telling, next_reliability = reliability.of_next_answer(snapshot, votes, weighed)
    return LogLinearFit(
        votes=votes,
        reliability=weighed,
        regions=regions,
        model=model if neighbours else None,
        trained_on=len(some.items) if neighbours else 0,
        right=state.crowd.right,
        telling=telling,
        crowd=state.crowd,
        next_reliability=next_reliability,
        neighbours=neighbours,
        base=state.base.fixed,
        prior=prior(state.predicted),
        heard=state.heard(known=False) / effect,
        evidence=state.evidence / effect[votes.slot],
    )


CORRELATED = 1.0


def _consult_learner(state: _State, neighbours: Neighbours) -> tuple[_State, Logistic]:
    """Votes on trial teach it nothing, or it would be their second witness."""
    votes = state.votes
    taught = votes.any_of(state.reliability.informed * ~votes.on_trial)
    ridge = Ridge(neighbours.rows(votes.items), np.where(votes.known != NONE, 1, taught + 1e-4))
    for _ in range(LESSONS):
        # Targets that held the prior would carry an item's own votes back to it.
        heard = state.heard(counted=~votes.on_trial)
        regression: Regression = ridge.fit(state.crowd.targets(state.base.fixed + heard))
        state = replace(state, predicted=regression.held_out).converge()
    weights = regression.weights if neighbours.map is None else neighbours.map @ regression.weights
    return state, Logistic(weights, regression.bias)


@dataclass(frozen=True)
class LogLinearFit(Fitted):
    """Its tables hold scores."""

    model: Logistic | None
    crowd: Crowd
    next_reliability: float
    neighbours: Neighbours | None
    base: Floats
    prior: Floats
    """For each of `votes.items`, its scores before its votes are heard."""
    heard: Floats
    """What they add. A known label plays no part in its own item's column."""
    evidence: Floats
    """Each vote's part of that."""

    def estimate(self, snapshot: Snapshot, lost: Floats, flagged: Bools) -> Estimates:
        kind, label = snapshot.kind, np.full(snapshot.n_items, NONE)
        details, confidence = kind.exact(label), np.full(snapshot.n_items, np.nan, np.float32)
        value, stake = np.ones((2, snapshot.n_items), np.float32)
        believed = np.arange(snapshot.n_items) if self.model else self.votes.items
        for items in (believed[at] for at in blocks(len(believed))):
            scores = self.in_their_turn(snapshot, items, 0)
            scores += lost[items] * (self.base - scores)
            details[items], confidence[items] = kind.read(scores)
            value[items], stake[items] = self.crowd.worth(scores, self.next_reliability)
            value[items] *= self.telling
        label[believed] = kind.coarse_of(details[believed])
        return Estimates(label, details, confidence, np.minimum(2 * value, 1), value, stake)

    def agrees(self, snapshot: Snapshot, label: Ints) -> Bools:
        """A near miss does, unless all else that is known of its item speaks against it."""
        agrees = np.zeros(len(snapshot.answers), bool)
        agrees[self.votes.row] = 2 * self.reliability.proved >= self.reliability.informed
        return agrees

    def left_out(self, rows: Ints) -> Floats:
        vote = np.searchsorted(self.votes.row, rows)
        slot = self.votes.slot[vote]
        return self.prior[:, slot] + self.heard[:, slot] - self.evidence[:, vote]

    def foresight(self, snapshot: Snapshot, rows: Ints) -> tuple[Ints, Bools]:
        kind, known = snapshot.kind, self.votes.known
        before, confidence = kind.read(self.prior)
        now = kind.read(self.prior + self.heard)[0]
        now[known != NONE] = kind.exact(known[known != NONE])
        overturned = (confidence >= SAFE) & ~kind.agree(before, now)
        return np.where(overturned, kind.coarse_of(before), NONE), self.agrees(snapshot, known)[
            rows
        ]

    def in_their_turn(self, snapshot: Snapshot, items: Ints, each: float) -> Floats:
        scores = self.base.repeat(len(items), axis=1)
        if self.model:
            scores = self.model.scores(snapshot.features[items])
        voted = np.isin(items, self.votes.items)
        slot = np.searchsorted(self.votes.items, items[voted])
        scores[:, voted] = self.prior[:, slot] + self.heard[:, slot]
        return scores

    def value(self, table: Floats) -> Floats:
        return self.crowd.worth(table, self.next_reliability)[0] * self.telling

    def confidence(self, table: Floats) -> Floats:
        return self.crowd.kind.read(table)[1]

    def after(self, table: Floats, rng: np.random.Generator) -> Floats:
        return self.crowd.after(table, self.next_reliability, rng)

    def traits(self) -> Mapping[str, Floats]:
        return {name: trait[::2] for name, trait in self.crowd.traits().items()}
