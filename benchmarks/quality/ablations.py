"""What each ingredient adds: the same runs with one of them patched out."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from benchmarks.datasets import CROWDS
from benchmarks.quality import recorded, simulated
from benchmarks.quality.common import print_table
from benchmarks.quality.data import GOLD, TABLES

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus import (
    inference,
    labelers,
    neighbours,
    prior,
    reliability,
    training,
)
from whoknows.learning.knowledge import Knowledge
from whoknows.learning.snapshot import Verdict
from whoknows.learning.strategies.crowd import CROWD, strategy
from whoknows.learning.verification import Judgement

# Each crowd's share of gold, and its answers.
RUNS = {"perfect": (0, 24), "mixed": (0, 240), "silent": (GOLD, 480)}
RECORDED, SIMULATED = "recorded", "simulated"


def _no_verdicts(snapshot: object, labels: object, guesses: Floats) -> list[Judgement]:
    return [Judgement(Verdict.NONE)] * len(guesses)


def _even(self: Knowledge, pool: Floats, items: Ints) -> Floats:
    return np.full(len(items), 0.5)


def _overall(votes: object, overall: Floats, *_: object) -> tuple[Floats, Floats]:
    return overall, 0 * overall


def _unchanged(votes: object, table: Floats, *_: object) -> Floats:
    return table


WITHOUT = {
    # The patch, and the runs that it can change.
    "nothing": (nullcontext(), RECORDED, SIMULATED),
    "the learner's prior": (patch.object(prior, "POWERS", prior.POWERS[:1]), RECORDED, SIMULATED),
    "the neighbours' map": (patch.object(neighbours, "KEEP", 1), RECORDED, SIMULATED),
    "the unanswered items": (patch.object(training, "UNANSWERED_WEIGHT", 0), SIMULATED),
    "evening out class shares": (patch.object(prior, "EVEN_WEIGHT", 0), RECORDED),
    "regions": (patch.object(reliability, "_by_region", _overall), RECORDED, SIMULATED),
    "own confusion": (patch.object(labelers, "_own_confusion", _unchanged), RECORDED),
    "the crowd's mix-ups": (patch.object(labelers, "RIGHT_VOTES", 1e7), RECORDED),
    "correlated votes": (patch.object(inference, "CORRELATION", 0), RECORDED),
    "the B+/B− model": (patch.object(Knowledge, "knows", _even), SIMULATED),
    "verification": (patch.object(strategy, "verify", _no_verdicts), SIMULATED),
}


def scores(folder: Path, without: str, seed: int) -> list[float]:
    patched, *runs = WITHOUT[without]
    row = np.full(2 + len(RUNS), np.nan)
    with patched:
        if RECORDED in runs:
            row[:2] = np.mean([recorded.fixed(folder, name, seed) for name in CROWDS], axis=0)
        if SIMULATED in runs:
            row[2:] = [
                np.mean(
                    [simulated.curve(folder, t, crowd, seed, CROWD, *terms)[-1] for t in TABLES]
                )
                for crowd, terms in RUNS.items()
            ]
    return row.tolist()


def _rows(folder: Path, seeds: range) -> Iterator[list[object]]:
    for without in WITHOUT:
        means = np.mean([scores(folder, without, seed) for seed in seeds], axis=0)
        yield [without, *("" if np.isnan(mean) else mean for mean in means)]


def report(folder: Path, seeds: range) -> None:
    header = ["without", "recorded, at 3", "calibration error"]
    header += [f"{crowd}, at {answers}" for crowd, (_, answers) in RUNS.items()]
    print_table("Leaving one ingredient out", header, _rows(folder, seeds))
