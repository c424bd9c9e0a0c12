"""Long tables, with one row for each answer. Every other tool's file is read as one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Final

import msgspec

from whoknows.errors import InvalidInput
from whoknows.formats.cells import as_flag, as_name, as_text
from whoknows.formats.columns.items import ItemRows
from whoknows.formats.columns.known import Known
from whoknows.formats.columns.labels import SEVERAL, SeveralClasses, free_text, label_reader
from whoknows.formats.columns.predictions import Predicted
from whoknows.formats.columns.questions import NOT_CHOSEN, by_question
from whoknows.formats.columns.responses import STATED, response_reader, whole
from whoknows.formats.columns.roles import Roles
from whoknows.formats.ledger import Ledger
from whoknows.formats.numbers import as_measure
from whoknows.formats.reading import NO_ITEM, SHOWN, ForeignAnswer, Reading
from whoknows.formats.source import Cells, Sheet

NO_CLASS: Final = "no class was chosen"
NO_ANSWER: Final = {
    "rejected": "the work was rejected",
    "expired": "the assignment expired",
    "discarded": "the record was discarded",
    "draft": "it is only a draft",
}
"""By the status that a piece of work has."""


def _probabilities(cell: Any, column: str) -> dict[str, float]:
    try:
        if isinstance(cell, str):
            return msgspec.json.decode(cell, type=dict[str, float])
        return msgspec.convert(cell, dict[str, float])
    except msgspec.DecodeError:
        raise InvalidInput(f"column {column!r} should map classes to numbers") from None


DETAILS: Final[dict[str, Callable[[Any, str], Any]]] = {
    **dict.fromkeys(("sure", "over_budget", "excluded", "broken"), as_flag),
    **dict.fromkeys(("confidence", "seconds", "difficulty"), as_measure),
    **dict.fromkeys(("verdict", "answered_at", "purpose"), as_name),
    **dict.fromkeys(("harder_than", "easier_than"), as_text),
    "comment": lambda cell, _: free_text(cell),
    "probabilities": _probabilities,
}
"""An answer's other fields, and how each is read from a cell."""


def read_long(
    roles: Roles,
    answers: Sequence[int],
    details: Mapping[str, int],
    tool: str = "",
    *,
    refused: Callable[[Cells], str | None] | None = None,
    known: Known | None = None,
    predicted: Predicted | None = None,
) -> Reading:
    """The id, the labeler and the item's columns have their roles.

    `answers` has one column, or one for each question. A blank is "I don't know" in a plain table,
    and no answer in a `tool`'s file. `refused` gives the reason why a row is no answer whatever it
    says, such as that the work was rejected.
    """
    sheet, prefix = roles.sheet, roles.source.options.labeler_prefix
    (who,) = roles.all("labeler")
    who_name = sheet.names[who]
    roles.give("answer", answers)
    roles.give("detail", details.values())
    exact, named = {"sure", "purpose"} <= details.keys(), by_question(roles)
    read_label, read_responses = label_reader(roles.source, exact=exact), None
    if named:
        own = {at: stated_beside(roles, at) for at in answers}
        shared = {} if any(own.values()) else {n: details[n] for n in STATED if n in details}
        read_responses = response_reader(
            roles,
            {at: _detail_reader(sheet, own[at] or shared) for at in answers},
            blank_is_unknown=not (tool or any(own.values())),
            exact=exact,
        )
        details = {name: at for name, at in details.items() if name not in STATED}
    else:
        details = {**details, **stated_beside(roles, answers[0])}
    more, has_content = _detail_reader(sheet, details), roles.has_content
    rows = ItemRows(roles, repeats=True, known=known, predicted=predicted)

    def read(cells: Cells, item: str | None) -> ForeignAnswer | str:
        if refused and (reason := refused(cells)):
            return reason
        label = responses = None
        if read_responses is None:
            label = read_label(cells[answers[0]])
        elif (responses := read_responses(cells)) is None:
            return NOT_CHOSEN
        cell = cells[who]
        labeler = cell.strip() or None if cell.__class__ is str else as_name(cell, who_name)
        if labeler is None:
            if label is None and not any(r.value is not None for r in (responses or {}).values()):
                return "nobody has answered"
            raise InvalidInput(f"the answer has no labeler in column {who_name!r}")
        if item is None:
            if has_content:
                return NO_ITEM
            raise InvalidInput("the answer names no item")
        if not (details or tool or named):
            return ForeignAnswer(item, prefix + labeler, label, label is not None)
        fields = more(cells)
        if named and (responses or fields.get("broken") or fields.get("comment") or exact):
            return ForeignAnswer(item, prefix + labeler, answers=responses, **fields)
        if named or (tool and label is None and "sure" not in fields):
            return NO_CLASS
        if fields.setdefault("sure", label is not None) and label is None:
            raise InvalidInput("a sure answer needs a label")
        return ForeignAnswer(item, prefix + labeler, label, **fields)

    def each_row(ledger: Ledger) -> Iterator[tuple[int, ForeignAnswer]]:
        for number, cells, item in rows.with_ids():
            try:
                found = read(cells, item)
            except SeveralClasses:
                found = SEVERAL
            except InvalidInput as error:
                raise sheet.error(number, error) from None
            if isinstance(found, str):
                ledger.leave_out("answers", found, number)
            else:
                yield number, found

    return rows.reading(tool or "answers", whole(roles, each_row))


def stated_beside(roles: Roles, column: int) -> dict[str, int]:
    """The columns such as `topic.sure`, in which an answers export has each response's doubts."""
    names = roles.sheet.names
    wanted = ((field, f"{names[column]}.{field}") for field in STATED)
    return {field: names.index(name) for field, name in wanted if name in names}


def _detail_reader(sheet: Sheet, details: Mapping[str, int]) -> Callable[[Cells], dict[str, Any]]:
    columns = [(at, sheet.names[at], field, DETAILS[field]) for field, at in details.items()]
    return lambda cells: {
        field: value
        for at, name, field, parse in columns
        if cells[at] not in (None, "") and (value := parse(cells[at], name)) is not None
    }


def varies_by_item(roles: Roles, column: int, share: float = 0, *, blanks: bool = False) -> bool:
    """Whether over this share of the items have rows that differ here, as answers do."""
    item = roles.all("id") or roles.all(*SHOWN)
    pairs = {
        (
            str([cells[at] for at in item]),
            str(cells[column] or "") if blanks else str(cells[column]),
        )
        for _, cells in roles.sheet.sample
        if blanks or cells[column] not in (None, "")
    }
    return len(pairs) > (1 + share) * len(dict(pairs))
