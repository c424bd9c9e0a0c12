"""Tables of answers: long, with one row for each, or wide, with one column for each labeler."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final

import msgspec

from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.cells import as_flag, as_name, as_number, as_text, class_speller
from whoknows.formats.item_rows import Cells, ItemRows, at_row
from whoknows.formats.reading import ForeignAnswer, Layout, Reading
from whoknows.formats.roles import SHOWN, Roles, find_own_id, find_shown

_ITEM: Final = ("item", "task", "itemid", "taskid", "unitid", "id", "questionid", "example")
_ONE_LABELER: Final = re.compile(rf"({'|'.join(names.LABELER)})(\d+|[a-z])|a0\d{{3}}")
_WHOLE: Final = re.compile(r"-?\d+\.0")


def _measure(cell: Any, column: str) -> float | None:
    text = as_name(cell, column)
    number = as_number(text and text.replace(",", "."), column, ".")
    if text and number is None:
        raise InvalidInput(f"column {column!r} should be a number, not {text!r:.60}")
    return number


def _probabilities(cell: Any, column: str) -> dict[str, float]:
    try:
        if isinstance(cell, str):
            return msgspec.json.decode(cell, type=dict[str, float])
        return msgspec.convert(cell, dict[str, float])
    except msgspec.DecodeError:
        raise InvalidInput(f"column {column!r} should map classes to numbers") from None


_DETAILS: Final[dict[str, tuple[str, Callable[[Any, str], Any]]]] = {
    "sure": ("sure", as_flag),
    "confidence": ("confidence", _measure),
    "seconds": ("seconds", _measure),
    "leadtime": ("seconds", _measure),
    "probabilities": ("probabilities", _probabilities),
    "difficulty": ("difficulty", _measure),
    "verdict": ("verdict", as_name),
    "harderthan": ("harder_than", as_text),
    "easierthan": ("easier_than", as_text),
    "answeredat": ("answered_at", as_name),
    "purpose": ("purpose", as_name),
    "overbudget": ("over_budget", as_flag),
    "excluded": ("excluded", as_flag),
}
"""From a column's name to the answer's field that it fills, and how."""


def is_long(roles: Roles) -> bool:
    if roles.all("labeler"):
        return True
    labelled = roles.all("label") or roles.free(names.ANSWER)
    about = roles.all("id") or any(map(roles.all, SHOWN))
    about = about or roles.free((*_ITEM, *names.TEXT, *names.IMAGE, *names.AUDIO))
    return bool(roles.free(names.LABELER) and labelled and about)


def read_long(roles: Roles, tool: str = "answers", *, blank_is_answer: bool = True) -> Reading:
    """One answer a row. A blank label is "I don't know", unless the tool means a skip by it."""
    sheet = roles.sheet
    who = roles.settle("labeler", roles.free(names.LABELER))
    what = roles.settle("label", roles.free((*names.ANSWER, *names.LABEL)))
    roles.settle("id", roles.free(_ITEM))
    find_shown(roles)
    find_own_id(roles, repeats=True)
    has_items = any(map(roles.all, (*SHOWN, "feature")))
    if who is None or what is None or not (has_items or roles.all("id")):
        raise InvalidInput(
            f"Answers need an item, a labeler and a label, but the columns are "
            f"{names.listed(sheet.names)}. Name them with the id, labeler and label options."
        )
    details = [(c, sheet.names[c], *_DETAILS[roles.keys[c]]) for c in roles.free(list(_DETAILS))]
    roles.give("answer", [what, *(column for column, *_ in details)])
    if has_items:
        roles.settle("gold", roles.free(names.GOLD))
        roles.give("meta", roles.free())
    rows, id_at = ItemRows(roles), roles.one("id")
    spell = class_speller(roles.source.options.classes)
    who_name, what_name = sheet.names[who], sheet.names[what]

    def item_id(cells: Cells) -> str:
        if has_items:
            return rows.id(cells)
        if id_at is None or not (given := as_text(cells[id_at], "item")):
            raise InvalidInput("the answer names no item")
        return given

    def answers() -> Iterator[tuple[int, ForeignAnswer]]:
        for number, cells in sheet.rows():
            try:
                labeler, label = as_name(cells[who], who_name), as_name(cells[what], what_name)
                if label is None and not (labeler and blank_is_answer):
                    continue
                if labeler is None:
                    raise InvalidInput(f"the answer has no labeler in column {who_name!r}")
                label = label and spell(label)
                if not details:
                    yield number, ForeignAnswer(item_id(cells), labeler, label, label is not None)
                    continue
                more = {
                    field: value
                    for at, name, field, read in details
                    if cells[at] not in (None, "") and (value := read(cells[at], name)) is not None
                }
                if more.setdefault("sure", label is not None) and label is None:
                    raise InvalidInput("a sure answer needs a label")
                yield number, ForeignAnswer(item_id(cells), labeler, label, **more)
            except InvalidInput as error:
                raise at_row(number, error) from None

    if blank_is_answer:
        roles.source.note('Each row is one answer. A blank label is "I don\'t know".')
    return with_answers(roles, rows, tool, answers)


def is_wide(roles: Roles) -> bool:
    """Whether columns are named like labelers, or hold nothing but classes beside an `item`."""
    if roles.all("feature"):
        return False
    if sum(bool(_ONE_LABELER.fullmatch(roles.keys[column])) for column in roles.free()) > 1:
        return True
    if roles.keys[0] not in ("item", "task") or roles.all("label") or roles.free(names.LABEL):
        return False
    sheet, classes = roles.sheet, roles.source.options.classes
    values = {str(value) for column in roles.free() if column for value in sheet.values(column)}
    return len(sheet.names) > 2 and bool(values) and values <= set(classes)


def read_wide(roles: Roles) -> Reading:
    """One row for each item. A blank cell means that this labeler was not asked."""
    sheet = roles.sheet
    roles.settle("id", roles.free(_ITEM))
    find_own_id(roles)
    id_at = roles.settle("id", roles.free(names.ROW_NUMBER))
    roles.settle("label", roles.free(names.LABEL))
    roles.settle("gold", roles.free(names.GOLD))
    find_shown(roles)
    has_items = any(map(roles.all, (*SHOWN, "feature")))
    labelers = _labeler_columns(roles)
    if len(labelers) < 2 and roles.source.options.format != "cleanlab":
        raise InvalidInput(
            f"The columns {names.listed(sheet.names)} hold no answers. Those need the columns "
            "item, labeler and label, or one column for each labeler."
        )
    roles.give("answer", labelers)
    roles.give("meta", roles.free())
    rows, spell = ItemRows(roles), class_speller(roles.source.options.classes)
    roles.source.note("Each answer column is one labeler. A blank means that they were not asked.")
    if id_at is None and not has_items:
        roles.source.note("There is no id column, so items are numbered from 0.")

    def answers() -> Iterator[tuple[int, ForeignAnswer]]:
        items = rows.each() if has_items else None
        for position, (number, cells) in enumerate(sheet.rows()):
            item = next(items)[1].id if items else str(position)
            try:
                if (
                    id_at is not None
                    and not items
                    and not (item := as_text(cells[id_at], "item") or "")
                ):
                    raise InvalidInput("the answers name no item")
                for column in labelers:
                    if (cell := cells[column]) == "" or cell is None:
                        continue
                    if label := _wide_label(cell, sheet.names[column], roles):
                        yield number, ForeignAnswer(item, sheet.names[column], spell(label))
            except InvalidInput as error:
                raise at_row(number, error) from None

    return with_answers(roles, rows, "cleanlab", answers, repeats=False)


def _labeler_columns(roles: Roles) -> list[int]:
    """All that are free. But beside columns named like labelers, others must share their labels."""
    free = roles.free()
    named = [column for column in free if _ONE_LABELER.fullmatch(roles.keys[column])]
    if len(named) < 2:
        return free
    values = {column: set(map(str, roles.sheet.values(column))) for column in free}
    labels = set[str]().union(*(values[column] for column in named))
    return [column for column in free if column in named or values[column] & labels]


def _wide_label(cell: Any, column: str, roles: Roles) -> str | None:
    """pandas turns whole numbers into 1.0 in a column with blanks, and may spell the blanks."""
    label = as_name(cell, column)
    if label is None or label in roles.source.options.classes:
        return label
    if label in ("NaN", "nan", "NA", "<NA>"):
        return None
    return label[:-2] if _WHOLE.fullmatch(label) else label


def with_answers(
    roles: Roles,
    rows: ItemRows,
    tool: str,
    answers: Callable[[], Iterator[tuple[int, ForeignAnswer]]],
    *,
    repeats: bool = True,
) -> Reading:
    """A reading of answers, and of items too where the file has their content."""
    source, format = roles.source, f"{roles.sheet.format} ({tool})"
    reading = partial(Reading, progress=source.progress, answers=answers)
    if not any(map(roles.all, (*SHOWN, "feature"))):
        return reading(Layout(format=format, columns=roles.described(), notes=source.notes))
    return reading(rows.layout(format), items=rows.once_each if repeats else rows.each)
