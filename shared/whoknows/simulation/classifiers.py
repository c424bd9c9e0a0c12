"""The classifiers that stand in for a labeler's judgement, generative and discriminative."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.learner import Classifier, ScikitLearner
from whoknows.simulation.parts import Kind

POWERS = [0.01, 0.1, 1, 10, 100]


def train(
    kind: Kind,
    features: Floats,
    targets: Floats,
    rng: np.random.Generator,
    tuned: bool = False,
    relabelled: float = 0,
) -> Classifier:
    """Fit a classifier with its default parameters, or with the best of a small grid."""
    seed, labels = int(rng.integers(2**31)), targets.argmax(axis=1)
    folds = _folds(labels)
    near = [k for k in (1, 3, 5, 9, 15) if k <= min(len(fit) for fit, _ in folds)]
    choices: dict[Kind, tuple[Any, dict[str, Any]]] = {
        "logistic": (LogisticRegression(max_iter=1000), {"C": POWERS}),
        "mixture": (MixtureClassifier(3, relabelled, seed), {"components": [1, 2, 3, 5]}),
        # An SVM has only scores. The sigmoid that is fitted to them is Platt scaling.
        "svm": (CalibratedClassifierCV(SVC(), cv=_Folds()), {"estimator__C": POWERS}),
        "tree": (DecisionTreeClassifier(random_state=seed), {"min_samples_leaf": [1, 3, 9, 27]}),
        "neighbours": (KNeighborsClassifier(min(5, len(labels))), {"n_neighbors": near}),
    }
    estimator, grid = choices[kind]
    if tuned:
        estimator = GridSearchCV(estimator, grid, cv=folds)
    return ScikitLearner(estimator).fit(features, targets)


class MixtureClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A Gaussian mixture for each class. Its confidence is the posterior."""

    def __init__(self, components: int = 3, relabelled: float = 0, seed: int = 0) -> None:
        self.components, self.relabelled, self.seed = components, relabelled, seed

    def fit(self, features: Floats, labels: Ints) -> Self:
        self.classes_, counts = np.unique(labels, return_counts=True)
        self.prior_ = counts / counts.sum()
        # Without a floor on the variances, a feature that is constant in a class decides alone.
        floor = 0.05 * float(features.var(axis=0).mean()) + 1e-9
        self.mixtures_ = [self._mixture(features[labels == c], floor) for c in self.classes_]
        sizes = [mixture.n_components for mixture in self.mixtures_]
        owner, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(self.seed)
        wrong = rng.permutation(len(owner))[: round(self.relabelled * len(owner))]
        owner[wrong] = (owner[wrong] + rng.integers(1, len(sizes), len(wrong))) % len(sizes)
        self.owner_ = np.eye(len(sizes))[owner]
        return self

    def predict_proba(self, features: Floats) -> Floats:
        density = np.column_stack([mixture.score_samples(features) for mixture in self.mixtures_])
        posterior = softmax(density + np.log(self.prior_), axis=1)
        by_component = [
            posterior[:, [c]] * mixture.predict_proba(features)
            for c, mixture in enumerate(self.mixtures_)
        ]
        proba: Floats = np.hstack(by_component) @ self.owner_
        return proba

    def predict(self, features: Floats) -> Ints:
        labels: Ints = self.classes_[self.predict_proba(features).argmax(axis=1)]
        return labels

    def _mixture(self, rows: Floats, floor: float) -> Any:
        size = min(self.components, len(np.unique(rows, axis=0)))
        mixture = GaussianMixture(
            size, covariance_type="diag", reg_covar=floor, random_state=self.seed
        )
        return mixture.fit(rows if len(rows) > 1 else rows.repeat(2, axis=0))


def _folds(labels: Ints) -> list[tuple[Ints, Ints]]:
    """Three stratified folds, in which a class of one item is trained on as well as tested."""
    order = np.argsort(labels, kind="stable")
    alone = np.bincount(labels)[labels] == 1
    tests = [order[start::3] for start in range(min(3, len(labels)))]
    every = np.arange(len(labels))
    return [(every[alone | ~np.isin(every, test)], test) for test in tests]


class _Folds:
    """`_folds` as a splitter, since scikit-learn's own refuse a class that small."""

    def split(self, features: Floats, labels: Ints, **_: object) -> list[tuple[Ints, Ints]]:
        return _folds(labels)

    def get_n_splits(self, *_: object, **__: object) -> int:
        return 3
