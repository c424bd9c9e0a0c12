"""Toloka's assignments, with `INPUT:`, `OUTPUT:`, `GOLDEN:` and `ASSIGNMENT:` columns."""

from operator import itemgetter
from typing import Final

from whoknows.formats.columns import work
from whoknows.formats.columns.long import NO_ANSWER
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Sheet

_ACCEPTED: Final = ("approved", "accepted", "submitted", "")
_WORKERS: Final = ["ASSIGNMENT:worker_id", "ASSIGNMENT:user_id"]
_UNFINISHED: Final = "the work was not submitted"


def recognises(source: InputFile, sheet: Sheet) -> bool:
    signed = any(name.upper().startswith(("INPUT:", "ASSIGNMENT")) for name in sheet.names)
    return signed and work.is_platforms(source, sheet, _WORKERS, work.prefixed(sheet, "output"))


def read(source: InputFile, sheet: Sheet) -> Reading:
    # An assignment is a whole page of tasks, so without a task's id its content names it.
    roles = work.open_work(source, sheet, "ASSIGNMENT:task_id", *_WORKERS)
    questions = work.choose_questions(roles, work.prefixed(sheet, "output"))
    golden = {at: work.column(sheet, f"GOLDEN:{roles.title(at)}") for at in questions}
    status, inputs = work.cell_of(sheet, "ASSIGNMENT:status"), work.prefixed(sheet, "input")

    # A requester who reviews in the file marks an assignment, which is a page of tasks, with `-`.
    verdict = work.cell_of(sheet, "ACCEPT:verdict")
    assignment = work.cell_of(sheet, "ASSIGNMENT:assignment_id")
    reviewed = () if work.column(sheet, "ACCEPT:verdict") is None else sheet.rows()
    rejected = {assignment(cells) for _, cells in reviewed if verdict(cells) == "-"} - {""}

    def refused(cells: Cells) -> str | None:
        if verdict(cells) == "-" or assignment(cells) in rejected:
            return NO_ANSWER["rejected"]
        return None if status(cells) in _ACCEPTED else NO_ANSWER.get(status(cells), _UNFINISHED)

    known = work.known_from(roles, {at: itemgetter(c) for at, c in golden.items() if c is not None})
    return work.read_work(roles, "Toloka", questions, inputs, refused=refused, known=known)
