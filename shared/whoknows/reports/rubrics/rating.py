"""A rating is right within its tolerance. Its alpha weighs a difference by its square."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import ndtr

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.kinds.base import Values
from whoknows.learning.kinds.loglinear import LogLinearFit
from whoknows.learning.kinds.rating import RatingKind
from whoknows.reports.rubrics.loglinear import LogLinearRubric

# The crowd's mean bias, in its standard errors. With these, 95% intervals hold on simulated crowds.
READINGS = np.array([[0], [-1.5], [1.5]])


class RatingRubric(LogLinearRubric):
    metric: ClassVar[str | None] = "interval"
    kind: RatingKind

    def __init__(self, kind: RatingKind) -> None:
        self.kind, self.tolerance = kind, kind.tolerance

    @property
    def bands(self) -> list[str]:
        points = np.arange(self.kind.span + 1)
        band, points = self.kind.coarse(points), points + self.kind.low
        ends = (dict.fromkeys(points[band == k][[0, -1]]) for k in range(self.kind.n_classes))
        return [" to ".join(map(str, each)) for each in ends]

    def distance(self, first: Ints, second: Ints) -> Floats:
        squared: Floats = np.square(first - second, dtype=float)
        return squared

    def chances(self, fitted: LogLinearFit, scores: Floats, labels: Ints) -> Sequence[Floats]:
        """The crowd's mean bias is taken to be 0, and a small crowd's may well be another."""
        kind, bias = self.kind, fitted.traits()["bias"]
        votes = np.bincount(fitted.votes.channel // 2, fitted.reliability.informed, len(bias))
        share = votes / max(votes.sum(), 1e-9)
        error = np.sqrt(share @ bias**2 * (share @ share))
        # A truth beyond an end of the scale counts as that end.
        low = np.where(labels < kind.reach, -np.inf, labels - kind.reach)
        high = np.where(labels > kind.span - kind.reach, np.inf, labels + kind.reach)
        means, width = scores[0] / scores[1] + READINGS * error, scores[1] ** -0.5
        return [ndtr((high - mean) / width) - ndtr((low - mean) / width) for mean in means]

    def stated(self, value: Values) -> float:
        return round(float(value["value"]) + self.kind.low, 3)
