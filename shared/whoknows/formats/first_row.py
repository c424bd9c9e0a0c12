"""Whether the row that should name the columns is only the first row of data."""

from collections.abc import Sequence
from statistics import median
from typing import Any, Final, Literal

from whoknows.formats.cells import is_missing, looks_numeric
from whoknows.formats.names import USUAL, key

Kind = Literal["names", "probably names", "data"]

_LONGEST_NAME: Final = 5
"""In words. A lone cell that is longer is a sentence, not a column's name."""
_SHORTEST_SENTENCE: Final = 3
_NAME_WORDS: Final = USUAL.union(
    ("name", "title", "subject", "description", "summary", "feedback", "note", "reason"),
    ("answer", "response", "detail", "type", "category", "address", "email", "date"),
)
"""What a column's name starts or ends with, as in `Customer comment` or `Reason for return`."""


def judge(row: Sequence[Any], below: Sequence[Sequence[Any]]) -> Kind:
    """Compare each cell with the column under it. One cell that is plainly a name decides."""
    below = [other for other in below if other != row]  # A header may come again.
    cells = [
        (cell, [text for other in below if at < len(other) and (text := _text(other[at]))])
        for at, cell in enumerate(map(_text, row))
        if cell
    ]
    # `question` is a usual name, but where it recurs beside a text it is a class.
    if any(key(cell) in USUAL and (len(cells) == 1 or cell not in rest) for cell, rest in cells):
        return "names"
    numbers = [cell for cell, _ in cells if looks_numeric(cell)]
    words = [len(cell.split()) for cell, _ in cells if not looks_numeric(cell)]
    if len(numbers) > 2 and numbers == list(map(str, range(len(numbers)))):
        return "probably names"  # As pandas numbers columns.
    if len(numbers) > len(words) or (len(words) == 1 and words[0] > _LONGEST_NAME):
        return "data"
    if any(rest and not _has_digit(cell) and all(map(_has_digit, rest)) for cell, rest in cells):
        return "names" if len(cells) > 1 else "probably names"
    # One cell that recurs proves nothing: a column `spam` holds `spam` and `ham`.
    recurs = len(cells) > 1 and all(cell in rest for cell, rest in cells)
    alike = recurs or any(_like_data(*pair) for pair in cells)
    return "data" if alike and not any(_like_name(*pair) for pair in cells) else "probably names"


def _text(cell: Any) -> str:
    return "" if cell is None or is_missing(cell) else str(cell).strip()


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _like_name(cell: str, column: Sequence[str]) -> bool:
    words = [key(word).removesuffix("s") for word in cell.split()]
    if cell in column or len(words) > _LONGEST_NAME:
        return False
    return (
        words[0] in _NAME_WORDS
        or (len(words) <= _SHORTEST_SENTENCE and words[-1] in _NAME_WORDS)
        or (bool(column) and 2 * len(words) < median(len(text.split()) for text in column))
    )


def _like_data(cell: str, column: Sequence[str]) -> bool:
    if looks_numeric(cell):
        return all(map(looks_numeric, column))
    sentences = [text for text in column if len(text.split()) >= _SHORTEST_SENTENCE]
    return len(cell.split()) >= _SHORTEST_SENTENCE and bool(sentences)
