"""Any number of classes. A label numbers a set of them, in the order in which sets were first seen.

An item's scores are the log odds of each class, and then two more: the log weights of having no
class and of having just one. Those two hold how many ticks are usual.

    P(set)  ∝  exp(Σ score of each class in it  +  score of its size)
"""

from typing import Self

import numpy as np

from whoknows.domain.questions import Code, Multi
from whoknows.domain.questions.base import SCALE, Records
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Codebook, Kind, Offer, Values

# No chance is taken to be nearer than this to 0 or 1, where float32 would lose it.
LEAST = 1e-6


class MultiKind(Kind):
    """A set's coarse class is its first class. The empty set has one of its own, the last."""

    def __init__(self, classes: list[int], sets: Bools, offered: Bools) -> None:
        """Both tables have a row for each label, which says nothing of a class not `offered`."""
        self.classes, self.n_classes = classes, len(classes) + 1
        self.sets = np.vstack([sets, np.zeros(len(classes), bool)])  # NONE, as an index, is empty.
        self.offered = np.vstack([offered, np.ones(len(classes), bool)])

    @classmethod
    def of(cls, question: Multi, codebook: Codebook) -> Self:
        """Values without a date were offered a later class only if one of them has it."""
        sets, offered = np.zeros((2, len(codebook), len(question.entries)), bool)
        undated = max((code.bit_length() for code, offer in codebook if not offer.dated), default=0)
        live, current = question.classes.live, question.classes.current
        for label, (code, offer) in enumerate(codebook):
            size = max(offer.size, code.bit_length() if offer.dated else undated)
            sets[label, question.ticked(code)] = offered[label, current[:size]] = True
        return cls(live, sets[:, live], offered[:, live])

    @staticmethod
    def label_of(code: Code, offer: Offer, codebook: Codebook) -> int:
        return codebook.setdefault((int(code), offer), len(codebook))

    def is_outdated(self, labels: Ints) -> Bools:
        outdated: Bools = np.any(~self.offered, axis=1).take(labels)
        return outdated

    def coarse(self, labels: Ints) -> Ints:
        return np.append(_first(self.sets[:-1]), NONE)[labels]

    def coarse_of(self, values: Values) -> Ints:
        return _first(values["ticked"])

    def exact(self, labels: Ints) -> Values:
        return _values(self.sets[labels], self.sets[labels])

    def agree(self, values: Values, others: Values) -> Bools:
        same: Bools = (values["ticked"] == others["ticked"]).all(axis=1)
        return same

    def members(self, values: Values) -> tuple[Ints, Ints]:
        at, classes = np.nonzero(values["ticked"])
        return at, classes

    def read(self, scores: Floats) -> tuple[Values, Floats]:
        """The likeliest set: the empty one, the best class alone, or the best of two and more."""
        odds, (log_total, chances) = scores[:-2].clip(-25, 25), normalise(scores)
        rank = np.argsort(-odds, axis=0, kind="stable").argsort(axis=0)
        sets = np.array([rank < 0, rank < 1, (rank < 2) | (odds > 0)])
        weights = (sets * odds).sum(axis=1)
        weights[:2] += scores[-2:]
        weights[2, sets[2].sum(axis=0) < 2] = -np.inf  # All classes were merged into one.
        ticked = sets[weights.argmax(axis=0), :, np.arange(scores.shape[1])]
        return _values(ticked, chances[:-2].T), np.exp(weights.max(axis=0) - log_total).clip(max=1)

    def store(self, values: Values, records: Records) -> None:
        records["ticked"][:, self.classes] = values["ticked"]
        records["probability"][:, self.classes] = np.rint(values["probability"] * SCALE)


def normalise(scores: Floats) -> tuple[Floats, Floats]:
    """Each column's log partition function, and the chance of each class and of each size."""
    odds, (if_none, if_one) = np.exp(scores[:-2].clip(-25, 25)), np.exp(scores[-2:].clip(-12, 12))
    log_total = np.log(1 + odds).sum(axis=0)
    # As it would be if the size played no part.
    none = np.exp(-log_total.clip(max=60))
    alone = none * odds
    one = alone.sum(axis=0)
    total = if_none * none + if_one * one + np.maximum(1 - none - one, 1e-7)
    chances = np.vstack([odds / (1 + odds) + (if_one - 1) * alone, if_none * none, if_one * one])
    return log_total + np.log(total), np.clip(chances / total, LEAST, 1 - LEAST)


def _first(sets: Bools) -> Ints:
    first: Ints = np.where(sets.any(axis=1), sets.argmax(axis=1), sets.shape[1])
    return first


def _values(ticked: Bools, probability: Floats | Bools) -> Values:
    each = ticked.shape[1:]
    values = np.empty(len(ticked), [("ticked", "?", each), ("probability", "f4", each)])
    values["ticked"], values["probability"] = ticked, probability
    return values
