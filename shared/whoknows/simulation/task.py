"""Labelled data, and its division into a pool to be labelled and items to test on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whoknows.domain.limits import CLASSES
from whoknows.domain.questions import AnyQuestion, Questions, Value, naming
from whoknows.errors import InvalidInput, TooLarge
from whoknows.learning.arrays import Floats, Ints


@dataclass(frozen=True)
class Dataset:
    """Items with their true classes. Only labelers and scores may read `truth`.

    For a question of another kind, each value that occurs is a class.
    """

    features: Floats
    truth: Ints
    classes: tuple[str, ...]
    rows: Ints
    """Where each item stood in the data as it was first given."""
    class_vectors: Floats | None = None
    """For each of the question's classes, the features of its name."""
    stated: AnyQuestion | None = None
    """The question, unless it is only a choice among `classes`."""
    others: tuple["Dataset", ...] = ()
    """The same items, for each further question."""

    @classmethod
    def of(cls, features: ArrayLike, labels: ArrayLike) -> "Dataset":
        """From a matrix, and a class name or number for each of its rows."""
        matrix = np.asarray(features, np.float32)
        classes, truth = np.unique(np.asarray(labels), return_inverse=True)
        if matrix.ndim != 2 or truth.shape != matrix.shape[:1]:
            raise InvalidInput(
                f"expected one row of features for each of {len(truth)} labels, "
                f"but the features have shape {matrix.shape}"
            )
        if not (finite := np.isfinite(matrix).all(axis=1)).all():
            raise InvalidInput(f"row {finite.argmin()} of the features is not finite")
        if len(classes) < 2:
            raise InvalidInput(f"a simulation needs two classes, and the data has {len(classes)}")
        if len(classes) > CLASSES:
            raise TooLarge(f"the labels hold {len(classes):,} classes; the limit is {CLASSES:,}")
        return cls(matrix, truth, tuple(map(str, classes)), np.arange(len(truth)))

    @classmethod
    def for_questions(
        cls, features: ArrayLike, questions: Questions, values: Mapping[str, Sequence[Any]]
    ) -> "Dataset":
        """From a matrix, and by each question's name its true value for each row."""
        parts = []
        for question in questions:
            with naming(question.name):
                if not question.has_consensus:
                    raise InvalidInput(f"a {question.kind} has no consensus to simulate")
                codes = (question.read_prediction(question.parse(v)) for v in values[question.name])
                part = cls.of(features, np.fromiter(codes, object))
            cells = (str(question.cell(question.show(int(code)))) for code in part.classes)
            parts.append(replace(part, classes=tuple(cells), stated=question))
        return replace(parts[0], others=tuple(parts[1:]))

    @cached_property
    def question(self) -> AnyQuestion:
        return self.stated or Questions.of_classes(self.classes)[0]

    @property
    def parts(self) -> list["Dataset"]:
        """One for each question."""
        return [self, *self.others]

    @cached_property
    def codes(self) -> Ints:
        """Of each of `classes`."""
        codes = [self.question.read(self.question.parse(cell)) for cell in self.classes]
        return np.array(codes, object if self.question.n_codes.bit_length() > 62 else int)

    @property
    def values(self) -> list[Value]:
        """Each item's truth, as users see it."""
        shown = list(map(self.question.show, self.codes.tolist()))
        return [shown[k] for k in self.truth.tolist()]

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def __len__(self) -> int:
        return len(self.truth)

    def __getitem__(self, rows: Ints) -> "Dataset":
        features, places = self.features[rows], self.rows[rows]
        first, *others = (
            replace(part, features=features, truth=part.truth[rows], rows=places)
            for part in self.parts
        )
        return replace(first, others=tuple(others))


@dataclass(frozen=True)
class Task:
    """What a simulated crowd works on."""

    pool: Dataset
    test: Dataset
    spare: Dataset | None = None
    """Items in neither, which only labelers with more experience than the pool have seen."""
    hidden: int = 0
    """How many of the last features are kept from the learner. Labelers may see them."""

    @property
    def parts(self) -> list["Task"]:
        """One for each question."""
        spares = self.spare.parts if self.spare else [None] * len(self.pool.parts)
        parts = zip(self.pool.parts, self.test.parts, spares, strict=True)
        return [Task(*part, self.hidden) for part in parts]

    @property
    def shown(self) -> slice:
        """The features that the learner sees."""
        return slice(self.pool.features.shape[1] - self.hidden)


def split(
    data: Dataset,
    seed: int = 0,
    *,
    test_share: float = 0.3,
    pool_size: int | None = None,
    hidden: int = 0,
) -> Task:
    """Set a random share aside to test on. The pool is the rest, or `pool_size` of it."""
    n_test = round(test_share * len(data))
    if not 0 < n_test < len(data) - 1:
        raise InvalidInput(
            f"a test share of {test_share} of {len(data)} items leaves too few to test or to label"
        )
    if pool_size is not None and pool_size < 2:
        raise InvalidInput(f"a pool needs at least 2 items, not {pool_size}")
    if not 0 <= hidden < (width := data.features.shape[1]):
        raise InvalidInput(f"cannot hide {hidden} of {width} features from the learner")
    order = np.random.default_rng(seed).permutation(len(data))
    test, pool, spare = np.split(order, [n_test, n_test + (pool_size or len(data))])
    return Task(data[pool], data[test], data[spare], hidden)
