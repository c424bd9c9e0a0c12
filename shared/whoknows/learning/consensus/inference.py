"""Fitting the model, and equation 5. Tables have a row for each class."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, one_hot
from whoknows.learning.conduct import careless
from whoknows.learning.consensus import labelers
from whoknows.learning.consensus.bias import Bias, fit_bias
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.consensus.labelers import LabelerParams
from whoknows.learning.consensus.names import examples_of
from whoknows.learning.consensus.neighbours import Examples, Neighbours, find_neighbours
from whoknows.learning.consensus.prior import (
    Calibration,
    Folds,
    calibrate,
    class_shares,
    fit_folds,
    fold_of,
)
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.reliability import at_chance
from whoknows.learning.consensus.revision import carry_over, changes, groups_of, update_groups
from whoknows.learning.consensus.training import Trained, train
from whoknows.learning.consensus.votes import Votes, gather_votes
from whoknows.learning.snapshot import Snapshot

# ρ. It takes a quarter off the calibration error on the recorded crowds.
CORRELATION = 0.25
# The fit has converged once a step moves the posteriors by less than this, on average.
TOLERANCE = 1e-3
# It is fitted to a sample of about this many votes, and 100 for each channel that has them.
FITTED_VOTES = 30_000
# Below this many items a fit from scratch is quick, and makes the result exactly reproducible.
WARM_START_FROM = 1000
# Past that size, and this many votes and known labels times classes, training takes about a second.
# The learner is then kept until this share of them has changed.
KEPT_FROM, STALE_SHARE = 300_000, 0.01
# One that is trained on a sample would see few of them, and waits up to this many times as long.
MOST_THINNING = 5


@dataclass(frozen=True)
class Fit:
    """The model's parameters, and what they make of some votes."""

    votes: Votes
    labelers: LabelerParams
    calibration: Calibration
    lift: Floats

    @cached_property
    def heard(self) -> Floats:
        """For each item, P(its votes | z), scaled to sum to 1."""
        return softmax(self.votes.pooled(self.labelers.likelihood))

    @cached_property
    def bias(self) -> Bias:
        checked = np.flatnonzero(self.votes.checked)
        heard = self.heard[:, checked] if len(checked) else self.lift[:, :0]
        return fit_bias(checked, self.votes.known[checked], heard)

    @property
    def evidence(self) -> Floats:
        """For each item, P(its votes | y), or its known label."""
        return self._or_known(self.bias.of_true(self.heard))

    def apparent_prior(self, calibration: Calibration) -> Floats:
        """P(z), from P(y | x) or the known label."""
        return self.bias.of_apparent(self._or_known(calibration(self.lift)))

    def targets(self, prior: Floats) -> Floats:
        """A row for each item: the part of its posterior that informed votes account for."""
        votes, evidence = self.votes, self.evidence
        # A wrong guess follows a pattern, which the learner would pick up. A slip is mere noise.
        strength = votes.any_of(self.labelers.informed ** np.where(votes.is_guess, 3, 1))
        strength[votes.known != NONE] = 1
        explained = prior * (evidence - evidence.min(axis=0)) / (prior * evidence).sum(axis=0)
        targets: Floats = explained * strength + 1e-6  # The trace keeps every class in every fit.
        return targets.T

    @cached_property
    def unconfirmed(self) -> Bools:
        """The votes on trial, but for those that the learner agrees with or cannot judge."""
        votes, lift = self.votes, self.lift
        if not votes.on_trial.any() or not lift.any():
            return votes.on_trial
        said = np.append(votes.label[~votes.on_trial], votes.known[votes.known != NONE])
        named = np.isin(votes.label, said) | (len(said) == 0)
        unconfirmed: Bools = (
            votes.on_trial & named & (lift.argmax(axis=0)[votes.slot] != votes.label)
        )
        return unconfirmed

    def confirmed(self) -> "Fit":
        """Without those votes: a learner that they taught would be their second witness."""
        params, out = self.labelers, self.unconfirmed
        muted = {
            "likelihood": np.where(out, 1, params.likelihood),
            "informed": params.informed * ~out,
        }
        return replace(self, labelers=replace(params, **muted)) if out.any() else self

    def _or_known(self, table: Floats) -> Floats:
        known = self.votes.known != NONE
        table[:, known] = one_hot(self.votes.known[known], len(table)).T + 1e-12
        return table


@dataclass(frozen=True)
class Learning:
    """The learner's part in a fit."""

    neighbours: Neighbours
    rounds: list[Folds]
    trained: Trained
    sampled: Fit
    """What it was trained on."""
    class_vectors: Floats | None
    blind: dict[int, Trained] = field(default_factory=dict)
    """By fold, one that has not seen the checks in it. Each is trained when it is first needed."""
    missed: int = 0
    """How many votes and known labels have changed since."""

    @property
    def size(self) -> int:
        return len(self.sampled.votes.items)


@dataclass(frozen=True)
class Consensus:
    fit: Fit
    posterior: Floats
    """P(y) for each of `items`. A known label plays no part in its own item's column."""
    apparent: Floats
    """The same of z."""
    regions: Regions
    learning: Learning | None
    """None without features, or with neither a label nor the classes' names."""
    careless: Bools

    @property
    def items(self) -> Ints:
        """The items that have a known label, or an answer that names a class. In rising order."""
        return self.fit.votes.items

    @property
    def trained(self) -> Trained | None:
        return self.learning.trained if self.learning else None

    @property
    def examples(self) -> Examples | None:
        return self.learning.neighbours.examples if self.learning else None

    @property
    def flagged(self) -> Bools:
        """For each labeler, whether it is surely no better than chance, or does not try."""
        flagged = at_chance([self.fit.labelers])
        flagged[: len(self.careless)] |= self.careless
        return flagged

    def left_out(self, rows: Ints) -> Floats:
        """For the votes in these rows of the answers, a row of P(y) without that one vote."""
        fit, vote = self.fit, np.searchsorted(self.fit.votes.row, rows)
        slot = fit.votes.slot[vote]
        heard = shares(fit.heard[:, slot] / fit.labelers.likelihood[:, vote])
        return shares(fit.calibration(fit.lift[:, slot]) * (fit.bias.matrix @ heard)).T


def fit_consensus(
    snapshot: Snapshot, previous: Consensus | None = None, regions: Regions | None = None
) -> Consensus:
    """`previous` is the last consensus in the same feature space. It only saves time."""
    regions = regions or fit_regions(snapshot, previous.regions if previous else None)
    votes = gather_votes(snapshot, regions)
    revised = _revise(snapshot, votes, previous) if previous else None
    fit, learning = revised or _refit(snapshot, votes, previous.learning if previous else None)

    prior = fit.calibration(fit.lift)
    if learning:
        _use_final_learner(snapshot, prior, fit, learning)
    sources = np.bincount(votes.slot, fit.labelers.informed, len(votes.items))
    power = (1 / design_effect(sources + min(fit.calibration.power, 1))).astype(np.float32)
    prior, heard = prior**power, softmax(votes.pooled(fit.labelers.likelihood) * power)
    posterior = shares(prior * fit.bias.of_true(heard))
    return Consensus(
        fit,
        posterior,
        shares(fit.bias.matrix.T @ prior * heard) if votes.checked.any() else posterior,
        regions,
        learning,
        careless(snapshot),
    )


def design_effect(sources: Floats | Ints) -> Floats:
    """D, for so many sources."""
    effect: Floats = 1 + CORRELATION * np.maximum(sources - 1, 0)
    return effect


def _refit(
    snapshot: Snapshot, votes: Votes, earlier: Learning | None
) -> tuple[Fit, Learning | None]:
    some = votes.on(fitted_items(snapshot, votes))
    even = Calibration(np.full((snapshot.n_classes, 1), 1 / snapshot.n_classes, np.float32), 1, 0.5)
    fit, learning = Fit(some, labelers.start(snapshot, some), even, _no_lift(snapshot, some)), None
    if snapshot.features.size and (len(some.items) or snapshot.class_vectors is not None):
        fit, learning = _consult_learner(snapshot, fit, earlier)
    else:
        fit = _converge(fit)
    if len(some.items) == len(votes.items):
        return fit, learning

    lift = _no_lift(snapshot, votes)
    if learning:
        lift = learning.rounds[-1].lift(snapshot.features, votes.items)
    fit = Fit(votes, labelers.start(snapshot, votes, fit.labelers), fit.calibration, lift)
    everyone = np.ones(snapshot.n_labelers, bool)
    return _weigh(snapshot, _weigh(snapshot, fit, everyone), everyone), learning


def _revise(snapshot: Snapshot, votes: Votes, last: Consensus) -> tuple[Fit, Learning] | None:
    """The last fit with the new votes weighed in, or None where its learner would not do."""
    old, learning, n_classes = last.fit.votes, last.learning, snapshot.n_classes
    size = len(votes) + np.count_nonzero(votes.known != NONE)
    if not learning or learning.size < WARM_START_FROM or size * n_classes < KEPT_FROM:
        return None
    before: list[Any] = [len(last.regions.found), len(last.posterior), learning.class_vectors]
    now: list[Any] = [snapshot.n_items, n_classes, snapshot.class_vectors]
    if not all(map(np.array_equal, [*before, *old.outline], [*now, *votes.outline])):
        return None
    changed = changes(snapshot, old, votes)
    thinning = min(len(old.items) / learning.size, MOST_THINNING)
    if (missed := learning.missed + changed.others) > STALE_SHARE * thinning * size:
        return None

    slot = np.full(snapshot.n_items, NONE)
    slot[old.items] = np.arange(len(old.items))
    lift, new = last.fit.lift.take(slot[votes.items], axis=1), slot[votes.items] == NONE
    lift[:, new] = learning.rounds[-1].lift(snapshot.features, votes.items[new])
    params = carry_over(snapshot, last.fit.labelers, votes, changed.same)
    fit = _weigh(snapshot, Fit(votes, params, last.fit.calibration, lift), changed.labelers)
    return fit, replace(learning, missed=missed)


def _weigh(snapshot: Snapshot, fit: Fit, due: Bools) -> Fit:
    """One step for these labelers at least. It uses `fit` up."""
    if not (groups := groups_of(snapshot, fit.votes, due)):
        return _step(fit, fit.calibration)[0]
    prior = fit.apparent_prior(fit.calibration)
    believed = shares(prior * fit.heard), prior.mean(axis=1)
    return replace(fit, labelers=update_groups(fit.labelers, fit.votes, groups, *believed))


def _step(fit: Fit, calibration: Calibration) -> tuple[Fit, Floats]:
    prior = fit.apparent_prior(calibration)
    posterior = shares(prior * fit.heard)
    params = labelers.update(fit.labelers, fit.votes, posterior, prior.mean(axis=1))
    return replace(fit, labelers=params, calibration=calibration), posterior


def _converge(fit: Fit) -> Fit:
    posterior, calibration = np.zeros_like(fit.heard), fit.calibration
    for step in range(30 if len(fit.votes.items) else 0):
        if step % 2 == 0:  # The calibration moves slowly, and costs as much as a step.
            evidence = fit.evidence
            base = class_shares(shares(calibration(fit.lift) * evidence))
            calibration = calibrate(fit.lift, evidence, base)
        last, (fit, posterior) = posterior, _step(fit, calibration)
        if step > 1 and np.abs(posterior - last).sum(axis=0).mean() < TOLERANCE:
            break
    return fit


def _consult_learner(
    snapshot: Snapshot, fit: Fit, earlier: Learning | None
) -> tuple[Fit, Learning | None]:
    """The second round trains on what the first found out of the labelers. A third adds nothing."""
    neighbours = find_neighbours(snapshot, earlier.neighbours if earlier else None)
    items, rounds = fit.votes.items, list[Folds]()
    if (vectors := snapshot.class_vectors) is not None:
        examples = examples_of(vectors, neighbours, items, fit.confirmed().evidence)
        if examples is None and not len(items):
            return fit, None
        neighbours = replace(neighbours, examples=examples)
    if earlier and (earlier.size < WARM_START_FROM or earlier.neighbours.map is not neighbours.map):
        earlier = None
    for turn in range(2):
        taught = fit.votes.known != NONE
        taught[fit.votes.slot[~fit.unconfirmed]] = True
        taught[:1] = True  # A fit needs a row.
        start = earlier.rounds[turn] if earlier else rounds[0] if turn else None
        # Targets that held the prior would carry one fold's labels into another's model.
        targets = fit.confirmed().targets(fit.calibration.base)
        rounds.append(fit_folds(neighbours, items[taught], targets[taught], start))
        fit = _converge(replace(fit, lift=rounds[-1].lift(snapshot.features, items)))
    first = earlier.trained.fitted if earlier else rounds[-1].models[0]
    targets = fit.targets(fit.calibration(fit.lift))
    trained = train(neighbours, items, targets, rounds[-1], fit.calibration, first)
    return fit, Learning(neighbours, rounds, trained, fit, vectors)


def _use_final_learner(snapshot: Snapshot, prior: Floats, fit: Fit, learning: Learning) -> None:
    """Where an item's votes taught it nothing, the final learner is a better prior than a fold.

    A checked item must be treated as the others are, so it gets one that has its votes but
    not its label.
    """
    votes, folds, sampled = fit.votes, learning.rounds[-1], learning.sampled
    untaught = (1 - votes.any_of(fit.labelers.informed)) * ((votes.known == NONE) | votes.checked)
    columns = np.flatnonzero(untaught > 0.1)
    items, checked = votes.items[columns], votes.checked[columns]
    final = learning.trained.proba(snapshot.features[items])
    for fold in set(fold_of(items[checked]).tolist()) - set(learning.blind):
        seen = ~sampled.votes.checked | (fold_of(sampled.votes.items) != fold)
        unaware = replace(sampled, votes=sampled.votes.with_known(seen))
        taught = unaware.votes.items, unaware.targets(fit.calibration(unaware.lift))
        start = folds.models[fold]
        learning.blind[fold] = train(learning.neighbours, *taught, folds, fit.calibration, start)
    for fold, blind in learning.blind.items():
        if (hidden := checked & (fold_of(items) == fold)).any():
            final[:, hidden] = blind.proba(snapshot.features[items[hidden]])
    prior[:, columns] += untaught[columns] * (final - prior[:, columns])


def _no_lift(snapshot: Snapshot, votes: Votes) -> Floats:
    return np.zeros((snapshot.n_classes, len(votes.items)), np.float32)


def fitted_items(snapshot: Snapshot, votes: Votes) -> Bools:
    """Whole items, so that votes can be compared, and all of those with a rare channel."""
    wanted = 100 / np.maximum(np.bincount(votes.channel), 1)[votes.channel]
    if votes.on_trial.any():  # Those must not crowd out the few that judge them.
        wanted += ~votes.on_trial * FITTED_VOTES / (np.sum(~votes.on_trial) + 1)
    draw = snapshot.rng("fit", ordinal=0).random(snapshot.n_items)[votes.items]
    sampled: Bools = votes.checked | (draw * max(len(votes), len(votes.items)) < FITTED_VOTES)
    sampled[votes.slot[draw[votes.slot] < wanted]] = True
    return sampled
