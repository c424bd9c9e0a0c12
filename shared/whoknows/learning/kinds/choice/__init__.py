"""One class of several. A label, its value and its coarse class are all the class's number."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from whoknows.domain.questions import Choice
from whoknows.domain.questions.base import Records
from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.kinds.base import Codebook, Kind, Values


class ChoiceKind(Kind):
    def __init__(self, current: Sequence[int] | Ints) -> None:
        """`current` has, for each class that ever was, the one that it counts as."""
        live, numbers = np.unique(current, return_inverse=True)
        self.classes, self.n_classes = live.tolist(), len(live)
        self._numbers = np.append(numbers, NONE).astype(np.int32)  # NONE, as an index, is the last.

    @classmethod
    def of(cls, question: Choice, codebook: Codebook) -> Self:
        return cls(question.classes.current)

    def renumber(self, labels: Ints) -> Ints:
        return self._numbers[labels]

    def members(self, values: Values) -> tuple[Ints, Ints]:
        return np.flatnonzero(values != NONE), values[values != NONE]

    def read(self, scores: Floats) -> tuple[Values, Floats]:
        return scores.argmax(axis=0), 1 / np.exp(scores - scores.max(axis=0)).sum(axis=0)

    def store(self, values: Values, records: Records) -> None:
        records["label"] = np.array([*self.classes, NONE])[values]
