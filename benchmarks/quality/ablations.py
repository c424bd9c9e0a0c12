"""What each ingredient adds: the same runs with one of them patched out."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from benchmarks.datasets import CROWDS
from benchmarks.quality import recorded, simulated
from benchmarks.quality.common import print_table

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus import confusion, fit, prior, regions, reliability, training
from whoknows.learning.knowledge import Knowledge
from whoknows.learning.snapshot import Verdict
from whoknows.learning.strategies import get_strategy
from whoknows.learning.strategies.crowd import beliefs, checks, skills, strategy
from whoknows.learning.verification import Judgement

# Half the budget, where the curves still differ.
ANSWERS = 240
TABLE, DOUBTFUL_CROWD = "digits", "cebab"
FIXED, ADAPTIVE, SIMULATED = "fixed", "adaptive", "simulated"


def _no_verdicts(snapshot: object, labels: object, guesses: Floats) -> list[Judgement]:
    return [Judgement(Verdict.NONE)] * len(guesses)


def _even(self: Knowledge, pool: Floats, items: Ints) -> Floats:
    return np.full(len(items), 0.5)


WITHOUT = {
    # The patch, and the runs that it can change.
    "nothing": (nullcontext(), FIXED, ADAPTIVE, SIMULATED),
    "the learner's prior": (patch.object(prior, "POWERS", prior.POWERS[:1]), FIXED, SIMULATED),
    "the folds' stronger regularisation": (patch.object(prior, "FOLD_WEIGHT", 1), FIXED, SIMULATED),
    "the unanswered items": (patch.object(training, "UNANSWERED_WEIGHT", 0), ADAPTIVE, SIMULATED),
    "evening out class shares": (patch.object(prior, "EVEN_WEIGHT", 0), FIXED),
    "regions": (patch.object(regions, "REGIONS", 1), FIXED, SIMULATED),
    "own confusion": (
        patch.object(confusion, "WEIGHTS", confusion.WEIGHTS[:1] * 2),
        FIXED,
        SIMULATED,
    ),
    "habits": (patch.object(reliability, "HABIT_WEIGHT", 1e5), FIXED, SIMULATED),
    "the crowd's mix-ups": (patch.object(reliability, "MIXUP_WEIGHT", 1e7), FIXED, SIMULATED),
    "correlated votes": (patch.object(fit, "CORRELATION", 0), FIXED),
    "doubt in an item": (patch.object(beliefs, "_hope", lambda *_: 1), ADAPTIVE),
    "exploring": (patch.object(skills, "OPTIMISM", 0), SIMULATED),
    "gold queries": (patch.multiple(checks, LEAST_GOLD=0, MOST_GOLD=0), SIMULATED),
    "the B+/B− model": (patch.object(Knowledge, "knows", _even), SIMULATED),
    "verification": (patch.object(strategy, "verify", _no_verdicts), SIMULATED),
}


def scores(folder: Path, without: str, seed: int) -> list[float]:
    patched, *runs = WITHOUT[without]
    row = np.full(4 + len(simulated.CROWDS), np.nan)
    with patched:
        if FIXED in runs:
            row[:2] = np.mean([recorded.fixed(folder, name, seed) for name in CROWDS], axis=0)
            row[2] = np.mean([recorded.fixed(folder, name, seed, None)[0] for name in CROWDS])
        if ADAPTIVE in runs:
            curve = recorded.adaptive(folder, DOUBTFUL_CROWD, seed)
            row[3] = np.interp(1.5, recorded.BUDGETS, curve)
        if SIMULATED in runs:
            row[4:] = [
                simulated.curve(folder, TABLE, crowd, seed, get_strategy("crowd"), ANSWERS)[-1]
                for crowd in simulated.CROWDS
            ]
    return row.tolist()


def _rows(folder: Path, seeds: range) -> Iterator[list[object]]:
    for without in WITHOUT:
        means = np.mean([scores(folder, without, seed) for seed in seeds], axis=0)
        yield [without, *("" if np.isnan(mean) else mean for mean in means)]


def report(folder: Path, seeds: range) -> None:
    header = ["without", "recorded, at 3", "calibration error", "with all answers"]
    header += [f"{DOUBTFUL_CROWD} at 1.5", *simulated.CROWDS]
    title = f"Leaving one ingredient out. The simulated crowds give {ANSWERS} answers on {TABLE}"
    print_table(title, header, _rows(folder, seeds))
