"""One class of several. Its code is the class's lasting index."""

from collections.abc import Mapping
from typing import Any, ClassVar

from whoknows.domain.questions.base import SCALE, ClassQuestion, Code, Layout, Records
from whoknows.errors import InvalidInput


class Choice(ClassQuestion, frozen=True, kw_only=True, tag="choice"):
    compares: tuple[str, str] | None = None
    """For a preference, two fields. The first two classes say that each of them is the better."""

    columns: ClassVar[Mapping[str, str]] = {"value": "text", "confidence": "number"}

    def read(self, value: object, seen: int | None = None) -> int:
        if not isinstance(value, str):
            raise InvalidInput(f"give one class's name, not {value!r:.80}")
        return self.classes.meant(value, seen)

    def parse(self, cell: object) -> object:
        return cell if isinstance(cell, list) else str(cell)

    def show(self, code: Code) -> str:
        return self.classes.entries[self.classes.current[int(code)]].name

    def layout(self, n_classes: int) -> Layout:
        return [("label", "<i2"), *super().layout(n_classes)]

    def put(self, records: Records, at: int, code: Code) -> None:
        records["label"][at] = code

    def summarise(self, records: Records) -> dict[str, list[Any]]:
        names = [*map(self.show, range(len(self.entries)))]
        return {
            "value": [names[label] for label in records["label"].tolist()],
            "confidence": (records["confidence"] / SCALE).tolist(),
        }
