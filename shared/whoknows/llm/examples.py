"""Which reviewed items a language model is shown."""

from collections import defaultdict
from itertools import chain, islice, zip_longest
from typing import Final

from whoknows.client import Project
from whoknows.domain.questions import Value
from whoknows.llm.prompt import Example
from whoknows.schemas.answers import AnswerRecord
from whoknows.schemas.items import LabelledItem

CANDIDATES: Final = 500  # One page of the API's.


def reviewed_examples(project: Project, labeler: str, count: int) -> list[Example]:
    """The first question's values take turns. Within one,
    first come the items that this labeler got wrong."""
    if not count:
        return []
    reviewed = islice(project.items(source="review", limit=CANDIDATES), CANDIDATES)

    def was_right(found: LabelledItem) -> bool:
        return all(
            _said(a) in (found.label, _values(found)) for a in found.answers if a.labeler == labeler
        )

    by_class = defaultdict(list)
    for found in sorted(filter(_can_teach, reviewed), key=was_right):
        values = _values(found)
        by_class[str(next(iter(values.values())))].append(Example(found.item, values))
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_class.values()))), count))


def _values(found: LabelledItem) -> dict[str, Value | None]:
    """What the reviewer decided, which of an optional question may be nothing."""
    decided = (
        (name, label.value if label.source == "review" else None)
        for name, label in found.labels.items()
    )
    return {name: round(value) if isinstance(value, float) else value for name, value in decided}


def _said(answer: AnswerRecord) -> object:
    return {name: response.value for name, response in answer.answers.items()} or answer.label or ""


def _can_teach(found: LabelledItem) -> bool:
    """A check's items measure the labels, so they must not help to make them. Images cost much."""
    checked = any(answer.purpose == "check" for answer in found.answers)
    return not checked and found.item.image is None
