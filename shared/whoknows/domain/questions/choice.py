"""One class of several. Its code is the class's lasting index."""

from collections.abc import Mapping
from typing import Any, ClassVar

from whoknows.domain.questions.base import SCALE, ClassQuestion, Code, Layout, Marks, Records
from whoknows.errors import InvalidInput

_SIDES = ("left", "right")


class Choice(ClassQuestion, frozen=True, kw_only=True, tag="choice"):
    compares: tuple[str, str] | None = None
    """For a preference, two fields. The first two classes say that each of them is the better."""

    columns: ClassVar[Mapping[str, str]] = {"value": "text", "confidence": "number"}

    @property
    def n_codes(self) -> int:
        return len(self.entries)

    def check(self) -> None:
        if self.compares and (self.classes.live[:2] != [0, 1] or self._is_crossed(*self.compares)):
            raise InvalidInput(
                "its first two classes stand for the fields that it compares, in their order"
            )

    def _is_crossed(self, first: str, second: str) -> bool:
        return self.entries[0].name == second or self.entries[1].name == first

    def read(self, value: object, seen: int | None = None) -> int:
        if not isinstance(value, str):
            raise InvalidInput(f"label {value!r:.80} is not the name of one class")
        return self.classes.meant(value.strip(), seen)

    def parse(self, cell: object) -> object:
        """A preference may be written as the better field's name, or as its side."""
        if not isinstance(cell, str | int | float):
            return cell
        for at, (field, side) in enumerate(zip(self.compares or (), _SIDES, strict=False)):
            if (word := str(cell).casefold()) in (field.casefold(), side):
                is_class = word in map(str.casefold, self.classes.names)
                return str(cell) if is_class else self.show(at)
        return str(cell)

    def read_probabilities(
        self, shares: Mapping[str, float], seen: int | None = None
    ) -> list[tuple[int, float]]:
        return [(self.read(name, seen), share) for name, share in sorted(shares.items())]

    def show(self, code: Code) -> str:
        return self.classes.entries[self.classes.current[int(code)]].name

    def layout(self, n_classes: int) -> Layout:
        return [("label", "<i2"), *super().layout(n_classes)]

    def put(self, records: Records, at: int, code: Code) -> None:
        records["label"][at] = code

    def holds(self, records: Records, name: str) -> Marks:
        parts = self.classes.parts[self.classes.index(name)]
        return (records["label"][:, None] == parts).any(axis=1)  # type: ignore[no-any-return]

    def summarise(self, records: Records) -> dict[str, list[Any]]:
        names = [*map(self.show, range(len(self.entries)))]
        return {
            "value": [names[label] for label in records["label"].tolist()],
            "confidence": (records["confidence"] / SCALE).tolist(),
        }
