"""Rows of numbers, categories and blanks, and items' own vectors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import chain
from operator import itemgetter
from typing import ClassVar, Final

import numpy as np
from numpy.typing import NDArray

from whoknows.domain.items import Cell, Item
from whoknows.errors import InvalidInput
from whoknows.features.hashing import directions, hash_strings
from whoknows.features.space import Field, LoadImage, Matrix, check_array, thin

Numbers = NDArray[np.float64]
Category = tuple[int, str]
"""A column and a value in it."""

NUMBER: Final = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?")
TRUTHS: Final = {"false": 0.0, "true": 1.0}

CELLS: Final = 300_000  # Those held at once. As Python objects they take 10 to 20 MB.
FEWEST_ROWS: Final = 400  # Enough to know a deviation to within 4%.
CATEGORIES: Final = 256  # The commonest get a dimension each...
SPARE_DIMS: Final = 32  # ...and the rare and the new share these.
LARGEST: Final = 1e300  # Differences of such numbers are still finite.
OUTLIER: Final = 20.0  # In typical deviations: no value counts for more in a mean or a variance.
LINEAR: Final = 3.0  # In standard deviations: beyond it a score grows as a logarithm...
FARTHEST: Final = 1_000.0  # ...and from here on not at all.
VARIANCE: Final = 32.0  # Of a whole row. With more, C = 1 is overconfident on wide tables.


@dataclass(frozen=True, eq=False)
class TableSpace:
    """Standard scores, then a mark for each blank number, then categories.

    A blank number is read as its column's mean.
    """

    reads: ClassVar[Field] = "features"

    mean: Numbers
    deviation: Numbers
    """0 for a column that held no number."""
    blanks: list[int]
    """The columns of numbers in which a blank was seen."""
    categories: list[Category]
    gain: float

    def __post_init__(self) -> None:
        check_array(self.mean, np.float64, self.width)
        check_array(self.deviation, np.float64, self.width)
        columns = chain(self.blanks, (column for column, _ in self.categories))
        if not (0 < self.gain <= 1 and all(0 <= column < self.width for column in columns)):
            raise ValueError("the table's parts do not fit together")

    @property
    def width(self) -> int:
        return self.mean.size

    @property
    def dims(self) -> int:
        return len(self._numeric) + len(self.blanks) + len(self.categories) + self._spare_dims

    @cached_property
    def _numeric(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.deviation)

    @property
    def _spare_dims(self) -> int:
        return SPARE_DIMS if self.categories or len(self._numeric) < self.width else 0

    def transform(self, items: Sequence[Item], load_image: LoadImage | None = None) -> Matrix:
        rows, step = np.empty((len(items), self.dims), np.float32), rows_at_once(self.width)
        for start in range(0, len(items), step):
            rows[start : start + step] = self._transform(items[start : start + step])
        return rows

    def _transform(self, items: Sequence[Item]) -> Matrix:
        numbers = np.full((self.width, len(items)), np.nan)
        one_hot = np.zeros((len(items), len(self.categories)), np.float32)
        spare = np.zeros((len(items), self._spare_dims), np.float32)
        # Column by column, so that a row's sum is rounded the same whatever block it comes in.
        for column, cells in enumerate(_columns(items, self.width)):
            if self.deviation[column] and str not in set(map(type, cells)):
                numbers[column] = np.array(cells, np.float64)
                continue
            places = {value: at for at, value in enumerate(dict.fromkeys(cells))}
            place_of = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
            values, dims, hashed = self._read(column, list(places))
            numbers[column] = values[place_of]
            marked = np.flatnonzero(dims[place_of] >= 0)
            one_hot[marked, dims[place_of[marked]]] = 1
            if self._spare_dims:
                spare += hashed[place_of]

        numeric = self._numeric
        held = numbers[numeric].T.clip(-LARGEST, LARGEST)
        scores = _scores(held, self.mean[numeric], self.deviation[numeric])
        parts = [scores, np.isnan(numbers[self.blanks].T), one_hot, spare]
        return np.concatenate(parts, axis=1, dtype=np.float32) * np.float32(self.gain)

    def _read(self, column: int, values: list[Cell]) -> tuple[Numbers, NDArray[np.intp], Matrix]:
        """Each value as a number, as a category's dimension, or else as a spare direction."""
        numbers, dims = np.full(len(values), np.nan), np.full(len(values), -1)
        dim_of, has_numbers = self._dim_of[column], bool(self.deviation[column])
        others, names = [], []
        for at, value in enumerate(values):
            if not isinstance(value, str):
                if has_numbers or value is None or value != value:
                    numbers[at] = value
                    continue
                value = str(float(value))
            meaning = _meaning(value)
            if value in dim_of or meaning in dim_of:
                dims[at] = dim_of[value if value in dim_of else meaning]
            elif has_numbers and isinstance(meaning, float):
                numbers[at] = meaning
            else:
                others.append(at)
                names.append(f"{column} {meaning}")
        hashed = np.zeros((len(values), SPARE_DIMS), np.float32)
        hashed[others] = directions(hash_strings(names), SPARE_DIMS)
        return numbers, dims, hashed

    @cached_property
    def _dim_of(self) -> list[dict[str | float, int]]:
        """Each column's dimensions, by a category's exact spelling or else by its meaning."""
        columns: list[dict[str | float, int]] = [{} for _ in range(self.width)]
        for spell in (_meaning, str):
            for dim, (column, value) in enumerate(self.categories):
                columns[column][spell(value)] = dim
        return columns


def rows_at_once(width: int) -> int:
    """How many rows of a table are fitted on, or transformed together."""
    return max(CELLS // max(width, 1), FEWEST_ROWS)


def fit_table(sample: Sequence[Item], seed: int) -> TableSpace:
    width = len(sample[0].features or ())
    sample = [sample[row] for row in thin(len(sample), rows_at_once(width), seed)]
    mean, deviation, blanks = np.zeros(width), np.zeros(width), []
    common: list[tuple[Category, int]] = []
    for column, cells in enumerate(_columns(sample, width)):
        if str in set(map(type, cells)):
            counts = Counter(cells).items()
            # A value seen once is likely a name or a serial number.
            common += (((column, v), n) for v, n in counts if n > 1 and isinstance(v, str))
            common = nlargest(CATEGORIES, common, key=itemgetter(1))
            cells = [None if isinstance(cell, str) else cell for cell in cells]
        numbers = np.array(cells, np.float64).clip(-LARGEST, LARGEST)
        mean[column], deviation[column] = _moments(numbers)
        if deviation[column] and np.isnan(numbers).any():
            blanks.append(column)
    categories = sorted(category for category, _ in common)
    return TableSpace(mean, deviation, blanks, categories, min(1.0, (VARIANCE / width) ** 0.5))


def _columns(items: Sequence[Item], width: int) -> Iterator[Sequence[Cell]]:
    for item in items:
        if (found := len(item.features or ())) != width:
            raise InvalidInput(f"item {item.id!r} has {found} features; expected {width}")
    return zip(*(item.features or () for item in items), strict=True)


def _meaning(value: str) -> str | float:
    """What stays the same when another tool reads a cell: "007" is 7, and "TRUE" is 1."""
    plain = value.strip().casefold()
    if not plain[:1].isalpha() and NUMBER.fullmatch(plain):
        return float(plain)
    return TRUTHS.get(plain, plain)


def _moments(column: Numbers) -> tuple[float, float]:
    """A mean and a standard deviation that a few wild values cannot spoil."""
    values = column[~np.isnan(column)]
    if not values.size:
        return 0.0, 0.0
    median = float(np.median(values))
    offsets = values - median
    if not offsets.any():
        return median, abs(median) or 1.0
    typical = float(np.median(np.abs(offsets[offsets != 0])))
    tamed = offsets.clip(-OUTLIER * typical, OUTLIER * typical) / typical
    return median + typical * tamed.mean(), typical * tamed.std() or typical


def _scores(numbers: Numbers, mean: Numbers, deviation: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        scores: Numbers = ((numbers - mean) / deviation).clip(-FARTHEST, FARTHEST)
    scores[np.isnan(scores)] = 0
    far = np.abs(scores) > LINEAR
    scores[far] = np.copysign(LINEAR + np.log1p(np.abs(scores[far]) - LINEAR), scores[far])
    return scores
