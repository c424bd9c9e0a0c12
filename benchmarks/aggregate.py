"""`aggregate` against crowd-kit's Dawid-Skene, on a million answers and on the recorded crowds.

    python benchmarks/aggregate.py [--answers N] [--data FOLDER]

It needs crowd-kit beside whoknows. Times are CPU seconds. The simulated crowd follows Dawid and
Skene's own model, a confusion matrix for each labeler, so it favours the peer.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from whoknows.aggregation import aggregate

T = TypeVar("T")

PER_ITEM, LABELERS, SPAMMERS = 5, 1000, 0.15
# With fewer answers, a labeler's true accuracy is itself too uncertain to compare with.
SCORED_FROM = 20
PEER_COMMAND = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pandas.read_csv(sys.argv[1])).to_csv(sys.argv[2])
"""


def simulate(n_answers: int, n_classes: int) -> tuple[pd.DataFrame, pd.Series]:
    rng, n_items = np.random.default_rng(0), n_answers // PER_ITEM
    truth = rng.choice(n_classes, n_items, p=rng.dirichlet(np.full(n_classes, 5)))
    skill = rng.beta(5, 3, LABELERS) * (rng.random(LABELERS) > SPAMMERS)
    habits = rng.dirichlet(np.full(n_classes, 2), (LABELERS, n_classes))
    confusion = skill[:, None, None] * np.eye(n_classes) + (1 - skill)[:, None, None] * habits

    item = np.repeat(np.arange(n_items), PER_ITEM)
    steps = rng.integers(1, LABELERS // PER_ITEM, (n_items, PER_ITEM)).cumsum(axis=1)
    labeler = (steps + rng.integers(LABELERS, size=(n_items, 1))).ravel() % LABELERS
    label = (confusion.cumsum(axis=2)[labeler, truth[item]] < rng.random((len(item), 1))).sum(
        axis=1
    )

    def named(prefix: str, numbers: np.ndarray) -> pd.Series:
        return prefix + pd.Series(numbers).astype(str)

    answers = {"task": named("t", item), "worker": named("w", labeler), "label": named("c", label)}
    shuffled = pd.DataFrame(answers).sample(frac=1, random_state=0, ignore_index=True)
    return shuffled, named("c", truth).set_axis(named("t", np.arange(n_items)))


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def command_seconds(*args: object) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    subprocess.run([sys.executable, *map(str, args)], check=True, capture_output=True)
    return spent() - before


def accuracy(labels: pd.Series, truth: pd.Series) -> str:
    return f"{(labels.reindex(truth.index) == truth).mean():.2%}"


def race(n_answers: int, n_classes: int) -> None:
    answers, truth = simulate(n_answers, n_classes)
    theirs, peer = timed(lambda: DawidSkene().fit_predict(answers))
    ours, own = timed(lambda: aggregate(answers))
    _, reporting = timed(lambda: ours.report)
    with TemporaryDirectory() as folder:
        answers.to_csv(file := Path(folder, "answers.csv"), index=False)
        out = Path(folder, "labels.csv")
        peer_command = command_seconds("-c", PEER_COMMAND, file, out)
        command = command_seconds(
            "-m", "whoknows_services.cli", "aggregate", "--answers", file, "--out", out
        )
    print(
        f"| {n_classes} | {accuracy(theirs, truth)} "
        f"| {accuracy(ours.labels.set_index('item').label, truth)} "
        f"| {peer:.1f} s | {own:.2f} s | {peer / own:.1f}× | {reporting:.2f} s "
        f"| {peer_command:.1f} s | {command:.1f} s | {peer_command / command:.1f}× |"
    )


def recorded(home: Path) -> None:
    answers, truth = (pd.read_csv(home / f"{n}.csv", dtype=str) for n in ("answers", "truth"))
    truth = truth.set_index("item").label
    sure = answers.dropna()
    theirs = DawidSkene().fit_predict(sure.rename(columns={"item": "task", "labeler": "worker"}))
    alone = aggregate(answers)
    with_items = aggregate(answers, pd.read_csv(home / "items.csv", dtype={"id": str}))

    scored = sure[sure.item.isin(truth.index)]
    right = (scored.label == scored.item.map(truth)).groupby(scored.labeler)
    true = right.mean()[right.size() >= SCORED_FROM]
    stated = [
        (x.accuracy, true[x.id]) for x in alone.report.labelers if x.id in true and x.accuracy
    ]
    print(
        f"| {home.name} | {accuracy(theirs, truth)} "
        f"| {accuracy(alone.labels.set_index('item').label, truth)} "
        f"| {accuracy(with_items.labels.set_index('item').label, truth)} "
        f"| {sum(e.low <= t <= e.high for e, t in stated)} of {len(stated)} "
        f"| {100 * np.mean([e.value - t for e, t in stated]):+.1f} |"
    )


def header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--classes", type=int, nargs="*", default=[5])
    parser.add_argument("--data", type=Path, help="the folder that holds crowds/")
    args = parser.parse_args()
    warm, _ = simulate(1000, 2)  # So that no import is timed.
    DawidSkene().fit_predict(warm), aggregate(warm).report

    header(
        *("classes", "Dawid-Skene right", "whoknows right", "fit_predict", "aggregate", "faster"),
        *("report", "peer script", "command", "faster"),
    )
    for n_classes in args.classes:
        race(args.answers, n_classes)
    if args.data:
        header("crowd", "Dawid-Skene", "whoknows", "with items", "intervals that hold", "bias")
        for home in sorted((args.data / "crowds").iterdir()):
            recorded(home)


if __name__ == "__main__":
    main()
