"""From a grid of cells, as in a CSV file or an Excel sheet, to a header and the rows below it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import median
from typing import Any, Final

from whoknows.domain.limits import COLUMNS
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.cells import as_text, is_blank
from whoknows.formats.names import USUAL, key, listed
from whoknows.formats.numbers import is_missing, looks_numeric
from whoknows.formats.reading import OpenOption, Unclear
from whoknows.formats.source import Cells, InputFile, Row

_TOP_ROWS: Final = 60
"""How far down the header is looked for."""
_TOTALS: Final = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "average")
_NAME_WORDS: Final = USUAL.union(
    ("name", "title", "subject", "description", "summary", "feedback", "note", "reason"),
    ("answer", "response", "detail", "type", "category", "address", "email", "date"),
)
"""What a column's name starts or ends with, as in `Customer comment` or `Reason for return`."""


def _filled(cells: Cells) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell)]


def top_rows(grid: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in grid if _filled(row[1])), _TOP_ROWS))


def usual_names(cells: Cells) -> int:
    return len(USUAL.intersection(key(cell) for cell in cells if len(str(cell)) < 40))


def find_header(top: Sequence[Row]) -> int:
    """Which of the first rows names the columns. Those above it are titles."""
    counts = [len(_filled(cells)) for _, cells in top]
    width = sorted(counts)[len(counts) * 3 // 4]
    first = next(at for at, n in enumerate(counts) if n * 2 > width or usual_names(top[at][1]))
    if usual_names(top[first][1]) and counts[first] * 2 > width:
        return first
    # A title can be as wide as the table, but then names, a blank row or more width follow it.
    for at in range(first + 1, min(first + 10, len(top) - 1)):
        cells = _filled(top[at][1])
        if any(map(looks_numeric, cells)) or len(cells) < width:
            continue
        gap = top[at][0] > top[at - 1][0] + 1
        wider = len(cells) > max(counts[:at])
        named = usual_names(cells)
        if named > 1 or (named and (gap or wider or width == 1)) or (gap and wider):
            return at
    return first


def row_width(header: Cells, below: Sequence[Row]) -> int:
    """The cells that a row must have. MTurk names two last columns that its rows do not reach."""
    widths = {len(cells) for _, cells in below}
    short = widths and len(header) / 2 < min(widths) and key(header[-1]) == "reject"
    return min(*widths, len(header)) if short else len(header)


def split_header(
    source: InputFile, grid: Callable[[], Iterator[Row]], *, sparse: bool = False
) -> tuple[list[str], Callable[[], Iterator[Row]]]:
    """The columns' names and the rows of data.

    In a `sparse` grid a row ends at its last cell. That may be a note beside the table, so one
    more column, without a name, takes whatever lies there.
    """
    top = top_rows(grid())
    if not top:
        raise InvalidInput(f"{source.name} is empty.")
    start, header = _header(source, top)
    names = [(as_text(cell, "header") or "").strip().lstrip("\ufeff") for cell in header]
    while names and not names[-1]:
        names.pop()
    if len(names) > COLUMNS:
        raise TooLarge(f"The file has {len(names):,} columns; the limit is {COLUMNS:,}.")
    width, beside = len(names), sparse or len(header) > len(names)
    least = 0 if sparse else row_width(names, [row for row in top if row[0] > start])
    repeated = header if start and width > 1 else None

    def fitted(number: int, cells: Cells) -> Cells:
        notes = _filled(cells[width:])
        if len(cells) < least or (not sparse and _filled(cells[len(header) :])):
            raise InvalidInput(
                f"Row {number} should have {len(header)} cells, but has {len(cells)}. "
                "A cell that holds the separator or a line break needs quotes around it."
            )
        padded = [*cells[:width], *[None if sparse else ""] * (width - len(cells))]
        return [*padded, " ".join(map(str, notes))] if beside else padded

    def rows() -> Iterator[Row]:
        last = None
        for row in grid():
            number, cells = row
            if number <= start or cells == repeated:
                continue
            lead = cells[0] if cells else None
            if (not lead or (lead.__class__ is str and lead.isspace())) and not _filled(cells):
                continue
            last = row
            yield row if len(cells) == width and not beside else (number, fitted(number, cells))
        if last and source.options.header is None and _is_total(last[1]):
            raise InvalidInput(
                f"Row {last[0]} looks like totals, not like an item. Delete it, "
                f"or set `header` to {start} to read every row below that one."
            )

    return [*names, ""] if beside else names, rows


def _is_total(cells: Cells) -> bool:
    first, *rest = _filled(cells)
    return key(first) in _TOTALS and bool(rest) and all(map(looks_numeric, rest))


def _header(source: InputFile, top: Sequence[Row]) -> Row:
    wanted = source.options.header
    if wanted == 0:
        return 0, [f"column{at + 1}" for at in range(max(len(cells) for _, cells in top))]
    if wanted is not None:
        if wanted not in dict(top):
            raise InvalidInput(f"Row {wanted} is blank or too far down to be the header.")
        return wanted, dict(top)[wanted]
    at = find_header(top)
    number, cells = top[at]
    below = [list(map(_text, other)) for _, other in top[at + 1 :] if other != cells]
    columns = [
        (cell, [other[column] for other in below if other[column:] and other[column]])
        for column, cell in enumerate(map(_text, cells))
        if cell
    ]
    shown = listed(map(str, _filled(cells)), 3)
    if not any(_is_name(cell, rest, alone=len(columns) == 1) for cell, rest in columns):
        if _is_data(columns):
            raise Unclear(
                f"Row {number} looks like data, not like the names of columns: {shown}. "
                f"Set `header` to 0 if there is no header, or to {number} if this is it.",
                OpenOption(option="header", choices=["0", str(number)]),
            )
        source.note(f"Row {number} ({shown}) is the header. If it is data, set `header` to 0.")
    if at:
        source.note(f"The header is row {number}; the rows above it are left out.")
    return number, cells


def _text(cell: Any) -> str:
    return "" if cell is None or is_missing(cell) else str(cell).strip()


def _is_name(cell: str, column: Sequence[str], *, alone: bool) -> bool:
    """A usual name, unless it recurs as a class would; or a word above numbers."""
    if key(cell) in USUAL:
        return alone or cell not in column
    has_digit = [any(map(str.isdigit, text)) for text in (cell, *column)]
    return not (alone or has_digit[0]) and len(cell.split()) < 6 and set(has_digit[1:]) == {True}


def _is_data(columns: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether a row reads like those below it: numbers, sentences, or values that come again."""
    numbers = [cell for cell, _ in columns if looks_numeric(cell)]
    if len(numbers) > 2 and numbers == list(map(str, range(len(numbers)))):
        return False  # As pandas numbers its columns.
    if 2 * len(numbers) > len(columns):
        return True
    for cell, column in columns:
        words = [key(word).removesuffix("s") for word in cell.split()]
        named = words[0] in _NAME_WORDS or (len(words) < 4 and words[-1] in _NAME_WORDS)
        short = column and 2 * len(words) < median(len(text.split()) for text in column)
        if len(words) < 6 and cell not in column and cell not in numbers and (named or short):
            return False
    recurs = len(columns) > 1 and all(cell in column for cell, column in columns)
    return recurs or bool(numbers) or any(len(cell.split()) > 2 for cell, _ in columns)
