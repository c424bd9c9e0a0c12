"""What strategies need of a classifier, and how any scikit-learn classifier provides it."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from whoknows.learning.arrays import Floats, Ints, one_hot


class Classifier(Protocol):
    def proba(self, features: Floats) -> Floats:
        """For each row, a probability for each of the project's classes."""


class Learner(Protocol):
    """A way to fit classifiers.

    `targets` has a row for each item and a column for each class, and holds the weight with
    which the item counts as that class. So it covers hard labels, soft labels and resampling.
    """

    def fit(self, features: Floats, targets: Floats, start: Classifier | None = None) -> Classifier:
        """Fit one classifier. `start` is an earlier fit that is thought to be close."""

    def fit_each(
        self, features: Floats, targets: Floats, extra: Floats, labels: Ints, without: Classifier
    ) -> list[Classifier]:
        """Fit once for each row of `extra`, added with its label. `without` is the plain fit."""


@dataclass(frozen=True)
class ScikitLearner:
    """Any scikit-learn classifier that has `predict_proba`, as the learner."""

    estimator: Any

    def fit(self, features: Floats, targets: Floats, start: Classifier | None = None) -> Classifier:
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier
        from sklearn.utils.validation import has_fit_parameter

        rows, labels = np.nonzero(targets)
        weights = targets[rows, labels]
        estimator = clone(self.estimator) if len(set(labels)) > 1 else DummyClassifier()
        if has_fit_parameter(estimator, "sample_weight"):
            estimator.fit(features[rows], labels, sample_weight=weights)
        else:
            # Without weights, an item counts as its likeliest class, a whole number of times.
            repeats = np.maximum(np.rint(targets.sum(axis=1)), targets.any(axis=1)).astype(int)
            estimator.fit(features.repeat(repeats, axis=0), targets.argmax(axis=1).repeat(repeats))
        return _Fitted(estimator, targets.shape[1])

    def fit_each(
        self, features: Floats, targets: Floats, extra: Floats, labels: Ints, without: Classifier
    ) -> list[Classifier]:
        return [
            self.fit(np.vstack([features, row]), np.vstack([targets, target]))
            for row, target in zip(extra, one_hot(labels, targets.shape[1]), strict=True)
        ]


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    n_classes: int

    def proba(self, features: Floats) -> Floats:
        proba = np.zeros((len(features), self.n_classes))
        proba[:, self.estimator.classes_] = self.estimator.predict_proba(features)
        return proba
