"""Several classes and ratings: against the plain vote and the plain mean, and to the end."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.quality.common import calibration_error, print_table
from benchmarks.quality.data import PER_ITEM, POOL
from sklearn.datasets import load_diabetes
from sklearn.metrics import f1_score

from whoknows.domain.classes import Class
from whoknows.domain.items import Item
from whoknows.domain.questions import Multi, Questions, Rating
from whoknows.domain.questions.rating import usual_tolerance
from whoknows.domain.responses import Response
from whoknows.features import vectorize
from whoknows.learning.arrays import NONE, Bools, Floats
from whoknows.learning.plan import State
from whoknows.learning.project import ProjectHistory
from whoknows.learning.settings import SPEND_ALL, LearningSettings
from whoknows.learning.strategies.crowd import CROWD
from whoknows.simulation import Dataset, Schedule, SimulatedLabeler, Task, load_crowd, run, split

CROWDS = ("mixed", "honest", "silent")
# A plan is made each time the answers have grown by this share of the pool.
REPLAN = 0.1


def _texts(texts: pd.Series) -> Floats:
    return vectorize([Item(str(at), text=text) for at, text in enumerate(texts)], seed=0)


def _rating(name: str, low: int, high: int) -> Rating:
    return Rating(name=name, scale=(low, high), tolerance=usual_tolerance(low, high))


@cache
def goemotions(folder: Path) -> Dataset:
    table = pd.read_csv(folder / "multi-label/goemotions/data.csv", keep_default_na=False)
    classes = sorted(set(table.labels.str.split("|").explode()))
    question = Multi(name="labels", entries=[*map(Class, classes)])
    return Dataset.for_questions(_texts(table.text), Questions([question]), table)


def diabetes() -> Dataset:
    """scikit-learn's, with the disease's progress cut into a scale of 0 to 20."""
    features, progress = load_diabetes(return_X_y=True)
    points = np.rint(20 * (progress - progress.min()) / np.ptp(progress)).astype(int).tolist()
    items = [Item(str(at), features=row.tolist()) for at, row in enumerate(features)]
    questions = Questions([_rating("progress", 0, 20)])
    return Dataset.for_questions(vectorize(items, seed=0), questions, {"progress": points})


def majority_f1(pool: Dataset, labelers: list[SimulatedLabeler], seed: int) -> float:
    """Of three random labelers for each item, with their guesses or without, as does better."""

    def ticks(codes: Floats) -> Bools:
        return codes[..., None] >> np.arange(len(pool.question.classes.names)) & 1 == 1

    asked = np.random.default_rng(seed).random((len(labelers), len(pool))).argsort(axis=0)
    said, sure = (np.array([getattr(one, name) for one in labelers]) for name in ("label", "sure"))
    scores = []
    for counted in ((asked < PER_ITEM) & (said != NONE), (asked < PER_ITEM) & sure):
        votes = (ticks(said) & counted[..., None]).sum(axis=0)
        won = 2 * votes > counted.sum(axis=0)[:, None]
        scores.append(f1_score(ticks(pool.codes[pool.truth]), won, average="macro"))
    return float(max(scores))


def _prepared(
    data: Dataset, crowd: str, seed: int, size: int | None = None
) -> tuple[Task, list[SimulatedLabeler], int]:
    task = split(data, seed, pool_size=size)
    return task, load_crowd(crowd).build(task, seed), round(REPLAN * len(task.pool))


def at_half_the_answers(folder: Path, crowd: str, seed: int) -> list[float]:
    task, labelers, every = _prepared(goemotions(folder), crowd, seed)
    n_items, settings = len(task.pool), LearningSettings(seed=seed, stop_below=SPEND_ALL)
    schedule = Schedule(PER_ITEM * n_items // 2, replan_every=every, checkpoints=[n_items])
    curve = run(task, CROWD, labelers, schedule, settings).curve
    return [majority_f1(task.pool, labelers, seed), *(p.label_macro_f1 for p in curve)]


def to_the_end(data: Dataset, crowd: str, seed: int) -> list[float]:
    task, labelers, every = _prepared(data, crowd, seed, min(POOL, len(data) * 2 // 3))
    schedule = Schedule(10 * len(task.pool), replan_every=every)
    done = run(task, CROWD, labelers, schedule, LearningSettings(seed=seed))
    labels, history = done.project.plan.labels, ProjectHistory(Questions([data.question]))
    truth = [history.label(0, code) for code in task.pool.codes[task.pool.truth].tolist()]
    right = history.kind(0).is_right(labels.values, np.array(truth))
    left = (np.mean(labels.state == state) for state in (State.REVIEW, State.UNKNOWN, State.OPEN))
    believed = labels.confidence.mean(), calibration_error(labels.confidence, right)
    return [done.final.answers / len(truth), right.mean(), *believed, *left]


def affect(folder: Path, per_item: int, seed: int) -> Iterator[list[float]]:
    """For each question, on the same random labelers of each item as the plain mean gets."""
    home = folder / "ratings/affect"
    items, answers, truth = (pd.read_csv(home / f"{n}.csv") for n in ("items", "answers", "truth"))
    truth = truth.pivot(index="item", columns="question", values="rating").loc[items.id]
    table = answers.pivot(index=["item", "labeler"], columns="question", values="rating")
    table = table.groupby("item").sample(per_item, random_state=seed)
    questions = Questions([_rating(name, -100 * (name == "valence"), 100) for name in table])
    history, places = ProjectHistory(questions), dict(zip(items.id, items.index, strict=True))
    labelers = table.index.get_level_values("labeler").factorize()[0]
    for labeler, ((item, _), said) in zip(labelers, table.iterrows(), strict=True):
        responses = [Response(q.read(int(said[q.name])), True) for q in questions]
        history.answer(labeler, places[item], responses)
    prices, settings = np.ones(labelers.max() + 1), LearningSettings(seed=seed)
    plan = CROWD.plan_all(history.snapshots(_texts(items.text), prices, settings), [])

    means = table.groupby("item").mean().loc[items.id]
    for question, part in zip(questions, plan.questions, strict=True):
        true, values = truth[question.name].to_numpy(), part.labels.values
        both = means[question.name].to_numpy(), values["value"] + question.scale[0]
        covered = np.mean(np.abs(both[1] - true) <= 1.96 * values["error"])
        correlations = (np.corrcoef(found, true)[0, 1] for found in both)
        yield [*correlations, *(np.abs(found - true).mean() for found in both), covered]


def report(folder: Path, seeds: range) -> None:
    header = ["labelers", "correlation: mean", "whoknows", "absolute error: mean", "whoknows"]
    rows = (
        [n, *np.mean([row for seed in seeds for row in affect(folder, n, seed)], axis=0)]
        for n in (3, 5)
    )
    print_table("affect, against the experts", [*header, "within 1.96 errors"], rows)

    # A run on goemotions costs as much as all the seeds of diabetes.
    header = ["crowd", f"majority vote at {PER_ITEM}", "whoknows at 1", f"at {PER_ITEM / 2}"]
    row = ["mixed", *at_half_the_answers(folder, "mixed", seeds[0])]
    print_table("goemotions, one seed: the labels' macro F1, by answers an item", header, [row])

    header = ["data", "crowd", "answers an item", "right", "expected", "calibration error"]
    runs = [("diabetes", diabetes(), crowd, seeds) for crowd in CROWDS]
    runs.append(("goemotions", goemotions(folder), "mixed", seeds[:1]))
    rows = (
        [name, crowd, *np.mean([to_the_end(data, crowd, seed) for seed in some], axis=0)]
        for name, data, crowd, some in runs
    )
    header += ["in review", "unknown", "left open"]
    print_table("To the end, with one seed for goemotions", header, rows)
