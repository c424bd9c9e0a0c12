"""Records that each hold an item's fields and some answers to it, as labeling tools export them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from whoknows.errors import InvalidInput
from whoknows.formats.answer_rows import with_answers
from whoknows.formats.cells import class_speller
from whoknows.formats.item_rows import ItemRows, at_row, read_items
from whoknows.formats.reading import ForeignAnswer, Reading
from whoknows.formats.records import Records, as_sheet
from whoknows.formats.roles import Roles, find_item_columns
from whoknows.formats.source import Source


@dataclass(frozen=True)
class Annotated:
    fields: dict[str, Any]
    answers: list[ForeignAnswer] = field(default_factory=list)
    """Their item is filled in later, when the fields have given it an id."""
    left_out: list[str] = field(default_factory=list)
    """The kind of each thing that is no answer, such as "skips"."""


def read_annotated(
    source: Source,
    format: str,
    tool: str,
    records: Records,
    convert: Callable[[dict[str, Any]], Annotated],
) -> Reading:
    def converted() -> Iterator[tuple[int, Annotated]]:
        for number, record in records():
            try:
                yield number, convert(record)
            except InvalidInput as error:
                raise at_row(number, error) from None

    left_out: Counter[str] = Counter()
    answered = False
    for _, record in converted():
        left_out.update(record.left_out)
        answered = answered or bool(record.answers)
    for kind, count in left_out.items():
        source.note(f"Left out: {kind} ({count:,}).")
    sheet = as_sheet(format, lambda: ((number, record.fields) for number, record in converted()))
    roles = Roles(source, sheet)
    roles.take_options()
    if not answered:
        return read_items(roles)
    find_item_columns(roles)
    rows, spell = ItemRows(roles), class_speller(source.options.classes)

    def answers() -> Iterator[tuple[int, ForeignAnswer]]:
        for number, record in converted():
            try:
                item = rows.id(list(map(record.fields.get, sheet.names)))
            except InvalidInput as error:
                raise at_row(number, error) from None
            for answer in record.answers:
                yield number, replace(answer, item=item, label=answer.label and spell(answer.label))

    return with_answers(roles, rows, tool, answers)
