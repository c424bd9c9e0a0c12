"""Answers to questions by name, which a table may spread over several columns or rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Final

from msgspec.structs import replace

from whoknows.errors import InvalidInput
from whoknows.formats.columns.items import Answers
from whoknows.formats.columns.questions import values_in
from whoknows.formats.columns.roles import Roles
from whoknows.formats.ledger import Ledger
from whoknows.formats.reading import REPEATED, ForeignAnswer, ForeignResponse
from whoknows.formats.source import Cells

Stated = Callable[[Cells], dict[str, Any]]
"""From a row to what it says beside a value: `sure`, `confidence` and `probabilities`."""

STATED: Final = ("sure", "confidence", "probabilities")
_CONTRADICTS: Final = "an earlier row has another answer by this labeler"


def response_reader(
    roles: Roles, stated: Mapping[int, Stated], *, blank_is_unknown: bool, exact: bool
) -> Callable[[Cells], dict[str, ForeignResponse] | None]:
    """`stated` has each column of values. A row about a question that was not chosen gives None.

    A blank that is not "I don't know" leaves its question unanswered.
    """
    columns = list(zip(values_in(roles, stated, exact=exact), stated.values(), strict=True))
    in_rows = bool(roles.all("question"))

    def read(cells: Cells) -> dict[str, ForeignResponse] | None:
        responses = {}
        for read_value, read_stated in columns:
            if (found := read_value(cells)) is None:
                return None
            (question, value), said = found, read_stated(cells)
            if value is None and said.get("sure"):
                if not question.takes_several:
                    raise InvalidInput(f"a sure answer to {question.name!r} needs a value")
                value = []
            expected = blank_is_unknown and (question.required or in_rows)
            if value is not None or (question.has_consensus and (expected or "sure" in said)):
                said.setdefault("sure", value is not None)
                responses[question.name] = ForeignResponse(value, **said)
        return responses

    return read


def whole(roles: Roles, answers: Answers) -> Answers:
    """Where each row names a question, a labeler's rows on one item are one answer."""
    return (lambda ledger: _merged(answers(ledger), ledger)) if roles.all("question") else answers


def _merged(
    answers: Iterable[tuple[int, ForeignAnswer]], ledger: Ledger
) -> Iterator[tuple[int, ForeignAnswer]]:
    """Each has the number of its first row."""
    found: dict[tuple[str, str], tuple[int, ForeignAnswer]] = {}
    for number, answer in answers:
        first, earlier = found.setdefault((answer.item, answer.labeler), (number, answer))
        if earlier is answer:
            continue
        had, more = earlier.answers or {}, answer.answers or {}
        if twice := had.keys() & more.keys():
            same = all(had[name] == more[name] for name in twice)
            ledger.leave_out("answers", REPEATED if same else _CONTRADICTS, number)
            continue
        comments = dict.fromkeys(filter(None, (earlier.comment, answer.comment)))
        found[answer.item, answer.labeler] = (
            first,
            replace(
                earlier,
                answers=had | more,
                comment="\n".join(comments) or None,
                broken=earlier.broken or answer.broken,
            ),
        )
    yield from found.values()
