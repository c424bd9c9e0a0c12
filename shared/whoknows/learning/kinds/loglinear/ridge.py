"""Ridge regression, whose prediction of each row without that row has a closed form."""

from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Floats

# The penalties tried, in units of the rows' squared length.
PENALTIES = np.geomspace(0.03, 300, 9)


class Regression(NamedTuple):
    """It predicts each target's distance from its mean, in standard deviations."""

    weights: Floats
    """A row for each feature, and a column for each target."""
    bias: Floats
    held_out: Floats
    """A row for each target, with what would be predicted of each item had it been left out."""


class Ridge:
    """One decomposition of the rows serves every target and every penalty."""

    def __init__(self, rows: Floats, weight: Floats) -> None:
        self._weight = weight
        self._centre = weight @ rows / weight.sum()
        rows = rows - self._centre
        scaled = rows * np.sqrt(weight)[:, None]
        if len(rows) < rows.shape[1]:
            spread, left = np.linalg.eigh((scaled @ scaled.T).astype(float))
            axes = scaled.T @ (left / np.sqrt(spread.clip(1e-6)))
        else:
            spread, axes = np.linalg.eigh((scaled.T @ scaled).astype(float))
        self._spread, self._axes = spread.clip(0).astype("f"), axes.astype("f")
        self._rows = rows @ self._axes

    def fit(self, targets: Floats) -> Regression:
        """`targets` has a row for each target. The penalty is the one that foretells them best."""
        weight, rows = self._weight, self._rows
        targets = targets.T - targets @ weight / weight.sum()
        targets /= np.sqrt(weight @ targets**2 / weight.sum()) + 0.01
        pull, reach = rows.T @ (targets * weight[:, None]), rows**2 * weight[:, None]
        share = weight / (weight.sum() + 1e-3)

        def solve(penalty: float) -> tuple[Floats, Floats]:
            inverse = 1 / (self._spread + np.float32(penalty))
            # An item also moves the centre. Unless that is undone, the others give its target away.
            solved, own = pull * inverse[:, None], (reach @ inverse + share)[:, None]
            return solved, (rows @ solved - own * targets) / (1 - own)

        tried = map(solve, PENALTIES * (self._spread.sum() / weight.sum() + 1e-3))
        solved, held_out = min(tried, key=lambda fit: (weight @ (fit[1] - targets) ** 2).sum())
        weights = self._axes @ solved
        return Regression(weights, -self._centre @ weights, held_out.T)
