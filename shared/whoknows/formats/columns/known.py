"""What a row says is known of its item: a class or a value for each question, and if it is gold."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from whoknows.domain.items import Item
from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats.cells import FLAGS, as_flag
from whoknows.formats.columns.labels import label_reader, value_reader
from whoknows.formats.columns.questions import by_question, values_in
from whoknows.formats.columns.roles import Roles
from whoknows.formats.source import Cells, Sheet

Truth = tuple[str | dict[str, Any] | None, bool]
"""The class of a project's one choice, or else values by question; and whether that is gold."""
Known = Callable[[Cells], Truth]


def known_in_columns(roles: Roles) -> Known | None:
    if not roles.all("label", "gold"):
        return None
    objects = any(_holds_objects(roles, column) for column in roles.all("label"))
    return _values(roles) if objects or by_question(roles) else _one_class(roles)


def knowing(item: Item, truth: Truth) -> Item:
    known, gold = truth
    if isinstance(known, dict):
        return replace(item, labels=known, gold=gold)
    return replace(item, label=known, gold=gold)


def together(earlier: Truth, later: Truth) -> Truth:
    """What two rows say of one item."""
    if isinstance(earlier[0], dict) and isinstance(later[0], dict):
        return _agreeing([*earlier[0].items(), *later[0].items()]), earlier[1] or later[1]
    _agreeing([("label", earlier[0]), ("label", later[0])])
    return earlier


def _agreeing(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        first = values.setdefault(name, value)
        if first != value and not (isinstance(value, list) and sorted(first) == sorted(value)):
            raise InvalidInput(f"the item's true {name} is both {first!r:.60} and {value!r:.60}")
    return values


def _one_class(roles: Roles) -> Known:
    label_at, gold_at, sheet = roles.one("label"), roles.one("gold"), roles.sheet
    read_label = label_reader(roles.source, exact=sheet.exported)
    flags = label_at is not None and gold_at is not None and _holds_flags(sheet, label_at, gold_at)

    def read(cells: Cells) -> Truth:
        label = None if label_at is None else read_label(cells[label_at])
        if gold_at is None or (cell := cells[gold_at]) in (None, ""):
            return label, False
        if (flags or isinstance(cell, bool)) and (word := str(cell).strip().lower()) in FLAGS:
            return label, FLAGS[word]
        gold = read_label(cell)
        if gold and label not in (None, gold):
            raise InvalidInput(f"the label is {label!r:.60} but the gold label is {gold!r:.60}")
        return gold or label, gold is not None

    return read


def _values(roles: Roles) -> Known:
    sheet, asked, labels = roles.sheet, roles.source.asked, roles.all("label")
    flags = [
        c
        for c in roles.all("gold")
        if labels and c not in roles.questions and _holds_flags(sheet, labels[0], c, asked.several)
    ]
    objects = [c for c in labels if _holds_objects(roles, c)]
    known = values_in(roles, (c for c in labels if c not in objects), exact=sheet.exported)
    golden = values_in(roles, (c for c in roles.all("gold") if c not in flags))
    readers = {q.name: value_reader(roles.source, q) for q in asked.all}

    def entry(name: str, cell: Any) -> tuple[Question, Any]:
        if (question := asked.named(name)) is None:
            raise InvalidInput(f"there is no question {name!r:.60}")
        return question, readers[question.name](cell)

    def read(cells: Cells) -> Truth:
        gold = [found for value in golden if (found := value(cells)) and found[1] is not None]
        given = [*filter(None, (value(cells) for value in known)), *gold]
        given += (entry(*pair) for c in objects for pair in dict(cells[c] or {}).items())
        values = _agreeing([(q.name, value) for q, value in given if value is not None])
        flagged = any(as_flag(cells[c], sheet.names[c]) for c in flags)
        return values or None, bool(gold) or flagged

    return read


def _holds_objects(roles: Roles, column: int) -> bool:
    """As in the REST call, where an item's `labels` has its values by question."""
    cells = roles.sheet.values(column)
    named = roles.source.asked.named
    return bool(cells) and all(isinstance(cell, dict) and any(map(named, cell)) for cell in cells)


def _holds_flags(sheet: Sheet, label_at: int, gold_at: int, several: bool = False) -> bool:
    """Yes and no are flags, unless they are classes too and a yes stands without a label."""
    pairs = [(str(cells[label_at] or ""), str(cells[gold_at] or "")) for _, cells in sheet.sample]
    alike = not several and {label for label, _ in pairs} <= {"", *FLAGS}
    return all(
        gold.strip().lower() in FLAGS and not (FLAGS[gold.strip().lower()] and not label and alike)
        for label, gold in pairs
        if gold.strip()
    )
