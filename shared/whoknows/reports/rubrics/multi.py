"""A multi is right if every class is. Its alpha gives some credit to a set that is near."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.learning.kinds.base import Values
from whoknows.learning.kinds.loglinear import LogLinearFit
from whoknows.learning.kinds.multi import MultiKind, normalise
from whoknows.reports.rubrics.loglinear import LogLinearRubric


class MultiRubric(LogLinearRubric):
    metric: ClassVar[str | None] = "masi"
    kind: MultiKind

    @property
    def bands(self) -> list[str]:
        return ["(none)"]

    def comparable(self, labels: Ints) -> Ints:
        """Two labels are one set once the classes that told them apart are merged."""
        _, first, same = np.unique(self.kind.sets, True, True, axis=0)
        comparable: Ints = first[same][labels]
        return comparable

    def distance(self, first: Ints, second: Ints) -> Floats:
        return masi_distance(self.kind.sets[first], self.kind.sets[second])

    def chances(self, fitted: LogLinearFit, scores: Floats, labels: Ints) -> Sequence[Floats]:
        ticks, scores = self.kind.sets[labels].T, scores.astype(float)
        of_size = (ticks.sum(axis=0) == [[0], [1]]) * scores[-2:].clip(-12, 12)
        weight = (ticks * scores[:-2].clip(-25, 25)).sum(axis=0) + of_size.sum(axis=0)
        return [np.exp(weight - normalise(scores)[0])]

    def stated(self, value: Values) -> list[int]:
        return list(map(int, np.flatnonzero(value["ticked"])))

    def runner_up(self, value: Values) -> list[int]:
        """With its most doubtful class turned, and any other that is about as doubtful."""
        wrong = abs(value["ticked"] - value["probability"])
        return list(map(int, np.flatnonzero(value["ticked"] ^ (wrong >= 0.75 * wrong.max()))))


def masi_distance(first: Bools, second: Bools) -> Floats:
    """1 − J·M for rows of ticks (Passonneau 2006). J is Jaccard's index.

    M is 1 for the same sets, 2/3 where one holds the other, and 1/3 where they only overlap.
    """
    both, either = (first & second).sum(axis=-1), (first | second).sum(axis=-1)
    monotonicity = 1 - ((both < first.sum(axis=-1)) / 3 + (both < second.sum(axis=-1)) / 3)
    return np.where(either, 1 - both / np.maximum(either, 1) * monotonicity, 0)
