"""A model favours a field for its name as well as for its place, so both follow the shuffle."""

from collections.abc import Sequence

from whoknows.schemas.answers import Answer
from whoknows.schemas.items import ShownItem
from whoknows.schemas.questions import ShownQuestion


def renamed(questions: Sequence[ShownQuestion], item: ShownItem) -> ShownItem | None:
    """The item with its compared fields' names exchanged, if they came in the other order.

    Not where any question is no preference, as that may be about one of them by name.
    """
    pair, fields = questions[0].compares, item.fields or {}
    if not pair or not all(question.compares for question in questions):
        return None
    if [name for name in fields if name in pair] == list(pair):
        return None
    other = dict(zip(pair, pair[::-1], strict=True))
    return item.model_copy(update={"fields": {other.get(n, n): text for n, text in fields.items()}})


def restore(questions: Sequence[ShownQuestion], answer: Answer) -> None:
    """Turn an answer on a renamed item into one on the item itself."""
    for question, response in zip(questions, (answer.answers or {}).values(), strict=True):
        first, second = question.classes[:2]
        response.value = {first: second, second: first}.get(response.value, response.value)
