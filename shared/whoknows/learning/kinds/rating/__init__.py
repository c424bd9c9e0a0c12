"""A whole number on a scale. A label counts from the scale's low end.

The truth is any number that rounds to a point of the scale. An item's scores are the log weights
of a fine grid of such numbers, and its value is their mean.
"""

from math import ceil, floor
from typing import Self

import numpy as np

from whoknows.domain.questions import Rating
from whoknows.domain.questions.base import Records
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Codebook, Kind, Values

# The grid takes four steps to cross the tolerance, and no more than this many in all.
MOST_STEPS = 128
# A longer scale is cut into this many coarse classes.
BANDS = 7
VALUE = np.dtype([("value", "f4"), ("error", "f4")])


class RatingKind(Kind):
    def __init__(self, low: int, high: int, tolerance: float) -> None:
        self.low, self.span, self.tolerance = low, high - low, tolerance
        self.classes, self.n_classes = [], min(self.span + 1, BANDS)
        steps = min(max(ceil(4 * (self.span + 1) / tolerance), 16), MOST_STEPS)
        self.grid = np.linspace(-0.5, self.span + 0.5, steps + 1, dtype=np.float32)[:, None]
        self.step = (self.span + 1) / steps
        self.reach = floor(tolerance) + 0.5
        """A whole number is right, by a judge's rating, if the truth lies within this of it."""

    @classmethod
    def of(cls, question: Rating, codebook: Codebook) -> Self:
        return cls(*question.scale, question.tolerance)

    def coarse(self, labels: Ints) -> Ints:
        return np.where(labels == NONE, NONE, labels * self.n_classes // (self.span + 1))

    def coarse_of(self, values: Values) -> Ints:
        return self.coarse(self.members(values)[1])

    def exact(self, labels: Ints) -> Values:
        values = np.zeros(len(labels), VALUE)
        values["value"] = np.where(labels == NONE, np.nan, labels)
        return values

    def agree(self, values: Values, others: Values) -> Bools:
        near: Bools = np.abs(np.rint(values["value"]) - np.rint(others["value"])) <= self.tolerance
        return near

    def members(self, values: Values) -> tuple[Ints, Ints]:
        at = np.flatnonzero(~np.isnan(values["value"]))
        return at, np.rint(values["value"][at]).astype(int)

    def read(self, scores: Floats) -> tuple[Values, Floats]:
        chances, values = normalise(scores)[1], np.empty(scores.shape[1], VALUE)
        values["value"] = value = (self.grid[:, 0] @ chances).clip(0, self.span)
        values["error"] = np.sqrt(((self.grid.clip(0, self.span) - value) ** 2 * chances).sum(0))
        apart = np.abs(self.grid.clip(0, self.span) - np.rint(value))
        return values, (chances * ((self.reach - apart) / self.step + 0.5).clip(0, 1)).sum(axis=0)

    def store(self, values: Values, records: Records) -> None:
        records["value"] = np.nan_to_num(values["value"]) + self.low
        records["error"] = values["error"]


def normalise(scores: Floats) -> tuple[Floats, Floats]:
    """Each column's log partition function, and the chance of each point of the grid."""
    top = scores.max(axis=0)
    weights = np.exp(np.maximum(scores - top, -30))
    total = weights.sum(axis=0)
    return top + np.log(total), weights / total
