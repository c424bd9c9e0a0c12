"""Which columns of text labelers see as an item's fields.

Showing too much is the worse mistake: a column may give the answer away, or be private. So without
being told, only prose is shown, and only under a name that raises no such doubt.
"""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import Final

from whoknows.formats import names
from whoknows.formats.columns.roles import Roles
from whoknows.formats.names import key, listed
from whoknows.formats.numbers import looks_numeric
from whoknows.formats.source import Sheet

WORD: Final = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S+")
"""Thai, Japanese and Chinese have no spaces, so two of their characters count as a word."""
PROSE_WORDS: Final = 5
"""Names and addresses seldom have this many words, and sentences seldom have fewer."""
_LABEL_WORDS: Final = 2
"""An `answer` or an `output` that is no longer than this may be the label."""
_CATEGORY_WORDS: Final = 15
"""A text that is longer than this and recurs is a shared passage, and no category's name."""
_NO_WORD: Final = re.compile(r".*(\d|://|@)|\W+$")
_SERIES: Final = re.compile(rf"({'|'.join(names.FIELD + names.COMPARED)})([a-d]|\d|left|right)")


def find_stated(roles: Roles) -> None:
    """Those that a preference compares or the project has, and an object called `fields`."""
    source, sheet = roles.source, roles.sheet
    wanted = {key(name): name for name in (*(source.fields or ()), *source.asked.pair)}
    known = {key(name) for name in source.asked.pair}
    if not (source.options.field or source.options.text):
        known.update(wanted)
        objects = (c for c in roles.free(["fields"]) if sheet.values(c))
        roles.give("field", [c for c in objects if all(map(_holds_texts, sheet.values(c)))])
    taken = {key(roles.title(column)) for column in roles.all("field")}
    roles.give("field", [c for c in roles.free() if key(roles.title(c)) in known - taken])
    for column in roles.all("field"):
        roles.titles[column] = wanted.get(key(roles.title(column)), roles.title(column))


def _holds_texts(cell: object) -> bool:
    return isinstance(cell, dict) and all(isinstance(v, str | None) for v in cell.values())


def likely(roles: Roles, columns: Sequence[int]) -> list[int]:
    """Those of these columns that may be shown, beside any that already are."""
    sheet, texts = roles.sheet, roles.all("text")
    stems = {c: found[1] for c in columns if (found := _SERIES.fullmatch(roles.keys[c]))}
    sizes = Counter(stems.values())
    columns = [
        c for c in columns if c in stems or not all(map(looks_numeric, sheet.values(c)[:20]))
    ]
    items = max((_distinct(sheet, c) for c in (*texts, *roles.all("id", "field"))), default=0)
    items = items or max((_distinct(sheet, column) for column in columns), default=0)

    def differs(column: int, words: int) -> bool:
        return 2 * _distinct(sheet, column) > items and _words(sheet, column) >= words

    series = [column for column, stem in stems.items() if sizes[stem] > 1]
    whole = any(roles.keys[column] in names.WHOLE_TEXT for column in texts)
    if whole or not texts:  # Unless they follow a prompt, single words may be a survey's answers.
        series = [column for column in series if differs(column, 1 if whole else 2)]
    if whole or (roles.has_content and not roles.all("text", "field")):
        return series

    def is_shown(column: int) -> bool:
        words = _words(sheet, column)
        if roles.keys[column] in names.FIELD or (texts and roles.keys[column] in names.TITLE):
            return words >= PROSE_WORDS or differs(column, 2)
        if roles.keys[column] in names.COMPARED and differs(column, _LABEL_WORDS + 1):
            return True
        aside = 2 * len(sheet.values(column)) <= len(sheet.sample)
        category = 2 * _distinct(sheet, column) <= items and words < _CATEGORY_WORDS
        doubtful = not names.NO_FIELD.isdisjoint(names.words(roles.title(column)))
        return words >= PROSE_WORDS and not (aside or category or doubtful)

    return [column for column in columns if column in series or is_shown(column)]


def show(roles: Roles, columns: Sequence[int]) -> None:
    """A lone column is the item's text, and so is one called `text`. Several are its fields."""
    if len(roles.all("text", "field")) + len(columns) == 1:
        roles.give("text", columns)
    elif columns or roles.all("text", "field")[1:]:
        found = [] if roles.source.options.text else roles.all("text")
        roles.give("field", [c for c in (*found, *columns) if roles.keys[c] != "text"])
        roles.give("text", [c for c in columns if roles.keys[c] == "text"])
        shown = listed(roles.names(sorted(roles.all("text", "field"))))
        advice = " To choose the columns, name each with `field`." if columns else ""
        roles.source.note(f"Labelers see {shown}.{advice}")


def _distinct(sheet: Sheet, column: int) -> int:
    return len(set(map(str, sheet.values(column))))


def _words(sheet: Sheet, column: int) -> int:
    """In a typical cell. Numbers and addresses are none, so that a date is no sentence."""
    cells = (WORD.findall(str(value)[:200]) for value in sheet.values(column)[:200])
    return median_low([sum(not _NO_WORD.match(word) for word in words) for words in cells] or [0])
