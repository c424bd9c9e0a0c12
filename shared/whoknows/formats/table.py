"""What is on its way out: a table, or a project's results for another tool."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Cell, Item
from whoknows.domain.questions import Questions
from whoknows.formats.reading import ForeignAnswer, ForeignResponse

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """Any cell may be None. A `json` column holds any JSON value, and may mix them.

    A `list` holds texts, and is only for the formats in `writers.WITH_LISTS`.
    """

    name: str
    kind: Literal["text", "number", "integer", "boolean", "list", "json"]


@dataclass(frozen=True)
class WideBatch:
    """Rows whose run of numbers is kept apart, as one array. Iterating gives them whole."""

    rows: Sequence[Sequence[Any]]
    at: int
    """The column at which the numbers belong."""
    numbers: "NDArray[np.float64]"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        for row, numbers in zip(self.rows, self.numbers, strict=True):
            yield (*row[: self.at], *numbers.tolist(), *row[self.at :])


Batch = Sequence[Sequence[Any]] | WideBatch


@dataclass(frozen=True)
class Table:
    """Rows come in batches, so that no more than one batch is in memory."""

    columns: Sequence[Column]
    batches: Iterable[Batch]


def text_table(names: Sequence[str], rows: Iterator[Sequence[str | None]]) -> Table:
    batches = iter(lambda: list(islice(rows, 1 + 10_000 // len(names))), [])
    return Table([Column(name, "text") for name in names], batches)


def json_list(values: Iterable[Any]) -> Iterator[bytes]:
    remaining, opening = iter(values), b"[\n"
    while part := list(islice(remaining, 500)):
        yield opening + b",\n".join(map(msgspec.json.encode, part))
        opening = b",\n"
    yield b"[]\n" if opening == b"[\n" else b"\n]\n"


class Label(NamedTuple):
    """What the labels export has of one item, on one question."""

    value: Any = None
    confidence: float | None = None
    source: str | None = None


class ItemRecord(NamedTuple):
    item: Item
    labels: Sequence[Label]
    """One for each question."""
    answers: list[ForeignAnswer]

    def votes(self) -> dict[str, str]:
        """Who said what, for tables that cannot say "I don't know" or set an answer aside."""
        return {a.labeler: a.label for a in self.answers if a.label is not None and not a.excluded}


@dataclass(frozen=True)
class Results:
    questions: Questions
    schema: ItemSchema
    labelers: Sequence[str]
    records: Iterable[ItemRecord]

    def responses(self, answer: ForeignAnswer) -> list[ForeignResponse]:
        """One for each question."""
        if not answer.answers:
            return [ForeignResponse(answer.label, answer.sure, answer.confidence)] * len(
                self.questions
            )
        return [answer.answers.get(q.name, ForeignResponse(None, False)) for q in self.questions]

    def row(self, item: Item) -> dict[str, Cell]:
        return dict(zip(self.schema.columns, item.features or (), strict=False))


def contents(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(1 << 16), b"")


@contextmanager
def spooled(values: Iterable[Any]) -> Iterator[Iterator[Any]]:
    """Put `values` aside on disk, for a format that must know its whole table before it starts."""
    with TemporaryFile() as file:
        for value in values:
            file.write(msgspec.json.encode(value) + b"\n")
        file.seek(0)
        yield map(msgspec.json.decode, file)
