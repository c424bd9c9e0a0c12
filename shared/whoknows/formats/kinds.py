"""Working out a file's questions from its answers, where there is no project to say them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from math import ceil, floor, isfinite
from pathlib import Path
from statistics import median_low
from typing import Final

from whoknows.domain import limits
from whoknows.domain.classes import Class, identity
from whoknows.domain.items import Item
from whoknows.domain.questions import LABEL, AnyQuestion, Choice, Multi, Questions, Rating, Text
from whoknows.domain.questions.multi import SEPARATOR
from whoknows.domain.questions.rating import usual_tolerance
from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.columns.fields import PROSE_WORDS
from whoknows.formats.columns.labels import SEVERAL
from whoknows.formats.ledger import Ledger
from whoknows.formats.options import ReadOptions
from whoknows.formats.readers import read, read_labelled
from whoknows.formats.reading import Layout, Unclear
from whoknows.formats.source import SAMPLE_ROWS

KINDS: Final = ("choice", "multi", "rating", "text")
FEW_VALUES: Final = 30  # More phrases than this, most of them given once, are no classes.
_ANY_NUMBER: Final = Rating(name="", scale=(-limits.SCALE_END, limits.SCALE_END), tolerance=0)

Values = Counter[tuple[str, ...]]
"""How often each value was given, as the words in it."""


def find_questions(
    path: Path,
    filename: str,
    options: ReadOptions,
    kind: str | None = None,
    scale: tuple[int, int] | None = None,
) -> Questions | None:
    """None means one choice. A `kind` or a `scale` holds for every question."""
    kind = _stated(kind, scale)
    asked = options.question or _names(path, filename, options, said=kind not in (None, "choice"))
    if not asked:
        return None
    reading = read(path, filename, options, expect_answers=True, questions=_anything(asked))
    values: dict[str, Values] = defaultdict(Counter)
    for _, answer in reading.answers(Ledger()):
        for name, response in (answer.answers or {}).items():
            if response.value is not None:
                values[name][tuple(response.value)] += 1
    if idle := [name for name in options.question if name not in values] or (not values and asked):
        raise InvalidInput(f"{filename} has no answers to {names.listed(idle)}.")
    return Questions(
        [
            _question(name, found, kind or _kind(name, found, reading.layout), options, scale)
            for name in asked
            if (found := values[name])
        ]
    )


def find_labelled(
    path: Path, options: ReadOptions, kind: str | None = None, scale: tuple[int, int] | None = None
) -> tuple[Questions | None, list[Item], Layout]:
    """The same of a file in which every item has its true values, with those items."""
    kind, asked = _stated(kind, scale), options.question
    if not asked:
        reading = read(path, path.name, options)
        labels = [c.name for c in reading.layout.columns if c.role in ("label", "gold")][:1]
        labels = labels or _called(reading.layout, names.LABEL_PERHAPS)
        asked = labels or _called(reading.layout, names.RATING)
        first = (item.label or "" for _, item in islice(reading.items(Ledger()), SAMPLE_ROWS))
        plain = labels and not kind and SEPARATOR not in "".join(first)
        if plain or kind == "choice" or len(asked) != 1:
            items, layout = read_labelled(path, options)
            if kind or not asked or not any(SEPARATOR in str(item.label) for item in items):
                return None, items, layout
    items, layout = read_labelled(path, options, _anything(asked))
    found = []
    for name in asked:
        values = Counter(tuple((item.labels or {})[name]) for item in items)
        found.append(_question(name, values, kind or _kind(name, values, layout), options, scale))
    return (questions := Questions(found)), *read_labelled(path, options, questions)


def _called(layout: Layout, keys: Sequence[str]) -> list[str]:
    return [column.name for column in layout.columns if names.key(column.name) in keys]


def describe(questions: Questions | None) -> list[str]:
    """Notes that say what was found, and how to change it."""
    alike = defaultdict(list)
    for question in questions or ():
        terms = f" of {names.listed(question.classes.names)}" if question.classes.names else ""
        if isinstance(question, Rating):
            low, high = question.scale
            terms = f" from {low} to {high}, right within {question.tolerance:g}"
        alike[question.kind + terms].append(question.name)
    notes = [f"Read as a {kind}: {names.listed(asked)}." for kind, asked in alike.items()]
    return notes and [
        *notes,
        "To read them otherwise, use `kind`, `scale` or `questions`.",
    ]


def _stated(kind: str | None, scale: tuple[int, int] | None) -> str | None:
    if kind not in (None, *KINDS):
        raise InvalidInput(f"`kind` is one of {', '.join(KINDS)}, not {kind!r:.40}.")
    if scale and (kind not in (None, "rating") or scale[0] >= scale[1]):
        raise InvalidInput("`scale` is a rating's low end and then its high end.")
    return "rating" if scale else kind


def _anything(asked: Sequence[str]) -> Questions:
    if len({name.casefold() for name in asked}) < len(asked):
        raise InvalidInput(f"A question is named twice among {names.listed(asked)}.")
    # A multi without classes takes any value, and gives the words in it.
    return Questions([Multi(name=name, entries=[]) for name in asked])


def _names(path: Path, filename: str, options: ReadOptions, *, said: bool) -> Sequence[str]:
    """There are none if the first answers read well as those to one choice."""
    try:
        reading = read(path, filename, options, expect_answers=True)
    except Unclear as error:
        if not error.questions:
            raise
        return error.questions
    ledger = Ledger()
    first = {answer.label or "" for _, answer in islice(reading.answers(ledger), SAMPLE_ROWS)}
    joined = any(SEPARATOR in label for label in first.difference(options.classes))
    if not (said or joined or any(tally.reason == SEVERAL for tally in ledger.tallies(str))):
        return ()
    columns = _answer_columns(reading.layout)
    return columns if len(columns) == 1 and names.key(columns[0]) not in names.ANSWER else [LABEL]


def _answer_columns(layout: Layout) -> list[str]:
    return [column.name for column in layout.columns if column.role == "answer"]


def _kind(name: str, values: Values, layout: Layout) -> str:
    """Numbers are codes of classes under a name such as `label`, or if there are only two."""
    lengths = [len(" ".join(value).split()) for value in values]
    is_varied = len(values) > max(FEW_VALUES, values.total() / 2) and max(map(len, values)) == 1
    if (
        median_low(lengths) >= (2 if is_varied else PROSE_WORDS)
        and 2 * values.total() / len(values) < PROSE_WORDS
    ):
        return "text"
    if any(len(value) > 1 for value in values):
        return "multi"
    columns = _answer_columns(layout)
    heading = names.key(columns[0] if len(columns) == 1 else name)
    numbers = all(not isinstance(_ANY_NUMBER.parse(word), str) for v in values for word in v)
    rated = heading in names.RATING or (heading not in names.ANSWER and len(values) > 2)
    if numbers and rated:
        return "rating"
    return "multi" if () in values else "choice"


def _question(
    name: str, values: Values, kind: str, options: ReadOptions, scale: tuple[int, int] | None
) -> AnyQuestion:
    if kind == "text":
        return Text(name=name, required=False)
    words = Counter(word for value in values.elements() for word in value)
    if kind == "rating":
        parsed = map(_ANY_NUMBER.parse, words)
        numbers = [n for n in parsed if isinstance(n, int | float) and isfinite(n)] or [0]
        low, high = scale or (floor(min(numbers)), ceil(max(numbers)))
        if not -limits.SCALE_END <= low < high <= limits.SCALE_END:
            raise InvalidInput(f"The ratings of {name!r:.60} show no scale. Give it with `scale`.")
        return Rating(name=name, scale=(low, high), tolerance=usual_tolerance(low, high))
    spellings = {identity(word): word for word, _ in reversed(words.most_common())}
    entries = [Class(word) for word in options.classes or sorted(spellings.values())]
    if len(entries) > (limit := limits.MULTI_CLASSES if kind == "multi" else limits.CLASSES):
        raise InvalidInput(f"{name!r:.60} has {len(entries):,} classes; the limit is {limit:,}.")
    return (Multi if kind == "multi" else Choice)(name=name, entries=entries)
