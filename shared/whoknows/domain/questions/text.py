"""Free text. It has no consensus: it is kept, and exported."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from whoknows.domain import limits
from whoknows.domain.questions.base import Code, Question
from whoknows.domain.validation import check_text
from whoknows.errors import InvalidInput


class Text(Question, frozen=True, kw_only=True, tag="text"):
    has_consensus: ClassVar[bool] = False
    code_bytes: ClassVar[int] = 0
    columns: ClassVar[Mapping[str, str]] = {"value": "text"}

    def read(self, value: object, seen: int | None = None) -> str:
        if not isinstance(value, str) or not value.strip():
            raise InvalidInput(f"give a text, not {value!r:.80}")
        if len(value) > limits.ANSWER_LENGTH:
            raise InvalidInput(f"it can have at most {limits.ANSWER_LENGTH:,} characters")
        check_text("it", value, limits.ANSWER_LENGTH)
        return value

    def parse(self, cell: object) -> object:
        return str(cell) if isinstance(cell, int | float) else cell

    def read_prediction(self, value: object) -> Code:
        raise InvalidInput("a text has no consensus, so it takes no prediction")

    def show(self, code: Code) -> str:
        return str(code)


def joined(texts: Iterable[Code | None]) -> str | None:
    """Several labelers' texts as one, with each different one as a paragraph."""
    return "\n\n".join(dict.fromkeys(map(str, filter(None, texts)))) or None
