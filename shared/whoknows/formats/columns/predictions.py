"""A model's predictions, in a column beside the items that they speak of."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final, NamedTuple

from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats.columns.labels import SEVERAL, SeveralClasses, label_reader, value_reader
from whoknows.formats.columns.questions import NOT_CHOSEN, by_question, question_reader
from whoknows.formats.columns.roles import Roles
from whoknows.formats.ledger import Ledger
from whoknows.formats.names import listed
from whoknows.formats.numbers import as_measure
from whoknows.formats.reading import NO_ITEM, ForeignPrediction
from whoknows.formats.source import Cells


class Guess(NamedTuple):
    """A model's name, with the cells of its value and its confidence."""

    model: str
    cell: Any
    confidence: Any = None
    question: Question | None = None


Said = Guess | str
"""Or why it is no prediction."""
Predicted = Callable[[Cells], Iterable[Said]]

NOTHING_PREDICTED: Final = "the model gave no label"


def in_columns(roles: Roles) -> Predicted | None:
    """From the columns that the user has named."""
    source, columns, stated = roles.source, roles.all("prediction"), roles.one("confidence")
    if not columns:
        return None
    if columns[1:] and stated is not None:
        raise InvalidInput(
            "`confidence` speaks of one column of predictions. For several, name the column "
            "beside each after it, as `topic.confidence` is after `topic`."
        )
    models = [source.options.model or _model_name(roles, column) for column in columns]
    if not source.options.model:
        source.note(
            f"The model is called {listed(dict.fromkeys(models))}. For another name, set `model`."
        )
    beside = [confidence_beside(roles, column) if stated is None else stated for column in columns]
    asks = [question_reader(roles, column) if by_question(roles) else None for column in columns]

    def predicted(cells: Cells) -> Iterator[Said]:
        for model, at, sure, ask in zip(models, columns, beside, asks, strict=True):
            if (question := ask(cells) if ask else None) or not ask:
                yield Guess(model, cells[at], None if sure is None else cells[sure], question)
            else:
                yield NOT_CHOSEN

    return predicted


def confidence_beside(roles: Roles, column: int) -> int | None:
    name = f"{roles.sheet.names[column]}.confidence"
    return roles.sheet.names.index(name) if name in roles.sheet.names else None


def _model_name(roles: Roles, column: int) -> str:
    """That of the column, less the question's where there are several."""
    asked, name = roles.source.asked, roles.sheet.names[column]
    if asked.several and asked.named(name):
        return "model"
    within = asked.within(name) if asked.several else None
    return within[1] if within else name


def read_predictions(
    roles: Roles,
    predicted: Predicted,
    rows: Iterable[tuple[int, Cells, str | None]],
    ledger: Ledger,
) -> Iterator[tuple[int, ForeignPrediction]]:
    """`rows` come with their items' ids."""
    read_label, has_content = label_reader(roles.source), roles.has_content
    column = [*roles.names(roles.all("confidence")), "score"][0]

    readers = {q.name: value_reader(roles.source, q) for q in roles.source.asked.all}

    def read(item: str | None, guess: Guess) -> ForeignPrediction | str:
        model, cell, stated, question = guess
        try:
            label = (readers[question.name] if question else read_label)(cell)
        except SeveralClasses:
            return SEVERAL
        if label is None:
            return NOTHING_PREDICTED
        if item is None:
            if has_content:
                return NO_ITEM
            raise InvalidInput("the prediction names no item")
        return ForeignPrediction(
            item, model, label, as_measure(stated, column), question.name if question else None
        )

    last = None
    for number, cells, item in rows:
        if number == last:  # A tool's task has been spread over a row for each of its answers.
            continue
        last = number
        try:
            found = [s if isinstance(s, str) else read(item, s) for s in predicted(cells)]
        except InvalidInput as error:
            raise roles.sheet.error(number, error) from None
        for one in found:
            if isinstance(one, str):
                ledger.leave_out("predictions", one, number)
            else:
                yield number, one
