"""Items with several texts: where each one's vector goes, and how the texts compare."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Final

import numpy as np

from whoknows.domain.items import Item
from whoknows.features.hashing import hash_strings, mix
from whoknows.features.space import HUGE, FeatureSpace, Matrix, check_factor, thin, unit_rows
from whoknows.features.terms import words_of

Read = Callable[[list[str], list[int], list[int]], Matrix]
"""The vectors of some texts, given also each one's item and its place among that item's texts."""

TEXT: Final = ""  # The name of an item's `text`. No field can have it.
SLOTS: Final = 3  # A prompt and two responses each have their own. A plan's cost follows the width.
COMPARED: Final = 4  # Fields. Their comparisons grow as the square of this.
MEASURED_ON: Final = 1_000  # Items, for the mean and the spread of each comparison.
SPREAD: Final = 3.0  # Of all comparisons together, beside the 5 of a text.
FARTHEST: Final = 3.0  # In standard deviations.


@dataclass(frozen=True)
class Fields:
    """The texts' vectors side by side, then their lengths and what each two have in common.

    A linear learner could not work out the last from the vectors, and entailment, relevance and
    preference hang on it. Past `SLOTS`, fields share a slot, each scrambled in its own way.
    """

    names: list[str]
    """Those with the most text first."""
    gain: float
    means: list[float]
    gains: list[float]
    """With `means`, they make a standard score of each comparison."""

    def __post_init__(self) -> None:
        check_factor(self.gain)
        fits = len(self.means) == len(self.gains) == _comparisons(len(self.names))
        if not (self.names and fits and all(abs(x) < HUGE for x in self.means + self.gains)):
            raise ValueError("the fields' parts do not fit together")

    def dims(self, width: int) -> int:
        """Given the `width` of one text's vector."""
        return min(len(self.names), SLOTS) * width + len(self.means)

    def arrange(self, items: Sequence[Item], read: Read, width: int) -> Matrix:
        slots, compared = self._read(items, read, width)
        scores = ((compared - self.means) * self.gains).clip(-FARTHEST, FARTHEST)
        weight = min(1, SPREAD / len(self.means) ** 0.5)
        return np.concatenate([slots * self.gain, scores * weight], axis=1, dtype=np.float32)

    def _read(self, items: Sequence[Item], read: Read, width: int) -> tuple[Matrix, Matrix]:
        found = defaultdict(list)
        for row, item in enumerate(items):
            for place, (name, text) in enumerate(texts_of(item).items()):
                found[name].append((text, row, place))
        count, leading = min(len(self.names), SLOTS), self.names[:COMPARED]
        slots = np.zeros((len(items), count, width), np.float32)
        kept = np.zeros((len(leading), len(items), width), np.float32)
        # Sorted, so that a row's sum is rounded the same whatever block it comes in.
        for name in sorted(found):
            texts, rows, places = map(list, zip(*found[name], strict=True))
            vectors = read(texts, rows, places)
            keys = mix(np.add(hash_strings([name]), np.arange(width, dtype=np.uint64)))
            rank = self.names.index(name) if name in self.names else int(keys[0])
            slots[rows, rank % count] += vectors[:, keys.argsort()] * np.where(keys % 2, 1, -1)
            if name in leading:
                kept[rank, rows] = unit_rows(vectors)
        return slots.reshape(len(items), count * width), _compare(items, leading, kept)


def texts_of(item: Item) -> dict[str, str]:
    """By name, without the blank ones."""
    named = {TEXT: item.text or "", **(item.fields or {})}
    return {name: text for name, text in named.items() if text and not text.isspace()}


def as_item(id: str, texts: dict[str, str]) -> Item:
    """The inverse of `texts_of`."""
    fields = {name: text for name, text in texts.items() if name != TEXT}
    return Item(id, texts.get(TEXT), fields=fields or None)


def field_names(space: FeatureSpace) -> list[str]:
    """Those that a space tells apart, `TEXT` among them. Empty, if it knows of no field."""
    fields: Fields | None = getattr(space, "fields", None)
    return fields.names if fields else []


def whole_text(item: Item) -> str:
    return "\n".join(texts_of(item).values()) if item.fields else item.text or ""


def has_fields(items: Sequence[Item]) -> bool:
    return any(texts_of(item).keys() - {TEXT} for item in items if item.fields)


def fit_fields(sample: Sequence[Item], read: Read, width: int, seed: int) -> Fields:
    sizes, count = Counter[str](), 0
    for texts in map(texts_of, sample):
        sizes.update({name: len(text) for name, text in texts.items()})
        count += len(texts)
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    zeros = [0.0] * _comparisons(len(names))
    # Halfway between giving each text a text's length, and giving that to all together: often
    # one field alone decides the label.
    fields = Fields(names, (len(sample) / count) ** 0.25, zeros, zeros)
    few = thin(len(sample), MEASURED_ON, seed).tolist()

    def read_few(texts: list[str], rows: list[int], places: list[int]) -> Matrix:
        return read(texts, [few[row] for row in rows], places)

    compared = fields._read([sample[row] for row in few], read_few, width)[1]
    gains = 1 / np.maximum(compared.std(axis=0), 0.01)
    return replace(fields, means=compared.mean(axis=0).tolist(), gains=gains.tolist())


def _comparisons(fields: int) -> int:
    count = min(fields, COMPARED)
    return count + 3 * count * (count - 1) // 2


def _compare(items: Sequence[Item], names: list[str], vectors: Matrix) -> Matrix:
    """Each text's length. For each two, the share of either's words in the other, and a cosine."""
    pairs = list(combinations(range(len(names)), 2))
    rows = []
    for named in map(texts_of, items):
        texts = [named.get(name, "") for name in names]
        words = [set(words_of(text)) for text in texts] if pairs else []
        row = [np.log1p(len(text)) for text in texts]
        for a, b in pairs:
            shared = len(words[a] & words[b])
            row += (shared / max(len(words[a]), 1), shared / max(len(words[b]), 1))
        rows.append(row)
    counted = np.reshape(rows, (len(items), len(names) + 2 * len(pairs)))
    cosines = [np.einsum("ij,ij->i", vectors[a], vectors[b]) for a, b in pairs]
    return np.column_stack([counted, *cosines]).astype(np.float32)
