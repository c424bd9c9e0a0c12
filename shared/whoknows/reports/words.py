"""What sets each area apart, in the items' own terms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from whoknows.domain.items import Item
from whoknows.features.fields import whole_text
from whoknows.features.terms import words_of

WORDS, LONGEST = 3, 24
# Past this width a table is pixels or an embedding, whose columns mean nothing to a reader.
MAX_COLUMNS = 40
# A trait is typical where this share of the area has it, and twice as often as the pool does.
LEAST_SHARE, LEAST_LIFT = 0.1, 2
# English words that say nothing of a topic. Importing scikit-learn's list takes most of a second.
_FUNCTION_WORDS = """
about above across after again against all almost along already also although always among and
another any anyone anything anywhere are aren around because been before behind being below between
both but can cannot could couldn did didn does doesn doing don done down during each either else
enough even ever every everyone everything few for from get gets getting got had hadn has hasn have
haven having her here hers herself him himself his how however into isn its itself just least less
many may might more most much must myself neither never nobody none nor not nothing now off often
once one only onto other others our ours out over own per please rather same shall she should
shouldn since some someone something still such than that the their theirs them themselves then
there these they this those though through thus too toward towards under until upon very via was
wasn well were weren what whatever when whenever where whether which while who whom whose why will
with within without won would wouldn yet you your yours yourself
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def typical_words(
    items: Sequence[Item], columns: Sequence[str], area: Sequence[int]
) -> list[list[str]]:
    """For each area, the traits that add most to its divergence from the pool."""
    traits = [set(_words(whole_text(item))) for item in items]
    if not any(traits) and len(columns) <= MAX_COLUMNS:
        for at, column in enumerate(columns):
            for row, trait in _cells(items, at, column[:LONGEST]):
                traits[row].add(trait)

    sizes, overall = Counter(area), Counter(trait for found in traits for trait in found)
    within = [Counter[str]() for _ in sizes]
    for number, found in zip(area, traits, strict=True):
        within[number].update(found)

    def typical(counts: Counter[str], size: int) -> list[str]:
        scored = [
            (-count * log(lift), trait)
            for trait, count in counts.items()
            if count >= max(LEAST_SHARE * size, 2)
            and (lift := count / size / (overall[trait] / len(items))) >= LEAST_LIFT
        ]
        return [trait for _, trait in sorted(scored)[:WORDS]]

    return [typical(counts, sizes[number]) for number, counts in enumerate(within)]


def _words(text: str) -> Iterator[str]:
    for word in words_of(text[:2000]):
        telling = len(word) > 2 or not word.isascii()
        if word[0].isalpha() and telling and word not in FUNCTION_WORDS:
            yield word[:LONGEST]


def _cells(items: Sequence[Item], at: int, column: str) -> Iterator[tuple[int, str]]:
    """A category stands for itself, and a number is high or low in the outer quarters."""
    cells = [item.features[at] if item.features else None for item in items]
    numbers = [cell for cell in cells if isinstance(cell, int | float)]
    low, middle, high = np.quantile(numbers or [0], [0.25, 0.5, 0.75])
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            yield row, f"{column} {cell[:LONGEST]}"
        elif cell is not None and cell != middle and not low < cell < high:
            yield row, f"{'high' if cell > middle else 'low'} {column}"
