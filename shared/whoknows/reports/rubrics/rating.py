"""A rating is right within its tolerance. Its alpha weighs a difference by its square."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.kinds.base import Values
from whoknows.learning.kinds.loglinear import LogLinearFit
from whoknows.learning.kinds.rating import RatingKind, normalise
from whoknows.reports.rubrics.loglinear import LogLinearRubric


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
        kind, belief, bias = self.kind, normalise(scores)[1], fitted.traits()["bias"]
        votes = np.bincount(fitted.votes.channel // 2, fitted.reliability.informed, len(bias))
        share = votes / votes.sum()
        error = np.sqrt(share @ bias**2 * (share @ share))
        apart = (abs((kind.grid + z * error).clip(0, kind.span) - labels) for z in (0, -1.5, 1.5))
        return [(belief * ((kind.reach - a) / kind.step + 0.5).clip(0, 1)).sum(0) for a in apart]

    def stated(self, value: Values) -> float:
        return round(float(value["value"]) + self.kind.low, 3)
