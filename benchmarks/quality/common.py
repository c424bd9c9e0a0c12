"""What the quality benchmarks share: the saving, the calibration error, and printing."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from whoknows.learning.arrays import Floats

# A method has matched a peer once it is within half a point of it.
TOLERANCE = 0.005


def answers_to_reach(goal: float, answers: Floats, accuracy: Floats) -> float:
    """Where a curve first comes within the tolerance of `goal`, or NaN if it never does."""
    if not len(reached := np.flatnonzero(accuracy >= goal - TOLERANCE)):
        return np.nan
    span = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(goal - TOLERANCE, accuracy[span], answers[span]))


def calibration_error(confidence: Floats, right: Floats) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def times(saving: float) -> str:
    return "not reached" if np.isnan(saving) else f"{saving:.1f}×"
