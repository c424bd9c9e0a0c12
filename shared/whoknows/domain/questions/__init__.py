"""A project's questions. Each kind is one module here, with the methods of `base.Question`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Final, TypeVar

import msgspec

from whoknows.domain.classes import Class
from whoknows.domain.questions.base import Code, Question, Value
from whoknows.domain.questions.choice import Choice
from whoknows.domain.questions.multi import Multi
from whoknows.domain.questions.rating import Rating
from whoknows.domain.questions.text import Text
from whoknows.errors import InvalidInput

__all__ = ["Choice", "Code", "Multi", "Question", "Questions", "Rating", "Text", "Value"]

T = TypeVar("T")
AnyQuestion = Choice | Multi | Rating | Text
Codes = list[Code | None]
"""With an entry for each question."""

LABEL: Final = "label"
"""The name of the one question of a project that was given only classes."""


class Questions(Sequence[AnyQuestion]):
    def __init__(self, questions: Sequence[AnyQuestion]) -> None:
        self._questions = list(questions)
        self._places = {q.name.casefold(): at for at, q in enumerate(questions)}
        first = questions[0]
        self.lone_choice = first if len(questions) == 1 and isinstance(first, Choice) else None
        """A project with this has short requests and exports, which name no question."""
        pairs = (q.compares for q in questions if isinstance(q, Choice) and q.compares)
        self.pair = next(pairs, None)
        """The two fields that stand side by side."""
        self.first_with_consensus = next(
            (at for at, q in enumerate(questions) if q.has_consensus), 0
        )
        """Its place, or the first place if all are texts."""
        self.have_consensus = any(question.has_consensus for question in questions)
        self.have_former_names = any(question.classes.former for question in questions)

    @classmethod
    def of_classes(cls, names: Sequence[str]) -> "Questions":
        return cls([Choice(name=LABEL, entries=[Class(name) for name in names])])

    def __len__(self) -> int:
        return len(self._questions)

    def __iter__(self) -> Iterator[AnyQuestion]:
        return iter(self._questions)

    def __getitem__(self, at: int) -> AnyQuestion:  # type: ignore[override]
        return self._questions[at]

    def check(self) -> None:
        """Refuse questions that could not be asked together, or told apart in an export."""
        names = [question.name.casefold() for question in self]
        for question, name in zip(self, names, strict=True):
            with naming("questions", question.name):
                question.check()
                if name in ("item", "labeler"):
                    raise InvalidInput("every export has a column of that name; choose another")
                if names.count(name) > 1 or any(name.startswith(f"{other}.") for other in names):
                    raise InvalidInput("another question has that name, or its part before a dot")
        if not any(question.required for question in self):
            raise InvalidInput("questions: at least one must be required")
        if len({frozenset(q.compares) for q in self if isinstance(q, Choice) and q.compares}) > 1:
            raise InvalidInput("questions: all that compare fields must compare the same two")

    def check_fields(self, fields: Mapping[str, str] | None) -> None:
        for name in self.pair or ():
            if name not in (fields or ()):
                raise InvalidInput(f"it has no field {name!r}, which a question compares")

    def place(self, name: str | None) -> int:
        """Of a question by name, in any letter case. A project's only one needs no name."""
        if name is None and len(self) == 1:
            return 0
        if (found := self._places.get((name or "").strip().casefold())) is None:
            cause = "name a question" if name is None else f"there is no question {name!r:.80}"
            raise InvalidInput(f"{cause}; the project has {', '.join(q.name for q in self)}")
        return found

    def read(
        self, label: str | None, labels: Mapping[str, object] | None, seen: int | None = None
    ) -> Codes:
        """The codes of a `label`, or else of `labels` by question. An error names the question."""
        if label is not None:
            if len(self) > 1:
                raise InvalidInput(
                    "label: the project has several questions; give labels, by question"
                )
            return [self[0].read(self[0].parse(label), seen)]
        codes: Codes = [None] * len(self)
        for at, value in self.placed(labels or {}, "labels").items():
            if value is not None:
                with naming("labels", self[at].name):
                    codes[at] = self[at].read(self[at].parse(value), seen)
        return codes

    def placed(self, values: Mapping[str, T], field: str = "") -> dict[int, T]:
        with naming(field):
            placed = {self.place(name): value for name, value in values.items()}
            if len(placed) < len(values):
                raise InvalidInput("a question is named twice")
        return placed

    def show(self, codes: Codes) -> dict[str, Value | None]:
        pairs = zip(self, codes, strict=True)
        return {q.name: None if code is None else q.show(code) for q, code in pairs}

    def pack(self, codes: Codes) -> str:
        """Known values as they are stored: JSON, in which a lone choice's class stands bare."""
        return msgspec.json.encode(codes[0] if self.lone_choice else codes).decode()

    def unpack(self, packed: str | int) -> Codes:
        return [int(packed)] if self.lone_choice else msgspec.json.decode(str(packed), type=Codes)

    def known(self, label: str | None, labels: Mapping[str, object] | None) -> str | None:
        """An item's `label` or `labels`, packed."""
        if label is not None and labels:
            raise InvalidInput("give label or labels, not both")
        codes = self.read(label, labels)
        return None if codes.count(None) == len(codes) else self.pack(codes)

    def are_whole(self, codes: Codes) -> bool:
        return all(code is not None for q, code in zip(self, codes, strict=True) if q.required)

    def as_of_now(self, packed: str) -> str:
        """With the classes that those in it count as."""
        pairs = zip(self, self.unpack(packed), strict=True)
        return self.pack([None if code is None else q.as_of_now(code) for q, code in pairs])

    def are_right(self, codes: Codes, truth: Codes) -> bool:
        """Whether an answer gives every known value that has a consensus."""
        return all(
            code is not None and question.is_right(code, known)
            for question, code, known in zip(self, codes, truth, strict=True)
            if known is not None and question.has_consensus
        )


@contextmanager
def naming(*path: str) -> Iterator[None]:
    """Begin an error's message with the field that it is about."""
    try:
        yield
    except InvalidInput as error:
        where = ".".join(filter(None, path))
        raise InvalidInput(f"{where}: {error}" if where else str(error)) from None
