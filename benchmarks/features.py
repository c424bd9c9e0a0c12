"""What the default features are worth, against the built-in ones and against tf-idf or raw pixels.

    python -m benchmarks.features DATA [learner | perfect | recorded ...]
    python -m benchmarks.features FASHION_MNIST fashion [ENCODER ...]

FASHION_MNIST is the folder of that data set's `t10k-*.gz` files (Xiao et al. 2017, MIT licence).
"""

import gzip
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.quality.common import answers_to_reach, print_table, times
from benchmarks.quality.data import recorded
from PIL import Image
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from whoknows.domain.encoder import AUTO
from whoknows.domain.items import Item
from whoknows.features import class_vectors, featurize, vectorize
from whoknows.features.space import LENGTH, fit_scale
from whoknows.learning.settings import SPEND_ALL, LearningSettings
from whoknows.learning.strategies.crowd import CROWD
from whoknows.simulation import Dataset, Schedule, load_crowd, run, split
from whoknows.simulation.offline import OfflineProject
from whoknows.simulation.replay import Replay, accuracy

SEEDS = range(5)
LABELS = {"weather": (100, 300, 700), "banking77": (400, 1_000, 3_000), "fashion": (30, 100, 300)}
IMAGES = 600
TEXT_METHODS = {
    # At our length, so that C = 1 serves the peer as well as it serves us.
    "tf-idf": lambda items: TfidfVectorizer().fit_transform(item.text for item in items) * LENGTH,
    "words": partial(vectorize, seed=0),
    "default": partial(vectorize, seed=0, encoder=AUTO),
}
# Each has its encoder, and whether the classes' names are used.
SETUPS = {"words": (None, False), "pretrained": (AUTO, False), "default": (AUTO, True)}
# The pool, the answers between plans, and the numbers of answers whose accuracy is to be matched.
PERFECT = {"weather": (None, 20, (120, 240, 480)), "banking77": (3_000, 50, (250, 500, 1_000))}


def read(data: Path, name: str) -> pd.DataFrame:
    if name == "banking77":
        return pd.read_csv(data / "tables/banking77/data.csv")
    items, truth = (pd.read_csv(data / f"crowds/{name}/{part}.csv") for part in ("items", "truth"))
    return items.merge(truth, left_on="id", right_on="item")


def score(vectors: np.ndarray, truth: np.ndarray, labels: int, seed: int) -> float:
    train, test = np.split(np.random.default_rng(seed).permutation(len(truth)), [labels])
    learner = LogisticRegression(max_iter=1_000).fit(vectors[train], truth[train])
    return float(learner.score(vectors[test], truth[test]))


def compare(name: str, methods: dict[str, Callable], items: list[Item], truth: np.ndarray) -> None:
    for method, make in methods.items():
        start = time.process_time()
        vectors = make(items)
        print(f"{name}, {method}: {time.process_time() - start:.2f} CPU s", end="")
        for labels in LABELS[name]:
            runs = [score(vectors, truth, labels, seed) for seed in SEEDS]
            print(f"; {np.mean(runs):.1%} at {labels} labels", end="")
        print(flush=True)


def compare_on_images(data: Path, encoders: tuple[str, ...]) -> None:
    def read_idx(part: str, header: int) -> np.ndarray:
        content = gzip.decompress((data / f"t10k-{part}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    pixels = read_idx("images-idx3", 16).reshape(-1, 28, 28)[:IMAGES]

    def load_image(row: str) -> bytes:
        Image.fromarray(pixels[int(row)]).save(file := BytesIO(), "PNG")
        return file.getvalue()

    def raw(items: list[Item]) -> np.ndarray:
        rows = pixels.reshape(len(items), -1) / 255
        return rows * fit_scale(rows)[1]

    ours = partial(vectorize, seed=0, load_image=load_image)
    methods = {"pixels": raw, "built-in": ours}
    methods |= {Path(encoder).name: partial(ours, encoder=encoder) for encoder in encoders}
    items = [Item(str(row), image=str(row)) for row in range(IMAGES)]
    compare("fashion", methods, items, read_idx("labels-idx1", 8)[:IMAGES])


def compare_on_texts(data: Path) -> None:
    for name in PERFECT:
        frame = read(data, name)
        compare(name, TEXT_METHODS, items_of(frame), frame.label.to_numpy())


def items_of(frame: pd.DataFrame) -> list[Item]:
    return [Item(str(row), text=text) for row, text in enumerate(frame.text)]


@cache
def labelled(data: Path, name: str, encoder: str | None) -> Dataset:
    space, rows = featurize(items_of(frame := read(data, name)), seed=0, encoder=encoder)
    found = Dataset.of(rows, frame.label.to_numpy(str))
    return replace(found, class_vectors=class_vectors(space, found.classes))


def perfect_curve(data: Path, name: str, setup: str, seed: int) -> np.ndarray:
    """Test accuracy after each plan, from no answer on."""
    (encoder, named), (pool, every, goals) = SETUPS[setup], PERFECT[name]
    found, answers = labelled(data, name, encoder), range(0, goals[-1] + 1, every)
    task = split(found if named else replace(found, class_vectors=None), seed, pool_size=pool)
    schedule = Schedule(goals[-1], replan_every=every, checkpoints=answers)
    settings = LearningSettings(seed=seed, stop_below=SPEND_ALL)
    curve = run(task, CROWD, load_crowd("perfect").build(task, seed), schedule, settings).curve
    return np.interp(answers, [p.answers for p in curve], [p.accuracy for p in curve])


def one_perfect_labeler(data: Path) -> None:
    rows, savings = [], {setup: [] for setup in list(SETUPS)[1:]}
    for name, (_, every, goals) in PERFECT.items():
        curves = {
            setup: np.mean([perfect_curve(data, name, setup, seed) for seed in SEEDS], axis=0)
            for setup in SETUPS
        }
        answers = np.arange(0, goals[-1] + 1, every)
        for goal in goals:
            at = {setup: curve[goal // every] for setup, curve in curves.items()}
            for setup, found in savings.items():
                # The curve is known at each plan, so fewer answers than one plan's count as that.
                found.append(
                    goal / max(answers_to_reach(at["words"], answers, curves[setup]), every)
                )
            rows.append([name, goal, *at.values(), *(times(s[-1]) for s in savings.values())])
    means = (times(np.exp(np.log(found).mean())) for found in savings.values())
    rows.append(["geometric mean", *[""] * (1 + len(SETUPS)), *means])
    header = ["", "answers", *SETUPS, *(f"saving: {setup}" for setup in savings)]
    print_table("One perfect labeler: test accuracy, and the saving in answers", header, rows)

    pool, right = labelled(data, "banking77", AUTO), []
    for seed in SEEDS:
        project = OfflineProject(
            pool.features,
            pool.n_classes,
            CROWD,
            settings=LearningSettings(seed=seed),
            class_vectors=[pool.class_vectors],
        )
        right.append(accuracy(project.learn([]).labels.label, pool.truth))
    print(f"\nbanking77, 77 classes, no answer: {np.mean(right):.1%} right")


def recorded_crowds(data: Path) -> None:
    rows = []
    for name in ("weather", "cebab", "rte"):
        (words, truth), home = recorded(data, name), data / "crowds" / name
        classes = sorted(pd.read_csv(home / "answers.csv", dtype=str).label.dropna().unique())
        items = items_of(pd.read_csv(home / "items.csv"))
        space, features = featurize(items, seed=0, encoder=AUTO)
        default = replace(words, features=features, class_vectors=[class_vectors(space, classes)])
        rows.append([name])
        for recording in (words, default):
            replays = (Replay(recording, CROWD, LearningSettings(seed=seed)) for seed in SEEDS)
            ends = [list(replay.stages())[-1] for replay in replays]
            rows[-1].append(np.mean([end.answers / len(truth) for end in ends]))
            rows[-1].append(np.mean([accuracy(end.plan.labels.label, truth) for end in ends]))
    figures = (f"{s}: {f}" for s in ("words", "default") for f in ("answers an item", "right"))
    print_table("Recorded crowds, to the end", ["", *figures], rows)


PARTS = {"learner": compare_on_texts, "perfect": one_perfect_labeler, "recorded": recorded_crowds}


def main(data: str, *parts: str) -> None:
    if parts[:1] == ("fashion",):
        compare_on_images(Path(data), parts[1:])
        return
    for part in parts or PARTS:
        PARTS[part](Path(data))


if __name__ == "__main__":
    main(*sys.argv[1:])
