"""Bootstrap verification of guesses (Fang and Zhu, Eq. 13–18).

In each of t rounds, the learner is fitted on a bootstrap sample of L, without the guess and with
it. The round votes +1 if the guess lowers the expected error on the out-of-bag items, else −1.
A guess is accepted if its votes sum to more than 0.
"""

from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints, one_hot
from whoknows.learning.learner import Classifier
from whoknows.learning.settings import Loss
from whoknows.learning.snapshot import Snapshot, Verdict
from whoknows.learning.uncertainty import Measure, entropy, error_chance

# Past this size, L is sampled class by class, so that a verdict's cost is bounded.
MAX_LABELS = 1000

LOSSES: dict[Loss, Measure] = {"log": entropy, "zero-one": error_chance}  # Eq. 15, Eq. 16


class TrainingSet(NamedTuple):
    """L: items, each once, and their labels."""

    items: Ints
    labels: Ints


class Judgement(NamedTuple):
    """The verdict on one guess, and the votes behind it."""

    verdict: Verdict
    votes_for: int = 0
    votes_against: int = 0


def verify(snapshot: Snapshot, training: TrainingSet, guesses: Ints) -> list[Judgement]:
    """Judge the guesses in these rows of the answers. They share the rounds' samples."""
    waiting, rounds = snapshot.answers[guesses], snapshot.settings.rounds
    rng = snapshot.rng("verify", int(waiting.ordinal.min()))
    kept = stratified_sample(training.labels, MAX_LABELS, rng)
    features, labels = snapshot.features[training.items[kept]], training.labels[kept]
    extra = snapshot.features[waiting.item]

    votes_for = np.zeros(len(waiting), int)
    if len(labels):
        start = snapshot.learner.fit(features, one_hot(labels, snapshot.n_classes))
        for _ in range(rounds):
            drawn = np.bincount(rng.integers(len(labels), size=len(labels)), minlength=len(labels))
            votes_for += _votes(snapshot, features, labels, drawn, extra, waiting.label, start)
    return [by_votes(n, rounds - n) for n in votes_for.tolist()]


def by_votes(votes_for: int, against: int) -> Judgement:
    verdict = Verdict.ACCEPTED if votes_for > against else Verdict.REJECTED
    return Judgement(verdict, votes_for, against)


def _votes(
    snapshot: Snapshot,
    features: Floats,
    labels: Ints,
    drawn: Ints,
    extra: Floats,
    guessed: Ints,
    start: Classifier,
) -> Bools:
    """One round: for each guess, whether it lowers the expected error out of bag."""
    in_bag = drawn > 0
    if in_bag.all() or len(np.unique(labels[in_bag])) < 2:
        # Nothing to test on, or a one-class fit, whose expected error is 0 and cannot fall.
        return np.zeros(len(extra), bool)
    bag, out_of_bag = features[in_bag], features[~in_bag]
    targets = one_hot(labels[in_bag], snapshot.n_classes) * drawn[in_bag, None]
    without = snapshot.learner.fit(bag, targets, start)
    with_each = snapshot.learner.fit_each(bag, targets, extra, guessed, without)
    loss = snapshot.settings.loss
    bar = expected_error(without, out_of_bag, loss)
    return np.array([expected_error(model, out_of_bag, loss) < bar for model in with_each])


def expected_error(model: Classifier, features: Floats, loss: Loss) -> float:
    """The error that the model expects of itself on these items. Their labels play no part."""
    return float(LOSSES[loss](model.proba(features).astype(np.float64)).mean())


def stratified_sample(labels: Ints, size: int, rng: np.random.Generator) -> Ints:
    """About `size` rows, with each class in its share and none left out."""
    if len(labels) <= size:
        return np.arange(len(labels))
    order = rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    counts = np.bincount(labels)
    rank = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(order[rank < np.repeat(counts * size / len(labels), counts)])
