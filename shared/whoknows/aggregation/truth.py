"""The true values of collected items, against which their labels can be scored."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from whoknows.aggregation.indexing import Indexed
from whoknows.domain.questions import Question, Questions, naming
from whoknows.errors import InvalidInput
from whoknows.formats import Ledger, ReadOptions, read
from whoknows.formats.columns.labels import class_speller
from whoknows.learning.arrays import NONE, Ints

Truth = list[list[Any]]
"""For each question, each item's value or None. It need not be one that anybody could answer."""


def read_truth(path: Path, indexed: Indexed, chosen: list[str]) -> Truth:
    """`chosen` names the questions that were read, if not all of them were."""
    questions, row_of = indexed.questions, {id: at for at, id in enumerate(indexed.items)}
    truth: Truth = [[None] * len(row_of) for _ in questions]
    if indexed.responses:
        reading = read(path, path.name, ReadOptions(question=chosen), questions=questions)
    else:  # An item must have content, and the label is all that these rows have.
        reading = read(path, path.name, ReadOptions(id="item", text=["label"]))
    spell = class_speller(questions[0].classes.names)
    for row, item in reading.items(Ledger()):
        if item.id not in row_of:
            raise InvalidInput(f"Row {row} of {path.name}: there is no item {item.id!r:.80}.")
        label = item.label if indexed.responses else item.text
        values = item.labels or ({questions[0].name: spell(label)} if label else {})
        for place, value in questions.placed(values).items():
            with naming(f"Row {row} of {path.name}"):
                truth[place][row_of[item.id]] = _as_shown(questions[place], value)
    scored = (own for own, q in zip(truth, questions, strict=True) if q.has_consensus)
    if all(value is None for values in scored for value in values):
        raise InvalidInput(f"{path.name} gives no item a label.")
    return truth


def _as_shown(question: Question, value: Any) -> Any:
    with suppress(InvalidInput):
        return question.show(question.read(value))
    if not (question.classes.names or isinstance(value, int | float)):
        question.read(value)  # A class may be new, and a number off the scale, but no more.
    return value


def codes_of(truth: Truth, questions: Questions) -> Ints:
    """A row for each item, as a judge would answer it."""
    codes = np.full((len(truth[0]), len(questions)), NONE, object)
    for question, values, column in zip(questions, truth, codes.T, strict=True):
        with naming(question.name):
            read = question.read_prediction if question.has_consensus else question.read
            column[:] = [NONE if value is None else read(value) for value in values]
    return codes
