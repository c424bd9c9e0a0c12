"""What the tools' files share: a row for each piece of work, with inputs and questions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final

from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.columns.content import find_content, is_prose
from whoknows.formats.columns.known import Known, Truth
from whoknows.formats.columns.labels import (
    BLANKS,
    SeveralClasses,
    label_counter,
    label_reader,
    value_reader,
)
from whoknows.formats.columns.long import read_long, varies_by_item
from whoknows.formats.columns.predictions import Predicted
from whoknows.formats.columns.questions import (
    by_question,
    claim,
    is_items,
    named_columns,
    question_of,
)
from whoknows.formats.columns.roles import Roles
from whoknows.formats.names import key, listed
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Row, Sheet

NO_QUESTION: Final = "answer"
"""The empty column of a file in which nobody has answered."""
_BLANK: Final = BLANKS | {"None"}
_REMARK: Final = re.compile("comment|feedback|remark|reason")


def has_columns(source: InputFile, sheet: Sheet, *wanted: str) -> bool:
    """A column that the user keeps as meta does not count, so the file is read as a plain table."""
    return {*map(key, wanted)} <= {*map(key, sheet.names)} - {*map(key, source.options.keep)}


def prefixed(sheet: Sheet, word: str) -> list[int]:
    """Columns such as `Input.text`, also after R or a database has respelled them."""
    pattern = re.compile(f"(?i:{word})[.:].|({word.title()}|{word.upper()})_.")
    return [at for at, name in enumerate(sheet.names) if pattern.match(name)]


def is_platforms(source: InputFile, sheet: Sheet, workers: list[str], answers: list[int]) -> bool:
    """A platform's file without its workers is a plain table once the user names its answers."""
    options = source.options
    if any(column(sheet, name) is not None for name in workers):
        return bool(answers) and any(has_columns(source, sheet, name) for name in workers)
    return bool(answers and (options.labeler or not (options.label or options.keep)))


def column(sheet: Sheet, name: str) -> int | None:
    """By its exact name, or else as a spreadsheet's user may have retyped it."""
    if name in sheet.names:
        return sheet.names.index(name)
    return next((at for at, other in enumerate(sheet.names) if key(other) == key(name)), None)


def cell_of(sheet: Sheet, name: str) -> Callable[[Cells], str]:
    """From a row to this column's text in lower case, which is empty if there is no such column."""
    at = column(sheet, name)
    return lambda cells: (
        "" if at is None or str(cells[at]) in _BLANK else str(cells[at]).strip().lower()
    )


def open_work(source: InputFile, sheet: Sheet, id: str, *labelers: str) -> Roles:
    """The roles that the user gave, and the tool's id and labeler."""
    roles = Roles(source, sheet)
    for word in ("input", "answer", "output"):
        roles.titles |= {at: sheet.names[at][len(word) + 1 :] for at in prefixed(sheet, word)}
    for at in prefixed(sheet, "input"):
        roles.keys[at] = key(roles.title(at))
    roles.take_options()
    if roles.settle("id", [at for at in roles.free() if at == column(sheet, id)]) is None:
        # Two tasks may show the same query and differ in another input, such as its result.
        inputs = prefixed(sheet, "input")
        roles.identifying = [at for at in inputs if roles.keys[at] not in names.GOLD]
    named = [column(sheet, name) for name in labelers]
    if roles.settle("labeler", [at for at in roles.free() if at in named]) is None:
        raise roles.ask(
            "Which column says who answered? Name it with `labeler`. If none does, name the "
            "answers with `label` to take them as known, or with `keep` to set them aside.",
            "labeler",
            roles.free(),
        )
    return roles


def choose_questions(
    roles: Roles, candidates: Sequence[int], *, any_column: bool = True
) -> list[int]:
    """The columns of answers: those that are named after questions, or the only one that can be."""
    asked, sheet = roles.source.asked, roles.sheet
    chosen = [at for at in roles.all("label") if any_column or at in candidates]
    if asked.several or not chosen:
        claim(roles, "answer", named := named_columns(roles, candidates))
        chosen += named
    if not (chosen or asked.several):
        chosen = [_only_question(roles, candidates)]
    others = [at for at in roles.free() if at in candidates and sheet.values(at)]
    if others and not chosen:
        raise roles.ask(
            f"The file asks {listed(map(roles.title, others))}, and the project "
            f"{listed(q.name for q in asked.all)}. To read one column as the answers to one "
            "question, name them with `label` and `question`.",
            "label",
            others,
        )
    remarks = [at for at in others if key(roles.title(at)) in ("comment", "comments")]
    roles.give("detail", remarks[:1] if chosen and not any_column else ())
    if not asked.one_choice and (unread := [at for at in others if at in roles.free()]):
        roles.source.note(f"No answers are read from {listed(roles.names(unread), 5)}.")
    return chosen


def _only_question(roles: Roles, candidates: Sequence[int]) -> int:
    sheet, only = roles.sheet, roles.source.asked.only
    offered = [at for at in candidates if at in roles.free()]
    count, classes = (
        label_counter(roles.source),
        {c.casefold() for c in roles.source.options.classes},
    )
    filled = [at for at in offered if sheet.values(at)] or offered
    worded = [at for at in filled if is_prose(sheet, at) or _REMARK.search(roles.keys[at])]
    likely = (
        [at for at in filled if classes & count(sheet.values(at)).keys()]
        or [at for at in filled if (at in worded) == bool(only and not only.has_consensus)]
        or filled
    )
    if len(likely) != 1:
        among = f" among {listed(roles.names(likely))}" if likely else ""
        message = f"Which column{among} holds the answers? Name it with `label`."
        raise roles.ask(message, "label", likely or roles.free(), filled)
    return likely[0]


def split_inputs(roles: Roles, columns: Sequence[int]) -> tuple[list[int], list[int]]:
    """Columns that may be answers, and inputs, in a file whose names do not tell them apart."""
    # A text that was mended halfway through the job is still an input.
    prose = [at for at in columns if is_prose(roles.sheet, at)]
    differing = [at for at in columns if varies_by_item(roles, at, 0.5 if at in prose else 0)]
    asked = [at for at in named_columns(roles, columns) if not is_items(roles, at)]
    inputs = [at for at in columns if at not in differing and at not in asked]
    classes = [at for at in differing if at not in prose]
    unnamed = [at for at in inputs if roles.keys[at] not in (*names.TEXT, *names.IMAGE)]
    return sorted({*classes, *asked}) or unnamed, inputs


def known_from(
    roles: Roles, cells: Mapping[int, Callable[[Cells], Any]], gold: Callable[[Cells], Any] = bool
) -> Known | None:
    """`cells` gives the known value for each column of answers, and `gold` whether it is gold.

    Gold that accepts several classes of a choice checks nobody, so it is none.
    """
    source, named = roles.source, by_question(roles)
    questions = {at: question_of(roles, at) for at in cells} if named else {}
    readers = {
        at: value_reader(source, questions[at]) if named else label_reader(source) for at in cells
    }

    def known(row: Cells) -> Truth:
        values = {}
        for at, cell in cells.items():
            try:
                if (value := readers[at](cell(row))) is not None:
                    values[questions[at].name if named else ""] = value
            except SeveralClasses:
                source.note("A known label that accepts several classes is not read.")
        return (values or None) if named else values.get(""), bool(values and gold(row))

    return known if cells else None


def read_work(
    roles: Roles,
    tool: str,
    questions: Sequence[int],
    inputs: Sequence[int],
    *,
    details: Mapping[str, int | None] = {},
    refused: Callable[[Cells], str | None] | None = None,
    known: Known | None = None,
    predicted: Predicted | None = None,
) -> Reading:
    """The inputs make up the item. An old `label` among them is meta, and never an answer."""
    roles.give("answer", questions)
    roles.give("unused", set(roles.free()).difference(inputs))
    roles.settle("gold", roles.free(names.GOLD))
    roles.give("meta", roles.free((*names.LABEL, *names.LABEL_PERHAPS)))
    find_content(roles, all_shown=True)
    if not (roles.has_content or roles.all("id")):
        raise roles.ask("Which column says what was answered? Name it with `id`.", "id", inputs)
    known = None if roles.all("label", "gold") else known
    present = {name: at for name, at in details.items() if at is not None}
    if (comment := roles.one("detail")) is not None:
        present["comment"] = comment
    return read_long(
        roles, questions, present, tool, refused=refused, known=known, predicted=predicted
    )


@dataclass(frozen=True)
class Response:
    """One labeler's work on a task, in a file that nests them."""

    labeler: Any = None
    values: Mapping[str, Any] = field(default_factory=dict)
    """By question."""
    refused: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Unnested:
    """A table with the questions first, then the tasks' inputs, then the tool's own columns."""

    sheet: Sheet
    questions: range
    inputs: range
    own: Mapping[str, int]
    """`labeler`, `refused`, and the names in the responses' `more`."""

    def roles(self, source: InputFile, ids: Sequence[str] = ("id",)) -> Roles:
        roles = Roles(source, self.sheet)
        roles.take_options()
        roles.settle("labeler", [self.own["labeler"]])
        roles.settle("id", [at for at in roles.free(ids) if at in self.inputs])
        return roles

    def refused(self, cells: Cells) -> str | None:
        reason: str | None = cells[self.own["refused"]]
        return reason


Task = tuple[Mapping[str, Any], Sequence[Response]]


def unnest(sheet: Sheet, convert: Callable[[dict[str, Any]], Task]) -> Unnested:
    """One row for each response, and one for a task that has none."""

    def tasks() -> Iterator[tuple[int, Task]]:
        for number, cells in sheet.rows():
            try:
                yield number, convert(dict(zip(sheet.names, cells, strict=True)))
            except InvalidInput as error:
                raise sheet.error(number, error) from None

    questions: dict[str, Any] = {}
    inputs: dict[str, Any] = {}
    more: dict[str, Any] = {}
    for _, (fields, responses) in tasks():
        inputs.update(fields)
        for response in responses:
            questions.update(response.values)
            more.update(response.more)
    questions = questions or {NO_QUESTION: None}

    def rows() -> Iterator[Row]:
        for number, (fields, responses) in tasks():
            shared = list(map(fields.get, inputs))
            for r in responses or [Response()]:
                own = (r.labeler, r.refused, *map(r.more.get, more))
                yield number, [*map(r.values.get, questions), *shared, *own]

    own, end = ["labeler", "refused", *more], len(questions) + len(inputs)
    return Unnested(
        replace(sheet, names=[*questions, *inputs, *own], rows=rows, visible=end + 1, images=()),
        range(len(questions)),
        range(len(questions), end),
        {name: at for at, name in enumerate(own, end)},
    )
