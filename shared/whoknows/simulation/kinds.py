"""What a simulation needs of each kind of question: how labelers answer it, and how it is scored.

A labeler forms its opinions as of a choice, among the values that occur in the data. Its kind then
makes answers of those, with the labeler's leaning.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, Final, NamedTuple

import numpy as np

from whoknows.domain.questions import Multi, Question, Rating
from whoknows.learning import kinds
from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.kinds.base import Kind
from whoknows.learning.plan import Labels
from whoknows.simulation.parts import Amount, Opinions, Part, draw
from whoknows.simulation.task import Dataset

Values = Sequence[Any]
"""As users see them, with None where there is none."""
Figures = dict[str, float]


class Leaning(Part):
    """What a labeler does to all its answers. A choice has no such thing."""

    misses: Amount = 0
    """The chance that it leaves a class of a multi unticked."""
    extras: Amount = 0
    """The chance that it also ticks a class at random."""
    bias: Amount = 0
    """How far it moves every rating, up or else down, as a share of the scale."""
    noise: Amount = 0
    """The standard deviation of its ratings, as a share of the scale."""


class Said(NamedTuple):
    """For each item of the pool."""

    code: Ints
    confidence: Floats
    proba: Floats | None = None


class Simulated:
    def say(
        self, opinions: Opinions, pool: Dataset, leaning: Leaning, rng: np.random.Generator
    ) -> Said:
        raise NotImplementedError

    def predict(self, question: Question, kind: Kind, model: Any, features: Floats) -> Values:
        return question.summarise(kinds.predict(question, model, kind.classes, features))["value"]

    def score(self, question: Any, said: Values, truth: Values) -> Figures:
        """No value is a wrong one."""
        return {"accuracy": fmean(one == true for one, true in zip(said, truth, strict=True))}


class SimulatedChoice(Simulated):
    def say(
        self, opinions: Opinions, pool: Dataset, leaning: Leaning, rng: np.random.Generator
    ) -> Said:
        proba = np.zeros((len(pool), pool.question.n_codes), opinions.proba.dtype)
        proba[:, pool.codes] = opinions.proba
        return Said(pool.codes[opinions.label], opinions.confidence, proba)

    def predict(self, question: Question, kind: Kind, model: Any, features: Floats) -> Values:
        """Its learner may be any classifier."""
        return [question.classes.names[k] for k in model.proba(features).argmax(axis=1)]


class SimulatedMulti(Simulated):
    def say(
        self, opinions: Opinions, pool: Dataset, leaning: Leaning, rng: np.random.Generator
    ) -> Said:
        bits = 1 << np.arange(len(pool.question.classes.entries)).astype(object)
        ticked = (pool.codes[:, None].astype(object) & bits).astype(bool)[opinions.label]
        ticked &= rng.random(ticked.shape) >= draw(leaning.misses, rng)
        more = np.flatnonzero(rng.random(len(pool)) < draw(leaning.extras, rng))
        ticked[more, rng.integers(len(bits), size=len(more))] = True
        return Said(ticked @ bits, opinions.confidence)

    def score(self, question: Multi, said: Values, truth: Values) -> Figures:
        """Macro F1 leaves out a class that is neither true of any item nor said of one."""
        ticked, true = (
            np.array([[name in (value or ()) for value in side] for name in question.classes.names])
            for side in (said, truth)
        )
        both, each = (ticked & true).sum(axis=1), ticked.sum(axis=1) + true.sum(axis=1)
        f1 = 2 * both[each > 0] / each[each > 0]
        return super().score(question, said, truth) | {"macro_f1": fmean(f1) if len(f1) else 1.0}


class SimulatedRating(Simulated):
    def say(
        self, opinions: Opinions, pool: Dataset, leaning: Leaning, rng: np.random.Generator
    ) -> Said:
        question = pool.question
        assert isinstance(question, Rating)
        meant, top = opinions.proba @ pool.codes, question.n_codes - 1
        near = abs(pool.codes - meant[:, None]) <= question.tolerance
        bias = rng.choice([-1, 1]) * draw(leaning.bias, rng)
        given = meant + top * rng.normal(bias, draw(leaning.noise, rng), len(pool))
        return Said(np.rint(given).clip(0, top).astype(int), (opinions.proba * near).sum(axis=1))

    def score(self, question: Rating, said: Values, truth: Values) -> Figures:
        """For the correlation and the error, no value counts as the middle of the scale."""
        given, true = np.array(said, float), np.array(truth, float)
        right = abs(np.rint(given) - np.rint(true)) <= question.tolerance
        given[np.isnan(given)] = fmean(question.scale)
        varies = np.ptp(given) and np.ptp(true)
        return {
            "accuracy": float(right.mean()),
            "correlation": float(np.corrcoef(given, true)[0, 1]) if varies else 0.0,
            "absolute_error": float(abs(given - true).mean()),
        }


SIMULATED: Final = {
    "choice": SimulatedChoice(),
    "multi": SimulatedMulti(),
    "rating": SimulatedRating(),
}


def values_of(question: Question, kind: Kind, labels: Labels) -> Values:
    """As an export would give them."""
    values = question.summarise(kinds.records(question, kind, labels))["value"]
    return [value if source else None for value, source in zip(values, labels.source, strict=True)]


def score(question: Question, said: Values, truth: Values) -> Figures:
    """On the items that have a truth."""
    pairs = [pair for pair in zip(said, truth, strict=True) if pair[1] is not None]
    return SIMULATED[question.kind].score(question, *zip(*pairs, strict=True))


def mean_figures(by_question: Sequence[Figures]) -> Figures:
    """Each figure's mean over the questions that have it."""
    found = defaultdict(list)
    for figures in by_question:
        for name, value in figures.items():
            found[name].append(value)
    return {name: fmean(values) for name, values in found.items()}
