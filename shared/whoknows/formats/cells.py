"""Cells as people write them, turned into text, names, flags and numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import Any, Final

from whoknows.errors import InvalidInput

FLAGS: Final = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "x", "wahr", "vrai"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "falsch", "faux"), False),
}
_BLANKS: Final = frozenset(
    ("", "na", "n/a", "#n/a", "null", "none", "?", "-", "–", "—", ".", "\\n")
)
_NOT_FINITE: Final = re.compile(r"[+-]?(nan|inf|infinity|∞)|#[a-z/0]+[!?]", re.IGNORECASE)
_PLAIN: Final = {mark: re.compile(rf"-?\d+([{mark}]\d+)?") for mark in ".,"}
_DRESSED: Final = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–]?)[$€£¥]?\s?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]{0,400}\d)?[.,]?)(?P<exponent>[eE][-+]?\d+)?"
    r"\s?(?P<unit>[%$€£¥]?)(?(open)\)|(?P<after>-?))"
)
_WRITTEN_WITH: Final = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}})([{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_WIDE_SIGNS: Final = str.maketrans("\uff0e\uff0c\uff0d\uff0b\uff05", ".,-+%")
_GROUPING: Final = re.compile(r"[.,'’\s]")


def as_text(cell: Any, column: str) -> str | None:
    """Text exactly as typed, and a number as a person would have typed it."""
    if cell is None or isinstance(cell, str):
        return cell or None
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, list | dict | bytes):
        raise InvalidInput(f"column {column!r} should hold one value, not {cell!r:.60}")
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if cell == cell else None
    return str(cell)


def as_name(cell: Any, column: str) -> str | None:
    """A class or a labeler. Spaces around it mean nothing, nor does a list around just one."""
    if isinstance(cell, str):
        return cell.strip() or None
    if isinstance(cell, list) and len(cell) < 2:
        cell = cell[0] if cell else None
    return (as_text(cell, column) or "").strip() or None


def as_flag(cell: Any, column: str) -> bool | None:
    word = as_name(cell, column)
    if word is not None and word.lower() not in FLAGS:
        raise InvalidInput(f"column {column!r} should be true or false, not {word!r:.60}")
    return FLAGS[word.lower()] if word else None


def class_speller(classes: Sequence[str]) -> Callable[[str], str]:
    """From a label to the class that it means: Excel writes TRUE for true, and pandas 1.0 for 1."""
    loose = Counter(name.casefold() for name in classes)
    known = {name.casefold(): name for name in classes if loose[name.casefold()] == 1}
    exact = frozenset(classes)

    def spell(label: str) -> str:
        if label in exact or not known:
            return label
        return known.get(label.casefold()) or known.get(label.removesuffix(".0"), label)

    return spell


def _dressed(text: str) -> re.Match[str] | None:
    """A number with whatever a spreadsheet put around it: groups, a currency, a percent sign."""
    return _DRESSED.fullmatch((text if text.isascii() else text.translate(_WIDE_SIGNS)).strip())


def looks_numeric(cell: Any) -> bool:
    if isinstance(cell, str):
        return (found := _dressed(cell)) is not None and bool(_marks(found["digits"]))
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def as_number(cell: Any, column: str, decimal: str | None = None) -> float | None:
    """A finite number. None is for a blank, or for text that is no number at all."""
    if isinstance(cell, str):
        number = _parse(cell.strip(), column, decimal)
    elif cell is None:
        return None
    else:
        try:
            number = float(cell)
        except TypeError:
            raise InvalidInput(f"column {column!r} should be a number, not {cell!r:.60}") from None
        except OverflowError:
            number = float("inf")
    if number is not None and not isfinite(number):
        raise InvalidInput(
            f"column {column!r} holds {cell!r:.40}, which is not a finite number; "
            "leave the cell empty if the value is missing"
        )
    return number


def _parse(text: str, column: str, decimal: str | None) -> float | None:
    if decimal and _PLAIN[decimal].fullmatch(text):
        return float(text.replace(",", "."))
    if _NOT_FINITE.fullmatch(text):
        return float("nan")
    found = _dressed(text)
    if not found or not (marks := _marks(found["digits"])):
        return None
    readings = {
        float(".".join(_GROUPING.sub("", part) for part in parts) + (found["exponent"] or ""))
        for parts in (found["digits"].split(mark) for mark in marks if decimal in (None, mark))
    }
    if not readings:
        raise InvalidInput(
            f"column {column!r} holds {text!r:.40}, but the file's decimal mark is {decimal!r}"
        )
    if len(readings) > 1:
        raise InvalidInput(
            f"{text!r:.40} in column {column!r} could have decimals or thousands; "
            "set the decimal option to '.' or ','"
        )
    negative = found["open"] or found["inner"] or found["after"] or found["sign"] not in ("", "+")
    number = -readings.pop() if negative else readings.pop()
    # Dividing by 100 would give a float that is one bit off the same number written out.
    return float(f"{number / 100:.15g}") if found["unit"] == "%" else number


def _marks(digits: str) -> list[str]:
    """The decimal marks with which these digits are a number."""
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]


def decimal_mark(cells: Iterable[Any], *, commas: bool) -> str | None:
    """The mark that the cells prove, or None where a cell like 1,234 must not be guessed at."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        if isinstance(cell, str) and (found := _dressed(cell)):
            commas = commas or "," in cell
            if len(marks := _marks(found["digits"])) == 1:
                votes[marks[0]] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    return None if commas else "."


def is_missing(cell: Any) -> bool:
    """Whether this is a word such as n/a, which stands for a blank among numbers."""
    return isinstance(cell, str) and cell.strip().lower() in _BLANKS


def is_not_finite(cell: Any) -> bool:
    return isinstance(cell, str) and _NOT_FINITE.fullmatch(cell.strip()) is not None
