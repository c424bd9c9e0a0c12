"""A table's feature columns, each cell of which becomes a number, a category or a blank."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from math import isfinite
from typing import Any, Final, Literal

import msgspec

from whoknows.domain.items import Cell
from whoknows.errors import InvalidInput
from whoknows.formats.cells import as_name
from whoknows.formats.columns.content import holds_vectors
from whoknows.formats.columns.roles import Roles
from whoknows.formats.names import key
from whoknows.formats.numbers import (
    as_number,
    decimal_mark,
    is_missing,
    is_not_finite,
    looks_numeric,
)
from whoknows.formats.source import Cells, InputFile, Sheet

Kind = Literal["numbers", "mixed", "categories", "codes"]
"""A word is a slip among numbers, and a category in a mixed column. Codes are never numbers."""

_CODE: Final = re.compile(r"0\d+")
_REMEMBERED: Final = 256
_SLIPS: Final = 0.02
"""Words that are rarer than this among numbers are taken for slips, not for categories."""


def feature_reader(roles: Roles) -> tuple[list[str], Callable[[Cells], list[Cell] | None] | None]:
    """The features' names, and the way from a row to their values."""
    columns, sheet = sorted(roles.all("feature")), roles.sheet
    if not columns:
        return [], None
    if len(columns) == 1 and not sheet.exported and holds_vectors(sheet, columns[0]):
        return _vectors(sheet, columns[0])
    if sheet.exported and sheet.typed:
        return roles.names(columns), lambda cells: _as_cells(
            [cells[c] for c in columns], "features"
        )
    return roles.names(columns), _row_reader(roles.source, sheet, columns)


def _as_cells(values: Any, column: str) -> list[Cell]:
    if isinstance(values, str):
        with suppress(msgspec.DecodeError, RecursionError):
            values = msgspec.json.decode(values)
    if not isinstance(values, list):
        raise InvalidInput(f"column {column!r} should be a list of numbers, not {values!r:.60}")
    return [value if isinstance(value, str) else as_number(value, column) for value in values]


def _vectors(sheet: Sheet, column: int) -> tuple[list[str], Callable[[Cells], list[Cell] | None]]:
    """Features that come as a list in one cell."""
    name, length = sheet.names[column], 0
    for number, cells in sheet.rows():
        if cells[column]:
            try:
                length = len(_as_cells(cells[column], name))
            except InvalidInput as error:
                raise sheet.error(number, error) from None
            break

    def read(cells: Cells) -> list[Cell] | None:
        if cells[column] in (None, ""):
            return None
        vector = _as_cells(cells[column], name)
        if len(vector) != length:
            raise InvalidInput(
                f"column {name!r} has {len(vector)} values, but the first row has {length}"
            )
        return vector or None

    return [f"feature{at}" for at in range(length)], read


def _row_reader(
    source: InputFile, sheet: Sheet, columns: Sequence[int]
) -> Callable[[Sequence[Any]], list[Cell]]:
    options = source.options
    codes = set(map(key, options.categories))
    if unknown := codes.difference(key(sheet.names[column]) for column in columns):
        raise InvalidInput(f"There is no feature column {min(unknown)!r} to read as categories.")
    kinds: dict[int, Kind] = {}
    for column in columns:
        name, values = sheet.names[column], sheet.values(column)
        kind = "codes" if key(name) in codes else _kind(values)
        if kind == "codes" and key(name) not in codes:
            source.note(f"Column {name!r} has leading zeros, so it is read as categories.")
        if kind == "mixed" and not all(map(looks_numeric, values)):
            source.note(f"Column {name!r} mixes numbers with words, which are read as categories.")
        kinds[column] = "mixed" if kind == "numbers" and sheet.exported else kind
    numeric = (sheet.values(c) for c, kind in kinds.items() if kind in ("numbers", "mixed"))
    decimal = options.decimal or decimal_mark(
        chain.from_iterable(numeric), commas=sheet.decimal_commas_likely
    )
    if decimal == ",":
        source.note("Numbers are read with a decimal comma.")
    readers = [
        (c, _cell_reader(sheet.names[c], kind, decimal, _repeats(sheet.values(c))))
        for c, kind in kinds.items()
    ]
    return lambda row: [reader(row[column]) for column, reader in readers]


def _kind(values: Sequence[Any]) -> Kind:
    texts = [str(cell).strip() for cell in values]
    if any(map(_CODE.fullmatch, texts)) and not any("." in text or "," in text for text in texts):
        return "codes"
    numbers = sum(map(looks_numeric, values))
    words = len(values) - numbers - sum(is_missing(c) or is_not_finite(c) for c in values)
    if words > numbers:
        return "categories"
    return "numbers" if numbers >= 5 and words <= max(1, _SLIPS * numbers) else "mixed"


def _repeats(values: Sequence[Any]) -> bool:
    """As most categories and small numbers do. Remembering any others only costs time."""
    return len({value for value in values if isinstance(value, str)}) <= _REMEMBERED


def _cell_reader(
    name: str, kind: Kind, decimal: str | None, repeats: bool
) -> Callable[[Any], Cell]:
    def read_word(word: str) -> Cell:
        if kind == "categories":
            if not word[0].isalpha() and looks_numeric(word):
                with suppress(InvalidInput):
                    return as_number(word, name, decimal)
        elif is_missing(word):
            return None
        elif (number := as_number(word, name, decimal)) is not None:
            return number
        if kind == "numbers":
            raise InvalidInput(
                f"column {name!r} holds numbers, but {word!r:.40} is none; correct it, "
                "or name the column with `categories`"
            )
        return word.lower() if word[-1] in "eE" and word.lower() in ("true", "false") else word

    if repeats:
        read_word = lru_cache(_REMEMBERED)(read_word)
    plain = decimal == "." and kind in ("numbers", "mixed")

    def read(cell: Any) -> Cell:
        if kind == "categories" and cell.__class__ is str:
            return read_word(cell) if (cell := cell.strip()) else None
        if plain and cell.__class__ is str and "_" not in cell:
            try:
                if isfinite(number := float(cell)):
                    return number
            except ValueError:
                pass
        if kind == "codes":
            return as_name(cell, name)
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return as_number(cell, name)
        word = as_name(cell, name)
        return word and read_word(word)

    return read
