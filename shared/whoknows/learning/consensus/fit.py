"""The consensus: a posterior for each answered item, and the learner that is trained on it."""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus.columns import shares, softmax
from whoknows.learning.consensus.confusion import by_own_confusion
from whoknows.learning.consensus.prior import Calibration, Folds
from whoknows.learning.consensus.regions import Regions, fit_regions
from whoknows.learning.consensus.reliability import LEVELS, Record
from whoknows.learning.consensus.study import Study, undisputed
from whoknows.learning.consensus.training import Trained
from whoknows.learning.consensus.votes import Votes, gather_votes
from whoknows.learning.learner import Classifier
from whoknows.learning.snapshot import Snapshot

# Labelers are studied on a sample of the items: about this many votes, or this many for each.
STUDIED_VOTES = 30_000
STUDIED_EACH = 100
# Below this many items a fit from scratch is quick, and makes the result exactly reproducible.
WARM_START_FROM = 1000
# Regions get fewer, as labelers get more, to keep the table of both to this size: 32 MB.
MAX_CELLS = 8_000_000
BLOCK_CELLS = 200_000
# What misleads one labeler misleads the next, and the learner that they taught. Votes on an item
# are taken to be this correlated, which takes a quarter off the calibration error.
CORRELATION = 0.25


@dataclass(frozen=True)
class Consensus:
    items: Ints
    """The items that have a known label, or an answer that names a class. In rising order."""
    posterior: Floats
    """A row for each of `items`, a column for each class. A known label has it all."""
    independent: Floats
    """The same, were an item's answers and the learner independent, and neither gave way."""
    undisputed: Ints
    """The items whose sure answers the learner gave way to, as nobody has erred yet."""
    slot: Ints
    """For each answer, its item's position in `items`, or NONE."""
    likelihood: Floats
    """For each answer and true class, the chance of that answer."""
    informed: Floats
    """For each answer, the chance that it rests on knowledge, going by who gave it and where."""
    trained: Trained | None
    """The learner. None without features, or until there is a label."""
    trained_on: int
    calibration: Calibration
    record: Record
    regions: Regions
    folds: Folds | None

    @property
    def model(self) -> Classifier | None:
        return self.trained.model if self.trained else None

    def left_out(self, rows: Ints | slice = slice(None)) -> Floats:
        """For these rows of the answers, the posterior of the item without that one answer.

        A plain "I don't know" takes nothing away. Where its item has no posterior, it gets the
        classes' shares.
        """
        slot = self.slot[rows]
        posterior = self._class_shares(len(slot))
        posterior[slot != NONE] = self.independent[slot[slot != NONE]]
        return shares((posterior / self.likelihood[rows]).T).T

    def prior(self, features: Floats, items: Ints) -> Floats:
        """For these items of the pool, what a learner that was not trained on them predicts."""
        if self.folds is None:
            return self._class_shares(len(items))
        return self.calibration(self.folds.lift(features, items)).T

    def _class_shares(self, n_rows: int) -> Floats:
        return np.tile(self.calibration.base.T, (n_rows, 1))


def fit_consensus(snapshot: Snapshot, previous: Consensus | None = None) -> Consensus:
    """`previous` is the last consensus in the same feature space. It only saves time."""
    regions = fit_regions(snapshot, MAX_CELLS // (len(LEVELS) * 2 * max(snapshot.n_labelers, 1)))
    votes = gather_votes(snapshot, regions)
    studied = _sample(snapshot, votes)
    study = Study(snapshot, votes.on(studied), regions)
    warm = previous if _can_start_from(previous, snapshot) else None
    if len(votes.items):
        study.compare_votes()
        if snapshot.features.shape[1]:
            study.consult_learner(warm.folds if warm else None)
        else:
            study.compare_votes()
    trained = study.train(warm.trained if warm else None)

    prior, likelihood, informed = _weigh_all(study, votes, studied)
    independent = softmax(votes.pooled(likelihood) + np.log(prior))
    likelihood = by_own_confusion(votes, likelihood, prior, independent)
    heard = votes.pooled(likelihood)
    independent = softmax(heard + np.log(prior))

    # Kish's design effect: n correlated sources are worth n / (1 + c (n − 1)) independent ones.
    sources = np.bincount(votes.slot, informed, len(votes.items)) + min(study.calibration.power, 1)
    trusted = undisputed(snapshot, votes, informed)
    heard += np.log(_give_way(prior, votes, trusted))
    heard /= 1 + CORRELATION * np.maximum(sources - 1, 0)
    posterior = softmax(heard)
    known = np.flatnonzero(snapshot.known[votes.items] != NONE)
    posterior[:, known] = independent[:, known] = prior[:, known]

    slot = np.full(snapshot.n_items, NONE, np.int32)
    slot[votes.items] = np.arange(len(votes.items))
    return Consensus(
        items=votes.items,
        posterior=posterior.T,
        independent=independent.T,
        undisputed=votes.items[votes.slot[trusted]],
        slot=slot[snapshot.answers.item],
        likelihood=_by_answer(snapshot, votes, likelihood, fill=1).T,
        informed=_by_answer(snapshot, votes, informed[None], fill=0)[0],
        trained=trained,
        trained_on=len(study.training) if trained else 0,
        calibration=study.calibration,
        record=study.record,
        regions=regions,
        folds=study.folds,
    )


def _can_start_from(previous: Consensus | None, snapshot: Snapshot) -> bool:
    return (
        previous is not None
        and previous.trained_on >= WARM_START_FROM
        and previous.posterior.shape[1] == snapshot.n_classes
    )


def _sample(snapshot: Snapshot, votes: Votes) -> Bools:
    """Whole items, so that votes can be compared, and all of those with a rare voice."""
    wanted = STUDIED_EACH / np.maximum(np.bincount(votes.voice), 1)
    draw = snapshot.rng("study", ordinal=0).random(snapshot.n_items)[votes.items]
    studied: Bools = draw * max(len(votes), len(votes.items)) < STUDIED_VOTES
    studied[votes.slot[draw[votes.slot] < wanted[votes.voice]]] = True
    return studied


def _weigh_all(study: Study, votes: Votes, studied: Bools) -> tuple[Floats, Floats, Floats]:
    """Each item's prior, and each vote's likelihood and chance of being informed."""
    if studied.all():
        return study.prior, study.weights.likelihood, study.weights.informed
    n_classes = len(study.prior)
    prior = np.empty((n_classes, len(votes.items)), np.float32)
    likelihood = np.empty((n_classes, len(votes)), np.float32)
    informed = np.empty(len(votes), np.float32)
    for items, span, block in votes.blocks(max(1, BLOCK_CELLS // n_classes)):
        prior[:, items] = study.prior_of(block.items)
        weights = study.record.weigh(block, prior[:, items])
        likelihood[:, span], informed[span] = weights.likelihood, weights.informed
    # The studied votes are in the record, and must be weighed without themselves.
    inside = np.flatnonzero(studied[votes.slot])
    likelihood[:, inside], informed[inside] = study.weights.likelihood, study.weights.informed
    return prior, likelihood, informed


def _give_way(prior: Floats, votes: Votes, to: Ints) -> Floats:
    """The prior, changed so that it cannot overrule these votes."""
    yielding = prior.copy()
    yielding[votes.label[to], votes.slot[to]] = prior[:, votes.slot[to]].max(axis=0)
    return yielding


def _by_answer(snapshot: Snapshot, votes: Votes, table: Floats, fill: float) -> Floats:
    spread = np.full((len(table), len(snapshot.answers)), fill, np.float32)
    for row, values in zip(spread, table, strict=True):
        row[votes.row] = values
    return spread
