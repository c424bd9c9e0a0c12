"""A long row of numbers as bytes, at a fifth of what its digits take in JSON.

A letter names the form. All are exact, but for a very long row of doubles, which keeps nine digits.
"""

from array import array
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from whoknows.domain.items import Cell

Numbers = NDArray[np.float64]

SHORTEST: Final = 128  # Below this, JSON is as fast, and the saving is small.
LONGEST_EXACT: Final = 1_024  # A longer row is an embedding, which no model gives to ten digits.
DIGITS: Final = 9  # All that a float32 is ever written with, and all that an int32 holds.

_FEW, _SINGLE, _DECIMAL, _DOUBLE = b"i", b"f", b"n", b"d"
# A double holds these exactly, so dividing by one gives just what reading the decimal would.
_POWERS: Final = np.array([float(10**places) for places in range(23)])


def pack(cells: Sequence[Cell] | None) -> bytes:
    """The smallest form that holds the row. Empty if it is short, or has a category or a blank."""
    if not cells or len(cells) < SHORTEST:
        return b""
    try:
        numbers = np.frombuffer(array("d", cells))  # type: ignore[type-var]
    except TypeError:
        return b""
    ordered = np.sort(numbers)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= min(256, len(numbers) // 4):  # As in pixels, counts and sparse rows.
        which = distinct.searchsorted(numbers).astype(np.uint8)
        return b"%s%c%s%s" % (_FEW, len(distinct) - 1, distinct.astype("<f8").data, which.data)
    if ((singles := numbers.astype("<f4")) == numbers).all():
        return _SINGLE + singles.tobytes()
    decimals = _decimals(numbers)
    if decimals and (len(numbers) > LONGEST_EXACT or (unpack(decimals) == numbers).all()):
        return decimals
    return _DOUBLE + numbers.astype("<f8").tobytes()


def unpack(packed: bytes) -> Numbers:
    """Raises ValueError or IndexError for what `pack` cannot have made."""
    form, count = packed[:1], len(packed) // 5
    numbers: NDArray[Any] = np.empty(0)
    if form == _FEW:
        distinct = np.frombuffer(packed, "<f8", packed[1] + 1, 2)
        numbers = distinct[np.frombuffer(packed, np.uint8, offset=2 + distinct.nbytes)]
    elif form == _DECIMAL and len(packed) == 1 + 5 * count:
        places = np.frombuffer(packed, np.uint8, offset=1 + 4 * count)
        numbers = np.frombuffer(packed, "<i4", count, 1) / _POWERS.take(places)
    elif form in (_SINGLE, _DOUBLE):
        numbers = np.frombuffer(packed, f"<{form.decode()}", offset=1)
    if len(numbers) < SHORTEST or not np.isfinite(numbers).all():
        raise ValueError("an item's features are malformed")
    return numbers.astype(np.float64, copy=False)


def rounded(cells: list[Cell] | None) -> list[Cell] | None:
    """The row as it comes back from the store."""
    return unpack(packed).tolist() if (packed := pack(cells)) else cells


def _decimals(numbers: Numbers) -> bytes:
    """Each number's first digits, then its decimal places. Empty if one is too large or small."""
    sizes = np.where(numbers == 0, 1, np.abs(numbers))
    places = DIGITS - 1 - np.floor(np.log10(sizes)).astype(np.intp)
    if places.min() < 0 or places.max() >= len(_POWERS):
        return b""
    digits = np.rint(numbers * _POWERS[places])
    return b"".join([_DECIMAL, digits.astype("<i4").data, places.astype(np.uint8).data])
