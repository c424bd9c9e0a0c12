"""What reading a file gives: its layout at once, its items and answers on demand."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal

from msgspec import Struct
from pydantic import BaseModel, Field

from whoknows.domain.answers import check_share
from whoknows.domain.items import Item
from whoknows.domain.questions import Question, Questions, naming
from whoknows.domain.responses import Response, Stated, respond
from whoknows.errors import InvalidInput
from whoknows.formats.ledger import Ledger

Role = Literal[
    "id",
    "text",
    "field",
    "image",
    "audio",
    "feature",
    "label",
    "gold",
    "meta",
    "labeler",
    "question",
    "answer",
    "detail",
    "prediction",
    "confidence",
    "unused",
]
SHOWN: Final[tuple[Role, ...]] = ("text", "field", "image", "audio")


class ForeignResponse(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an answer in a file says to one question."""

    value: Any
    """As the file has it, for the question to `parse`. None is "I don't know"."""
    sure: bool = True
    confidence: float | None = None
    probabilities: dict[str, float] | None = None


class ForeignAnswer(Struct, frozen=True, omit_defaults=True, gc=False):
    """One labeler's whole answer on one item, in a file that names both by text."""

    item: str
    labeler: str
    label: Any = None
    """The value for a project's only question, unless there are `answers`."""
    sure: bool = True
    confidence: float | None = None
    seconds: float | None = None
    probabilities: dict[str, float] | None = None
    difficulty: float | None = None
    verdict: str | None = None
    harder_than: str | None = None
    easier_than: str | None = None
    answered_at: str | None = None
    purpose: str | None = None
    over_budget: bool = False
    excluded: bool = False
    answers: dict[str, ForeignResponse] | None = None
    """By the question's name."""
    comment: str | None = None
    broken: bool = False

    @property
    def values(self) -> list[Any]:
        return [said.value for said in self.answers.values()] if self.answers else [self.label]

    def responses(self, questions: Questions) -> list[Response]:
        """Raises InvalidInput with the cause. A question that it leaves out has no value."""
        responses = [Response()] * len(questions)
        if self.answers is None and (self.label is not None or len(questions) == 1):
            return [_respond(questions[questions.place(None)], self.label, self)]
        for at, given in questions.placed(self.answers or {}).items():
            with naming(questions[at].name):
                responses[at] = _respond(questions[at], given.value, given)
        return responses


def _respond(question: Question, cell: object, stated: Stated) -> Response:
    check_share("confidence", stated.confidence)
    return respond(question, None if cell is None else question.parse(cell), stated)


class ForeignPrediction(Struct, frozen=True, gc=False):
    """What a model says of an item, in a file or a request."""

    item: str
    model: str
    label: Any
    """As the file has it, for the question to `parse`."""
    confidence: float | None = None
    question: str | None = None
    """A project's only question needs no name."""

    @property
    def values(self) -> list[Any]:
        return [self.label]


class ColumnRole(BaseModel):
    """What one column is read as."""

    name: str
    role: Role


class Layout(BaseModel):
    """How a file is read."""

    format: str
    columns: list[ColumnRole]
    features: list[str] = Field(default=[], description="The names of each item's features.")
    notes: list[str] = Field(default=[], description="What was assumed or left out.")

    @property
    def has_items(self) -> bool:
        return any(column.role in (*SHOWN, "feature") for column in self.columns)


class OpenOption(BaseModel):
    """An option that the user must set, and the values that it may have."""

    option: str
    choices: list[str]


class Unclear(InvalidInput):
    """A file that was not read, with what a page needs to ask the user how it should be."""

    def __init__(
        self,
        message: str,
        question: OpenOption | None = None,
        layout: Layout | None = None,
        *,
        questions: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.question, self.layout = question, layout
        self.questions = questions
        """The questions that the file seems to ask, where it was read for one choice."""


@dataclass(frozen=True)
class Reading:
    """A file that has been recognised. `items`, `answers` and `predictions` read it afresh.

    All give a row number with each value, and enter in the ledger each row that they leave out.
    """

    layout: Layout
    progress: Callable[[], float]
    """How far the current pass has come, from 0 to 1."""
    place: Callable[[int], str]
    """From a row's number to where the user finds it."""
    items: Callable[[Ledger], Iterator[tuple[int, Item]]]
    """An item that has an id may have nothing to show, as it may speak of one already there."""
    answers: Callable[[Ledger], Iterator[tuple[int, ForeignAnswer]]] = lambda _: iter(())
    numbers_copies: bool = False
    """Whether ids derive from the content, with `-2`, `-3` and so on for rows that are alike."""
    predictions: Callable[[Ledger], Iterator[tuple[int, ForeignPrediction]]] = lambda _: iter(())


NOTHING_TO_SHOW: Final = "there is nothing to show"
NO_ITEM: Final = "its item was left out"
REPEATED: Final = "it repeats an earlier row"
ANOTHER_PREDICTION: Final = "an earlier row has another prediction by this model"


def row_error(place: str, cause: object) -> InvalidInput:
    return InvalidInput(f"{re.sub('^row ', 'Row ', place)}: {cause}.")


def shows_nothing(item: Item) -> bool:
    return not (item.text or item.fields or item.features or item.image or item.audio)
