"""The peers' scores, kept on disk: they take far longer than ours, and do not change."""

import io
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.quality import peers
from benchmarks.quality.common import calibration_error
from benchmarks.quality.data import ANSWERS, GOLD, REPLAN_EVERY, first_answers, recorded, simulated
from joblib import Memory
from platformdirs import user_cache_path

from whoknows.learning.arrays import NONE
from whoknows.simulation import Schedule
from whoknows.simulation.replay import accuracy

CACHE = Memory(user_cache_path("whoknows") / "benchmarks", verbose=0)
ACTIVELAB_AT = (1.5, 2)


@CACHE.cache
def aggregators(folder: Path, name: str, seed: int) -> dict[str, tuple[float, float]]:
    """Each peer's accuracy and calibration error, at three answers an item."""
    recording, truth = recorded(folder, name)
    scored = truth != NONE
    with redirect_stdout(io.StringIO()):
        results = peers.aggregate(recording, first_answers(recording, seed))
    return {
        peer: (accuracy(label, truth), calibration_error(sure[scored], (label == truth)[scored]))
        for peer, (label, sure) in results.items()
    }


@CACHE.cache
def activelab(folder: Path, name: str, seed: int) -> list[float]:
    recording, truth = recorded(folder, name)
    budgets = [round(share * len(truth)) for share in ACTIVELAB_AT]
    with redirect_stdout(io.StringIO()):
        return [accuracy(label, truth) for label in peers.activelab(recording, budgets, seed)]


@CACHE.cache
def annotator_model(folder: Path, name: str, crowd: str, seed: int) -> float:
    """Its test accuracy at the end."""
    schedule = Schedule(ANSWERS, replan_every=REPLAN_EVERY, gold=GOLD)
    return peers.annotator_model(*simulated(folder, name, crowd, seed), schedule, seed)
