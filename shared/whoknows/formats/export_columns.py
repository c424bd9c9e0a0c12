"""The columns of whoknows's own exports. A question keeps its name, and the others give way."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Final, cast

from whoknows.domain.item_schema import SHOWN, ItemSchema
from whoknows.domain.questions import Question, Questions
from whoknows.formats.table import Column

ITEM: Final = "item."
ANSWER: Final = "answer."
FIELD: Final = "field."
FEATURE: Final = "feature."
META: Final = "meta."

ONE_CHOICE: Final = (
    Column("item", "text"),
    Column("label", "text"),
    Column("confidence", "number"),
    Column("source", "text"),
    Column("settled", "boolean"),
    Column("state", "text"),
    Column("answers", "integer"),
)
"""How the labels export of a project with one choice begins."""
NOTES: Final = (Column("comment", "text"), Column("broken", "boolean"))
_GOLD: Final = Column("gold", "boolean")

ANSWERS_COLUMNS: Final = (
    Column("item", "text"),
    Column("labeler", "text"),
    Column("label", "text"),
    Column("sure", "boolean"),
    Column("verdict", "text"),
    Column("confidence", "number"),
    Column("probabilities", "json"),
    Column("difficulty", "number"),
    Column("harder_than", "text"),
    Column("easier_than", "text"),
    Column("seconds", "number"),
    Column("answered_at", "text"),
    Column("purpose", "text"),
    Column("over_budget", "boolean"),
    Column("excluded", "boolean"),
)
"""Of a project with one choice."""
_OF_RESPONSE: Final = ("label", "confidence", "probabilities")


def label_parts(question: Question) -> dict[str, str]:
    """What the labels export has of a question, each with its type."""
    return {**question.columns, "source": "text", "state": "text"}


def response_parts(question: Question) -> dict[str, str]:
    """What the answers export has of a question, each with its type."""
    parts = {"value": question.columns["value"], "sure": "boolean", "confidence": "number"}
    one_class = question.classes.names and not question.takes_several
    return parts | {"probabilities": "json"} if one_class else parts


def answer_parts(questions: Questions, *, noted: bool) -> list[Column]:
    """What the answers export has of an answer as a whole, under the names of its fields."""
    if questions.lone_choice:
        return [*ANSWERS_COLUMNS, *(NOTES if noted else ())]
    return [*(column for column in ANSWERS_COLUMNS if column.name not in _OF_RESPONSE), *NOTES]


def answers_columns(questions: Questions, *, noted: bool = False) -> list[Column]:
    """The item and the labeler, each question's parts, and the rest of `answer_parts`."""
    whole = answer_parts(questions, noted=noted)
    if questions.lone_choice:
        return whole
    asked = question_columns((question, response_parts(question)) for question in questions)
    return [*whole[:2], *asked, *_giving_way(whole[2:], ANSWER, [c.name for c in asked])]


def labels_columns(
    schema: ItemSchema, questions: Questions | None = None, *, noted: bool = False
) -> list[Column]:
    """The labels, the bookkeeping, the fields, `gold`, any `NOTES`, and then the rest of the item.

    The fields are told by their place. As in any import, a plain column after them is meta beside
    something shown, and a feature otherwise. Others, and names that would clash, get a prefix.
    """
    first, asked = list(ONE_CHOICE), list[str]()
    if questions and not questions.lone_choice:
        columns = question_columns((question, label_parts(question)) for question in questions)
        asked, noted = [column.name for column in columns], True
        first = [first[0], *columns, *_giving_way(first[3:], ITEM, asked)]
    shown = (Column(name, "text") for name in schema.shown)
    last = _giving_way([_GOLD, *(NOTES if noted else ()), *shown], ITEM, asked)
    taken = {"", *SHOWN, *(column.name for column in (*first, *last))}
    if schema.fields:
        taken.update(column.name for column in NOTES)

    def column(prefix: str, name: str, plain: bool) -> Column:
        prefixes = (FIELD,) if prefix == FIELD else (FEATURE, META)
        plain = plain and name not in taken and not name.startswith(prefixes)
        taken.add(name := name if plain else prefix + name)
        return Column(name, "text" if prefix == FIELD else "json")

    shows = bool(schema.shown or schema.fields)
    return [
        *first,
        *(column(FIELD, name, True) for name in schema.fields),
        *last,
        *(column(FEATURE, name, not shows) for name in schema.columns),
        *(column(META, name, shows) for name in schema.meta),
    ]


def question_columns(parts: Iterable[tuple[Question, dict[str, str]]]) -> list[Column]:
    """`NAME` for each value, and such as `NAME.confidence` for the other parts."""
    parts = list(parts)
    names = [question.name for question, _ in parts]
    return [
        Column(
            q.name if part == "value" else own_name(f"{q.name}.{part}", ITEM, names),
            cast(Any, kind),
        )
        for q, kinds in parts
        for part, kind in kinds.items()
    ]


def own_name(name: str, prefix: str, questions: Collection[str]) -> str:
    while name.casefold() in map(str.casefold, questions):
        name = prefix + name
    return name


def _giving_way(columns: Sequence[Column], prefix: str, taken: Collection[str]) -> list[Column]:
    return [Column(own_name(column.name, prefix, taken), column.kind) for column in columns]
