"""What one plan costs, in CPU time and in memory beyond the features."""

import tracemalloc
from dataclasses import replace
from time import process_time

import numpy as np
from benchmarks.quality.common import print_table

from whoknows.learning.arrays import NONE
from whoknows.learning.history import History
from whoknows.learning.plan import Demand
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Answers, Snapshot
from whoknows.learning.strategies import get_strategy

SIZES = [
    # items, features, classes, labelers, answers
    (100_000, 64, 10, 20, 2_000),
    (50_000, 256, 77, 20, 10_000),
    (100_000, 64, 10, 100, 100_000),
    (1_000_000, 64, 10, 1_000, 1_000_000),
]
DEMANDS = [Demand(labeler, 4) for labeler in range(20)]
NEW_ANSWERS = 200


def project(items: int, width: int, classes: int, labelers: int, n: int) -> Snapshot:
    """Overlapping Gaussian classes, and labelers who slip, guess and do not know, a tenth each."""
    rng = np.random.default_rng(0)
    truth, features = rng.integers(classes, size=items), rng.standard_normal((items, width), "f")
    features += rng.normal(0, 3.5 / width**0.5, (classes, width)).astype("f")[truth]
    features *= (32 / width) ** 0.5
    pairs = rng.choice(items * labelers, n, replace=False)
    item, mood = pairs // labelers, rng.integers(10, size=n)
    label = np.select([mood == 0, mood == 1], [NONE, rng.integers(classes, size=n)], truth[item])
    zeros, unknown = np.zeros(n, np.int8), np.full(n, np.nan)
    sure = (mood != 0) & (mood != 2)
    answers = Answers(
        np.arange(n), item, pairs % labelers, label, sure, unknown, zeros, zeros, unknown, zeros > 0
    )
    blank = History(classes).snapshot(features, np.ones(labelers), LearningSettings())
    return replace(blank, answers=answers, ordinal=n)


def measure(size: tuple[int, int, int, int, int]) -> list[str]:
    crowd, now = get_strategy("crowd"), project(*size)
    before = replace(now, answers=now.answers[np.arange(size[-1] - NEW_ANSWERS)])
    started = process_time()
    previous = crowd.plan(before, DEMANDS)
    cold = process_time() - started
    crowd.plan(now, DEMANDS, previous)
    warm = process_time() - started - cold
    tracemalloc.start()
    crowd.plan(replace(now), DEMANDS, previous)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [*(f"{n:,}" for n in size), f"{cold:.2f} s", f"{warm:.2f} s", f"{peak / 1e6:.0f} MB"]


def report() -> None:
    header = ["items", "features", "classes", "labelers", "answers", "first", "next", "memory"]
    print_table("One plan, of 80 queries", header, map(measure, SIZES))
