"""A whole number on a scale. A label counts from the scale's low end.

The truth is any number, and what is believed of it is a bell. An item has two scores, which add up
over its sources: the bell's mean times its precision, and its precision.
"""

from math import floor
from typing import Self

import numpy as np

from whoknows.domain.questions import Rating
from whoknows.domain.questions.base import Records
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Codebook, Kind, Values

# A longer scale is cut into this many coarse classes.
BANDS = 7
VALUE = np.dtype([("value", "f4"), ("error", "f4")])


class RatingKind(Kind):
    def __init__(self, low: int, high: int, tolerance: float) -> None:
        self.low, self.span, self.tolerance = low, high - low, tolerance
        self.classes, self.n_classes = [], min(self.span + 1, BANDS)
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
        """A truth beyond an end of the scale counts as that end."""
        from scipy.special import ndtr

        mean, error = scores[0] / scores[1], scores[1] ** -0.5
        values = np.empty(len(mean), VALUE)
        values["value"], values["error"] = mean.clip(0, self.span), error
        low, high = (np.rint(values["value"]) + side * self.reach for side in (-1, 1))
        too_low, too_high = ndtr((low - mean) / error), ndtr((mean - high) / error)
        return values, 1 - too_low * (low > 0) - too_high * (high < self.span)

    def store(self, values: Values, records: Records) -> None:
        records["value"] = np.nan_to_num(values["value"]) + self.low
        records["error"] = values["error"]
