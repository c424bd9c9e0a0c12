"""The mistakes that a whole crowd shares: equation 2.

No number of votes can show them, so S is the identity until a trusted labeler has checked some
items. A reviewer's decisions do not count, as they tend to be made where a label is wrong.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.columns import dot, shares, sum_by

# A class is taken to look like itself, as firmly as if this many items had shown it.
UNBIASED = 10


@dataclass(frozen=True)
class Bias:
    """A checked item is always weighed by what the other checks have shown."""

    matrix: Floats
    """S, with a row for each true class."""
    checked: Ints
    """Positions among the items."""
    label: Ints
    rows: Floats
    """For each checked item, a column that holds its class's row of S, worked out without it."""

    def of_true(self, heard: Floats) -> Floats:
        """From P(votes | z) to P(votes | y)."""
        evidence = self.matrix @ heard if len(self.checked) else heard.copy()
        evidence[self.label, self.checked] = dot(self.rows, heard[:, self.checked])
        return evidence

    def of_apparent(self, prior: Floats) -> Floats:
        """From P(y) to P(z)."""
        apparent = self.matrix.T @ prior if len(self.checked) else prior
        apparent[:, self.checked] = self.rows
        return apparent


def fit_bias(checked: Ints, label: Ints, heard: Floats) -> Bias:
    """`heard` has a column of P(votes | z) for each checked item."""
    n_classes = len(heard)
    # An item without votes, or with idle ones, shows nothing.
    telling = 1 - heard.min(axis=0) / heard.max(axis=0)
    expected: Floats = UNBIASED * np.eye(n_classes, dtype=np.float32)
    counts = expected
    rows = counts[label].T
    for _ in range(10 if len(checked) else 0):
        # Without a little off the diagonal, no step could ever move anything there.
        own = shares((rows + 0.1 / n_classes) * heard) * telling
        counts = expected + sum_by(label, own, n_classes).T
        rows = np.maximum(counts[label].T - own, 1e-9)
    return Bias(shares(counts.T).T, checked, label, shares(rows))
