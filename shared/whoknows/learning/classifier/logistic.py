"""The learner: L2-regularised logistic regression, on hard or soft labels.

It minimises what scikit-learn's `LogisticRegression` does,

    ½‖W‖² / C  −  Σ_i Σ_k targets[i, k] · log softmax(x_i W + b)[k],

but takes soft labels without repeating rows, and fits many variants in one pass.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints, highest, one_hot
from whoknows.learning.classifier.lbfgs import Preconditioner, minimise
from whoknows.learning.learner import Classifier

# The bias of a class that has no label yet: its probability vanishes, yet stays a float32.
ABSENT = -60.0
MAX_STEPS = 500
# Rounding in float32 leaves about this much in a gradient summed over 1,000 rows.
GRADIENT_NOISE = 2e-5
# From this many rows for each class, whitening saves half of the steps. With 65 it added as many.
TALL, FEWEST_ROWS = 500, 5000
# Among more classes than this, one more label moves only the few that it is most at odds with.
# With 32 of 250 classes, verdicts told right guesses from wrong ones as well as with all.
WIDE, MOVED = 160, 32


@dataclass(frozen=True)
class Logistic:
    """A fitted model, as plain arrays."""

    weights: Floats
    """One row for each feature, one column for each class."""
    bias: Floats

    def scores(self, features: Floats) -> Floats:
        """Classes run down the rows, so that a softmax reduces along contiguous memory."""
        scores: Floats = self.weights.T @ features.T
        scores += self.bias[:, None]
        return scores

    def proba(self, features: Floats) -> Floats:
        _softmax(scores := self.scores(features))
        return scores.T

    def among(self, classes: Ints, n_classes: int) -> "Logistic":
        """As a model of more classes, of which it knows only these."""
        weights = np.zeros((len(self.weights), n_classes), np.float32)
        bias = np.full(n_classes, ABSENT, np.float32)
        weights[:, classes], bias[classes] = self.weights, self.bias
        return Logistic(weights, bias)


@dataclass(frozen=True)
class LogisticLearner:
    c: float = 1.0
    """The inverse strength of the regularisation."""
    tolerance: float = 1e-2
    """The largest gradient entry left, for each 1,000 labels. One wrong label adds about 1."""

    def fit(self, features: Floats, targets: Floats, start: Classifier | None = None) -> Logistic:
        problem = _Problem(features, targets, np.atleast_2d(targets.any(axis=0)), self.c)
        label = min(1, float(targets.max()))  # Light labels pull less, and must be heard as well.
        tolerance = self.tolerance * max(label, float(targets.sum()) / 1000)
        first = problem.parameters(start)
        best = minimise(problem.objective, first, tolerance, MAX_STEPS, problem.whitening())
        return problem.models(best)[0]

    def fit_each(
        self, features: Floats, targets: Floats, extra: Floats, labels: Ints, without: Classifier
    ) -> list[Classifier]:
        assert isinstance(without, Logistic)
        if targets.shape[1] <= WIDE:
            return [*self._fit_each(features, targets, extra, labels, without)]
        each = zip(extra[:, None], labels, strict=True)
        return [self._fit_rivals(features, targets, row, label, without) for row, label in each]

    def _fit_rivals(
        self, features: Floats, targets: Floats, row: Floats, label: int, without: Logistic
    ) -> Logistic:
        rivals = highest(MOVED, without.scores(row)[:, 0])
        moved = np.isin(np.arange(targets.shape[1]), np.append(rivals, label))
        few, rest = (Logistic(without.weights[:, k], without.bias[k]) for k in (moved, ~moved))
        # The others stand still, so their labels add only their weight to the loss.
        pooled = np.c_[targets[:, moved], targets @ ~moved]
        (fitted,) = self._fit_each(features, pooled, row, np.cumsum(moved)[[label]] - 1, few, rest)
        weights, bias = without.weights.copy("K"), without.bias.copy()
        weights[:, moved], bias[moved] = fitted.weights[:, :-1], fitted.bias[:-1]
        return Logistic(weights, bias)

    def _fit_each(
        self,
        features: Floats,
        targets: Floats,
        extra: Floats,
        labels: Ints,
        without: Logistic,
        rest: Logistic | None = None,
    ) -> list[Logistic]:
        """With `rest`, the last column of `targets` stands for all the classes of that model."""
        added, held, held_extra = one_hot(labels, targets.shape[1]), None, None
        if rest:
            without = without.among(np.arange(len(without.bias)), targets.shape[1])
            held, held_extra = _softmax(rest.scores(features)), _softmax(rest.scores(extra)).T
        problem = _Problem(features, targets, targets.any(axis=0) | (added > 0), self.c, held)
        rows, first = _design(extra, problem.centre)[:, :, None], problem.parameters(without)

        def own_row(flat: Floats) -> tuple[Floats, Floats]:
            scores = flat.reshape(*added.shape, -1) @ rows
            loss, residual = _cross_entropy(scores, problem.offset, added[:, :, None], held_extra)
            return loss, (residual * rows.mT).reshape(flat.shape)

        # One row often moves the fit by less than `without` is off its optimum. Cancelling the
        # gradient that it left makes it exact, so that what moves is the row's own effect.
        # It is measured on the classes that `without` had, as a new one is far from any optimum.
        plain = _Problem(features, targets, np.atleast_2d(targets.any(axis=0)), self.c, held)
        left = plain.objective(plain.parameters(without))[1]

        def objective(flat: Floats) -> tuple[Floats, Floats]:
            (loss, gradient), (own_loss, own_gradient) = problem.objective(flat), own_row(flat)
            return loss + own_loss - np.vecdot(left, flat - first), gradient + own_gradient - left

        pull = np.abs(own_row(first)[1]).max(axis=1, keepdims=True)
        tolerance = np.maximum(self.tolerance * np.minimum(pull, 1), GRADIENT_NOISE)
        return problem.models(minimise(objective, first, tolerance, MAX_STEPS))


class _Problem:
    """The loss of several fits on the same rows. `present` holds the classes of each fit."""

    def __init__(
        self,
        features: Floats,
        targets: Floats,
        present: Bools,
        c: float,
        held: Floats | None = None,
    ) -> None:
        self.held = held
        # Centring leaves the optimum as it is, and frees the bias from the weights.
        self.centre = features.mean(axis=0, dtype=np.float32)
        self.rows = _design(features, self.centre)
        self.targets = np.ascontiguousarray(targets.T, np.float32)
        self.offset = np.where(present, 0, ABSENT).astype(np.float32)[:, :, None]
        self.shape = (*present.shape, self.rows.shape[1])
        # With two classes scikit-learn has one weight vector, the difference of these two.
        self.penalty = np.full(self.shape[2], (2 if self.shape[1] == 2 else 1) / c, np.float32)
        self.penalty[-1] = 0

    def objective(self, flat: Floats) -> tuple[Floats, Floats]:
        n_fits, n_classes, width = self.shape
        theta = flat.reshape(-1, width)
        scores = (theta @ self.rows.T).reshape(n_fits, n_classes, -1)
        loss, residual = _cross_entropy(scores, self.offset, self.targets, self.held)
        shrink = (self.penalty * theta).reshape(flat.shape)
        gradient = (residual.reshape(len(theta), -1) @ self.rows).reshape(flat.shape)
        return loss + np.vecdot(shrink, flat) / 2, gradient + shrink

    def whitening(self) -> Preconditioner | None:
        """The inverse Hessian, were each class's labels spread like all rows. For one tall fit."""
        _, n_classes, width = self.shape
        if len(self.rows) < max(TALL * n_classes, FEWEST_ROWS, 10 * width) or self.offset.any():
            return None
        sample = self.rows[:: len(self.rows) // (8 * width), :-1]
        basis, spread = np.eye(width, dtype=np.float32), np.ones(width, np.float32)
        spread[:-1], basis[:-1, :-1] = np.linalg.eigh(sample.T @ sample / len(sample))
        curvature = self.penalty + np.outer(self.targets.sum(axis=1).clip(0.1), spread.clip(0))

        def whiten(flat: Floats) -> Floats:
            step: Floats = (flat.reshape(n_classes, width) @ basis / curvature) @ basis.T
            # What is added to every class changes no probability.
            step -= step.mean(axis=0)
            return step.reshape(flat.shape)

        return whiten

    def parameters(self, start: Classifier | None) -> Floats:
        """A row for each fit, holding for each class its weights and then its bias."""
        theta = np.zeros(self.shape[1:], np.float32)
        if isinstance(start, Logistic) and start.weights.T.shape == theta[:, :-1].shape:
            bias = start.bias + self.centre @ start.weights
            theta[:, :-1] = start.weights.T
            theta[:, -1] = np.where(bias > ABSENT / 2, bias, 0)
        parameters: Floats = theta * (self.offset == 0)
        return parameters.reshape(self.shape[0], -1)

    def models(self, flat: Floats) -> list[Logistic]:
        theta = flat.reshape(self.shape)
        weights = theta[:, :, :-1]
        biases = theta[:, :, -1] - weights @ self.centre + self.offset[:, :, 0]
        return [Logistic(w.T, b) for w, b in zip(weights, biases, strict=True)]


def _design(features: Floats, centre: Floats) -> Floats:
    design = np.ones((len(features), features.shape[1] + 1), np.float32)
    np.subtract(features, centre, out=design[:, :-1], casting="same_kind")
    return design


def _softmax(scores: Floats) -> Floats:
    """Turn scores into probabilities along the class axis, in place. Returns log Σ exp."""
    top = scores.max(axis=-2, keepdims=True)
    scores -= top
    # Below this, exp gives subnormal floats, which are many times slower to multiply.
    np.exp(np.maximum(scores, ABSENT, out=scores), out=scores)
    total = scores.sum(axis=-2, keepdims=True)
    scores /= total
    normaliser: Floats = top + np.log(total)
    return normaliser


def _cross_entropy(
    scores: Floats, offset: Floats, targets: Floats, held: Floats | None
) -> tuple[Floats, Floats]:
    """Each fit's weighted log loss, and its derivative by the scores, which it overwrites.

    The last class's scores may be `held` at given values.
    """
    scores += offset
    if held is not None:
        scores[:, -1] = held
    weight = targets.sum(axis=-2, keepdims=True)
    hit = np.einsum("...kn,...kn->...n", scores, targets)
    loss = ((_softmax(scores) * weight)[:, 0] - hit).sum(axis=-1, dtype=np.float64)
    scores *= weight
    scores -= targets
    if held is not None:
        scores[:, -1] = 0
    return loss, scores
