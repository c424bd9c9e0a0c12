"""A whole number on a scale. Its code counts from the scale's low end."""

import re
from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Any, ClassVar

from whoknows.domain.questions.base import SCALE, Code, Layout, Marks, Question, Records
from whoknows.errors import InvalidInput

_COMMA = re.compile(r",(?=\d\d?$)")
"""A decimal mark. Before three digits, a comma may mark thousands."""


class Rating(Question, frozen=True, kw_only=True, tag="rating"):
    scale: tuple[int, int]
    tolerance: float
    """A rating counts as right within this distance of the truth."""

    columns: ClassVar[Mapping[str, str]] = {
        "value": "number",
        "confidence": "number",
        "error": "number",
    }

    @property
    def words(self) -> list[str]:
        return [*map(str, range(self.scale[0], self.scale[1] + 1))]

    @property
    def n_codes(self) -> int:
        return self.scale[1] - self.scale[0] + 1

    def check(self) -> None:
        if self.tolerance >= self.scale[1] - self.scale[0]:
            raise InvalidInput("its tolerance spans the scale, so no rating could be wrong")

    def read(self, value: object, seen: int | None = None) -> int:
        low, high = self.scale
        if isinstance(value, bool) or not isinstance(value, int | float) or value % 1 != 0:
            raise InvalidInput(f"give a whole number from {low} to {high}, not {value!r:.80}")
        if not low <= value <= high:
            raise InvalidInput(f"{value!r:.80} is off the scale, which runs from {low} to {high}")
        return int(value) - low

    def parse(self, cell: object) -> object:
        if isinstance(cell, str):
            with suppress(ValueError):
                number = float(_COMMA.sub(".", cell).replace("\N{MINUS SIGN}", "-"))
                return int(number) if number.is_integer() else number
        return cell

    def read_prediction(self, value: object) -> int:
        """A model's number need not be whole."""
        return self.read(round(value) if isinstance(value, float) and isfinite(value) else value)

    def show(self, code: Code) -> int:
        return self.scale[0] + int(code)

    def is_right(self, code: Code, truth: Code) -> bool:
        return abs(int(code) - int(truth)) <= self.tolerance

    def layout(self, n_classes: int) -> Layout:
        """The value is on the user's scale, and the error is its standard deviation."""
        return [("value", "<f4"), ("error", "<f4"), *super().layout(n_classes)]

    def put(self, records: Records, at: int, code: Code) -> None:
        records["value"][at], records["error"][at] = self.show(code), 0

    def holds(self, records: Records, name: str) -> Marks:
        nearest: Marks = (records["value"] + 0.5) // 1 == self.show(self.read(self.parse(name)))
        return nearest

    def summarise(self, records: Records) -> dict[str, list[Any]]:
        rounded = {name: records[name].astype(float).round(3) for name in ("value", "error")}
        columns = rounded | {"confidence": records["confidence"] / SCALE}
        return {name: columns[name].tolist() for name in self.columns}


def usual_tolerance(low: int, high: int) -> float:
    """An eighth of the scale, which on one of five points is the nearest point."""
    return max((high - low) / 8, 0.5)
