"""Amazon Mechanical Turk's batch results, with `Input.` and `Answer.` columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from whoknows.errors import InvalidInput
from whoknows.formats.columns import work
from whoknows.formats.columns.long import NO_ANSWER
from whoknows.formats.names import listed
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Sheet


def recognises(source: InputFile, sheet: Sheet) -> bool:
    own = any(work.column(sheet, name) is not None for name in ("HITId", "AssignmentStatus"))
    signed = own or any(name.startswith("Input.") for name in sheet.names)
    return signed and work.is_platforms(source, sheet, ["WorkerId"], work.prefixed(sheet, "answer"))


def read(source: InputFile, original: Sheet) -> Reading:
    sheet = _with_choices(_with_form_fields(original))
    roles = work.open_work(source, sheet, "HITId", "WorkerId")
    inputs = work.prefixed(sheet, "input")
    parts = {*_buttons(sheet), work.column(sheet, "Answer.taskAnswers")}
    answers = [at for at in work.prefixed(sheet, "answer") if at not in parts]
    # A crowd-classifier sends its value as `NAME.label`, or as `NAME.labels` if it takes several.
    roles.titles |= {at: re.sub(r"\.labels?$", "", roles.title(at)) for at in answers}
    questions = work.choose_questions(roles, answers)
    # A batch may put several items in one HIT, as Input.text2 beside Answer.label2.
    numbered = [at for at in inputs if sheet.names[at][-1].isdigit()]
    if numbered[1:] and re.search(r"\d", "".join(roles.names(questions))) and not roles.has_content:
        message = f"Which of {listed(roles.names(numbered))} was asked about? Name it with `text`."
        raise roles.ask(message, "text", numbered)
    status, marked = work.cell_of(sheet, "AssignmentStatus"), work.cell_of(sheet, "Reject")

    def refused(cells: Cells) -> str | None:
        return NO_ANSWER.get("rejected" if marked(cells) else status(cells))

    details = {"seconds": work.column(sheet, "WorkTimeInSeconds")}
    return work.read_work(roles, "MTurk", questions, inputs, details=details, refused=refused)


def _with_form_fields(sheet: Sheet) -> Sheet:
    """A crowd-form sends all of its fields as one cell of JSON."""
    at = work.column(sheet, "Answer.taskAnswers")
    if at is None:
        return sheet

    def fields(cell: Any) -> dict[str, Any]:
        try:
            forms = msgspec.json.decode(cell or "[]", type=list[dict[str, Any]])
        except (msgspec.DecodeError, TypeError, RecursionError):
            raise InvalidInput(
                "column 'Answer.taskAnswers' is not a list of JSON objects"
            ) from None
        return dict(pair for form in forms for pair in _flat("Answer", form))

    parsed = sheet.extended([""], lambda _, cells: [fields(cells[at])])
    names = list(dict.fromkeys(name for _, cells in parsed.rows() for name in cells[-1]))
    return sheet.extended(names, lambda _, cells: list(map(fields(cells[at]).get, names)))


def _flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and name.count(".") < 3:
        for inner, entry in value.items():
            yield from _flat(f"{name}.{inner}", entry)
    else:
        yield name, value


def _buttons(sheet: Sheet) -> dict[int, tuple[str, str]]:
    """Each radio button has a column of true and false: `Answer.QUESTION.CLASS` or `.CLASS.on`."""
    found = {}
    for at in work.prefixed(sheet, "answer"):
        question, _, choice = sheet.names[at][len("Answer.") :].rpartition(".")
        if question and {str(cell).lower() for cell in sheet.values(at)} <= {"true", "false"}:
            found[at] = ("choice", question) if choice == "on" else (question, choice)
    return found


def _with_choices(sheet: Sheet) -> Sheet:
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for at, (question, choice) in _buttons(sheet).items():
        groups[f"Answer.{question}"][at] = choice

    def chosen(_: int, cells: Cells) -> Cells:
        on = {at for at, cell in enumerate(cells) if str(cell).lower() == "true"}
        return [[group[at] for at in group if at in on] or None for group in groups.values()]

    return sheet.extended(list(groups), chosen) if groups else sheet
