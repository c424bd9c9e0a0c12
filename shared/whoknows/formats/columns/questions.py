"""Which question a cell speaks of: its column is named after it, or its row names it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Final

from whoknows.domain import limits
from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.cells import is_blank
from whoknows.formats.columns.content import is_prose
from whoknows.formats.columns.labels import value_reader
from whoknows.formats.columns.roles import Roles
from whoknows.formats.names import key, listed
from whoknows.formats.reading import SHOWN, OpenOption, Role, Unclear
from whoknows.formats.source import Cells

Value = Callable[[Cells], tuple[Question, Any] | None]
"""From a row to a cell's question and value, or to None if that question was not chosen."""

NOT_CHOSEN: Final = "it is about another question"


def claim_columns(roles: Roles) -> None:
    """In a plain table: a column that names questions, or else those that are named after them."""
    asked = roles.source.asked
    _find_question_column(roles)
    if roles.all("question"):
        return
    theirs = [column for column in roles.free() if not is_items(roles, column)]
    roles.give("meta", [column for column in theirs if roles.keys[column] in asked.unchosen])
    if not (asked.only and roles.all("label")):
        claim(roles, "label", named_columns(roles, theirs))
    for column in () if asked.one_choice else roles.free():
        if (within := asked.within(roles.title(column))) and key(within[1]) in names.GOLD:
            claim(roles, "gold", {column: within[0]})


def named_columns(roles: Roles, among: Iterable[int]) -> dict[int, Question]:
    """Those that are free and named after a question. Any table may have a `label` column."""
    asked, free = roles.source.asked, set(roles.free())
    found: dict[str, tuple[int, Question]] = {}
    for column in among:
        question = asked.named(title := roles.title(column)) if column in free else None
        usual = asked.one_choice and key(title) in (*names.LABEL, *names.ANSWER)
        if question and not usual and (question.name not in found or question.name == title):
            found[question.name] = column, question
    return dict(found.values())


def is_items(roles: Roles, column: int) -> bool:
    """Whether the item needs a column that has a question's name, such as `id` or `comment`."""
    source, name = roles.source, roles.keys[column]
    if not (source.asked.named(roles.title(column)) or name in source.asked.unchosen):
        return False
    if f"{roles.sheet.names[column]}.sure" in roles.sheet.names:
        return False
    others = [c for c in roles.free() if c != column]
    answers = roles.all("labeler") or roles.free(names.LABELER)
    if name in map(key, (*(source.fields or ()), *source.asked.pair)):
        return not answers
    if name in names.ID:
        return not any(roles.keys[c] in names.ID for c in others)
    shown = (*names.TEXT, *names.IMAGE, *names.AUDIO)
    if name not in shown or roles.all(*SHOWN) or answers:
        return False
    alone = not any(roles.keys[c] in shown or is_prose(roles.sheet, c) for c in others)
    return name == "text" or (alone and is_prose(roles.sheet, column))


def claim(roles: Roles, role: Role, columns: dict[int, Question]) -> None:
    roles.give(role, columns)
    roles.questions.update(columns)


def _find_question_column(roles: Roles) -> None:
    asked = roles.source.asked

    def names_questions(column: int) -> bool:
        cells = roles.sheet.values(column)
        if roles.keys[column] in names.QUESTION:
            # In a file that is sorted by question, the chosen one may begin far down.
            later = (row[column] for _, row in roles.sheet.rows()) if asked.chosen else ()
            return any(map(asked.named, chain(cells, later)))
        plain = roles.keys[column] in (*names.ANSWER, *names.USUAL) or asked.named(
            roles.keys[column]
        )
        return bool(cells) and not plain and all(map(asked.named, cells))

    if asked.several or asked.chosen or (asked.only and roles.free(names.QUESTION)):
        roles.settle("question", list(filter(names_questions, roles.free())))


def refuse_unknown_questions(roles: Roles, item: Sequence[int]) -> None:
    """In a table of answers, an item with several values under `question` is asked each.

    Only for one choice is a short `question` that stays the same taken for the item's text.
    """
    for column in () if roles.all("question") or not item else roles.free(names.QUESTION)[:1]:
        found: dict[str, str] = {}
        first: dict[int, str] = {}
        shown = roles.keys[column] in map(key, roles.source.fields or ())
        several = not (roles.source.asked.one_choice or shown or is_prose(roles.sheet, column))
        for _, cells in roles.sheet.rows():
            if not is_blank(cell := cells[column]):
                name = found.setdefault(key(cell), str(cell).strip())
                several |= first.setdefault(hash(str([cells[c] for c in item])), name) != name
                if len(found) > limits.QUESTIONS:
                    return
        if several and found:
            raise Unclear(
                f"The file asks the questions {listed(found.values())}. Make a project with "
                "these questions, or for a project that has only one, choose it with `question`. "
                "If they are part of the items, name each column to show with `field`.",
                OpenOption(option="question", choices=list(found.values())),
                roles.layout(),
                questions=list(found.values()),
            )


def by_question(roles: Roles) -> bool:
    """Whether values are given under their questions' names."""
    return not roles.source.asked.one_choice or bool(roles.all("question"))


def question_of(roles: Roles, column: int) -> Question:
    asked, name = roles.source.asked, roles.title(column)
    within = asked.within(name)
    question = (
        roles.questions.get(column) or asked.only or asked.named(name) or (within and within[0])
    )
    if not question:
        raise Unclear(
            f"Which question is column {name!r:.60} about? Name it with `question`, or set the "
            f"column aside with `keep`. The questions are {listed(q.name for q in asked.all)}.",
            OpenOption(option="question", choices=[q.name for q in asked.all]),
            roles.layout(),
        )
    return question


def question_reader(roles: Roles, column: int) -> Callable[[Cells], Question | None]:
    """From a row to the question that this column speaks of there, if it is among those chosen."""
    asked, naming = roles.source.asked, roles.one("question")
    if naming is None:
        fixed = question_of(roles, column)
        return lambda _: fixed

    def read(cells: Cells) -> Question | None:
        cell = cells[naming]
        if (question := asked.named(cell)) or (asked.chosen and not is_blank(cell)):
            return question
        if is_blank(cell):
            raise InvalidInput(f"column {roles.sheet.names[naming]!r:.60} names no question")
        raise InvalidInput(
            f"there is no question {cell!r:.60}; the project has "
            f"{listed(q.name for q in asked.all)}. To read only those, name each with `question`"
        )

    return read


def values_in(roles: Roles, columns: Iterable[int], *, exact: bool = False) -> list[Value]:
    """An `exact` file was written by whoknows, so that every word in it is a class."""
    readers = {q.name: value_reader(roles.source, q, exact=exact) for q in roles.source.asked.all}

    def value(column: int) -> Value:
        ask = question_reader(roles, column)
        return lambda cells: (q, readers[q.name](cells[column])) if (q := ask(cells)) else None

    return list(map(value, columns))
