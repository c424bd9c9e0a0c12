"""Any number of classes, or none. Bit k of its code is set where the lasting class k is ticked."""

from collections.abc import Mapping
from itertools import compress
from typing import Any, ClassVar, Final

from whoknows.domain import limits
from whoknows.domain.questions.base import SCALE, ClassQuestion, Code, Layout, Marks, Records, Value
from whoknows.errors import InvalidInput

SEPARATOR: Final = "|"


class Multi(ClassQuestion, frozen=True, kw_only=True, tag="multi"):
    takes_several: ClassVar[bool] = True
    code_bytes: ClassVar[int] = limits.MULTI_CLASSES // 8 + 1
    columns: ClassVar[Mapping[str, str]] = {
        "value": "list",
        "confidence": "number",
        "probabilities": "json",
    }

    @property
    def n_codes(self) -> int:
        return 1 << len(self.entries)

    def check(self) -> None:
        if len(self.entries) > limits.MULTI_CLASSES:
            raise InvalidInput(f"a multi has at most {limits.MULTI_CLASSES} classes")
        for name in self.classes.names:
            if SEPARATOR in name:
                raise InvalidInput(f"{name!r} holds {SEPARATOR}, which joins classes in a file")
            if name[0] + name[-1] == "[]":
                raise InvalidInput(f"{name!r} would read as a list of classes in a file")

    def read(self, value: object, seen: int | None = None) -> int:
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            raise InvalidInput(f"give a list of classes' names, not {value!r:.80}")
        code = 0
        for name in value:
            if code & (bit := 1 << self.classes.meant(name, seen)):
                raise InvalidInput(f"{name!r:.80} is ticked twice")
            code |= bit
        return code

    def parse(self, cell: object) -> object:
        if isinstance(cell, list):
            return list(map(str, cell))
        if not isinstance(cell, str | int | float):
            return cell
        return [name.strip() for name in str(cell).split(SEPARATOR) if name.strip()]

    def ticked(self, code: Code) -> list[int]:
        """The live classes, in their order."""
        current = self.classes.current
        return sorted({current[k] for k in range(int(code).bit_length()) if int(code) >> k & 1})

    def show(self, code: Code) -> list[str]:
        return [self.entries[k].name for k in self.ticked(code)]

    def cell(self, value: Value) -> str:
        assert isinstance(value, list)
        return SEPARATOR.join(value)

    def layout(self, n_classes: int) -> Layout:
        each: Layout = [("ticked", "?", (n_classes,)), ("probability", "<u2", (n_classes,))]
        return [*each, *super().layout(n_classes)]

    def put(self, records: Records, at: int, code: Code) -> None:
        for name, full in (("ticked", True), ("probability", SCALE)):
            records[name][at] = 0
            records[name][at, self.ticked(code)] = full

    def holds(self, records: Records, name: str) -> Marks:
        parts = self.classes.parts[self.classes.index(name)]
        return records["ticked"][:, parts].any(axis=1)  # type: ignore[return-value]

    def summarise(self, records: Records) -> dict[str, list[Any]]:
        """Until the next plan, a class that another was merged into has the higher chance."""
        names, parts = self.classes.names, self.classes.parts.values()
        ticked = (records["ticked"][:, part].any(axis=1).tolist() for part in parts)
        chance = ((records["probability"][:, part].max(axis=1) / SCALE).tolist() for part in parts)
        return {
            "value": [[*compress(names, row)] for row in zip(*ticked, strict=True)],
            "confidence": (records["confidence"] / SCALE).tolist(),
            "probabilities": [
                dict(zip(names, row, strict=True)) for row in zip(*chance, strict=True)
            ],
        }
