"""Fitting the model. Tables have a row for each score."""

from dataclasses import dataclass, replace

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, blocks
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.consensus import reliability
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.inference import WARM_START_FROM, design_effect, fitted_items
from whoknows.learning.consensus.neighbours import Neighbours, find_neighbours
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.reliability import Reliability
from whoknows.learning.consensus.votes import Votes, gather_votes
from whoknows.learning.kinds.loglinear.crowd import Crowd, Hearing, Prior
from whoknows.learning.kinds.loglinear.fitted import LogLinearFit
from whoknows.learning.kinds.loglinear.ridge import Regression, Ridge
from whoknows.learning.snapshot import Snapshot

# The fit is calibrated this often without the learner, and as often after each of its lessons.
CALIBRATIONS, LESSONS = 3, 2
# A large fit goes on from the last, with one lesson, unless its items have grown by this factor.
NEAR = 1.25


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
        """Without the `known` labels it only works the evidence out again, and learns nothing.

        Guesses lean alike, and like the learner, so no vote is weighed against them.
        """
        votes = self.votes
        unknown = (votes.known[votes.slot] == NONE) | (not known)
        peers = self.heard(known, ~votes.is_guess).take(votes.slot, axis=1)
        peers -= self.evidence * (unknown & ~votes.is_guess)
        others = self.prior(self.predicted).take(votes.slot, axis=1) + peers
        habit = _habit(votes.channel, self.crowd.kind.coarse(votes.label))
        rest = self.evidence, self.reliability.informed, self.base.fixed, habit
        crowd, lift, evidence = self.crowd.hear(Hearing(votes, others, peers, *rest))
        if not known:
            return replace(self, evidence=evidence)
        weighed, _ = reliability.update(self.reliability, votes, lift)
        return replace(self, crowd=crowd, reliability=weighed, evidence=evidence)

    def calibrated(self) -> "_State":
        heard, predicted = self.heard(counted=~self.votes.is_guess), self.predicted
        base = prior = self.crowd.calibrate(self.base, heard, np.zeros((1, 1), np.float32))
        if predicted.any():
            prior = self.crowd.calibrate(self.prior, heard, predicted)
        return replace(self, base=base, prior=prior)

    def converge(self, calibrations: int) -> "_State":
        """The calibration moves slowly, and costs as much as several steps."""
        state = self
        for _ in range(calibrations):
            state = state.calibrated().step().step()
        return state


def _habit(channel: Ints, coarse: Ints) -> Floats:
    """The log of how much likelier a vote is than in the crowd, if it is nearly always the same.

    Such a labeler would otherwise pass for the most precise of a noisy crowd.
    """
    usual = (np.bincount(coarse) / len(coarse))[coarse]
    cell = channel * (coarse.max(initial=0) + 1) + coarse
    own = (np.bincount(cell)[cell] - 1 + 2 * usual) / (np.bincount(channel)[channel] + 1)
    # The power spares one who only leans one way.
    habit: Floats = np.log(np.maximum(own**8 / usual, 1), dtype=np.float32)
    return habit


def _started(snapshot: Snapshot, votes: Votes, crowd: Crowd) -> _State:
    """As far as the votes go without the learner."""
    weighed, evidence = reliability.start(snapshot, votes), crowd.first_evidence(votes)
    nothing = np.zeros((1, len(votes.items)), np.float32)
    even = crowd.calibrate(None, evidence[:, :0], nothing[:, :0])
    state = _State(votes, crowd, weighed, evidence, even, even, nothing)
    return state.converge(CALIBRATIONS if len(votes.items) else 0)


def _is_near(previous: LogLinearFit, snapshot: Snapshot, votes: Votes) -> bool:
    same_crowd = previous.reliability.levels.shape[1] == 2 * snapshot.n_labelers
    grown = len(votes.items) / max(previous.trained_on, 1)
    return same_crowd and previous.trained_on >= WARM_START_FROM and 1 / NEAR < grown < NEAR


def _resumed(snapshot: Snapshot, votes: Votes, previous: LogLinearFit) -> _State:
    crowd, (base, prior) = previous.crowd.reading(snapshot.kind), previous.calibration
    weighed = reliability.start(snapshot, votes, previous.reliability)
    nothing = np.zeros((1, len(votes.items)), np.float32)
    state = _State(votes, crowd, weighed, crowd.first_evidence(votes), base, base, nothing)
    return replace(state.step(known=False).step(known=False), prior=prior)


def fit(
    snapshot: Snapshot, crowd: Crowd, previous: LogLinearFit | None, regions: Regions | None
) -> LogLinearFit:
    """`crowd` is what is expected of any."""
    regions = regions or fit_regions(snapshot, previous.regions if previous else None)
    votes = gather_votes(snapshot, regions)
    some, features = votes.on(fitted_items(snapshot, votes)), snapshot.features
    neighbours, learner = None, Logistic(np.zeros((features.shape[1], 1), "f"), np.zeros(1, "f"))
    if len(some.items) and features.size:
        neighbours = find_neighbours(snapshot, previous.neighbours if previous else None)
    if previous and neighbours and _is_near(previous, snapshot, some):
        state = _resumed(snapshot, some, previous)
        state, learner = _consult_learner(state, neighbours, [1])
    else:
        state = _started(snapshot, some, crowd)
        if neighbours:
            state, learner = _consult_learner(state, neighbours, [CALIBRATIONS] * LESSONS)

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
    effect = effect.astype("f")
    before, heard = prior(state.predicted), state.heard(known=False) / effect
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
        calibration=(state.base, prior),
        prior=before,
        heard=state.crowd.concluded(before, heard, state.base.fixed),
        evidence=state.evidence / effect[votes.slot],
        effect=effect,
    )


def _consult_learner(
    state: _State, neighbours: Neighbours, lessons: list[int]
) -> tuple[_State, Logistic]:
    """Guesses and votes on trial teach it nothing, or it would be their second witness.

    `lessons` has the calibrations that follow each time it is taught.
    """
    votes = state.votes
    teaches = ~votes.on_trial & ~votes.is_guess
    taught = votes.any_of(state.reliability.informed * teaches)
    ridge = Ridge(neighbours.rows(votes.items), np.where(votes.known != NONE, 1, taught + 1e-4))
    for calibrations in lessons:
        # Targets that held the prior would carry an item's own votes back to it.
        heard = state.heard(counted=teaches)
        regression: Regression = ridge.fit(state.crowd.targets(state.base.fixed + heard))
        state = replace(state, predicted=regression.held_out).converge(calibrations)
    weights = regression.weights if neighbours.map is None else neighbours.map @ regression.weights
    return state, Logistic(weights, regression.bias)
