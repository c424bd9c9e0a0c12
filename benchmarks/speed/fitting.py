"""One plan against scikit-activeml, and verification against refitting in scikit-learn."""

import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from benchmarks.datasets import load_table
from benchmarks.speed.bench import Bench
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from whoknows.learning.history import History
from whoknows.learning.learner import ScikitLearner
from whoknows.learning.plan import Demand
from whoknows.learning.settings import LearningSettings
from whoknows.learning.strategies import DEFAULT_STRATEGY, get_strategy
from whoknows.learning.verification import TrainingSet, verify

ITEMS, FEATURES, CLASSES, LABELERS, ANSWERS, QUERIES = 100_000, 64, 10, 20, 2000, 80
GUESSES = 16


def run(bench: Bench) -> None:
    def measure(python: str, which: str) -> dict[str, float]:
        command = [python, "-m", "benchmarks.speed.fitting", which]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    bench.table("Learning, without the service", second="peer")
    ours, theirs = (
        measure(sys.executable, "ours"),
        measure(bench.venvs / "peers/bin/python", "peer"),
    )
    for unit in ours:
        bench.row(
            f"a plan for 100,000 items, against scikit-activeml, {unit}", ours[unit], theirs[unit]
        )
    verification(bench)


def planner(which: str) -> Callable[[], int]:
    """Both sides get the same pool and answers, start cold, and return their number of queries."""
    rng = np.random.default_rng(0)
    features, truth = make_classification(
        ITEMS, FEATURES, n_informative=32, n_classes=CLASSES, class_sep=2, random_state=0
    )
    features = (features / features.std(axis=0)).astype(np.float32)
    item, labeler = rng.choice(ITEMS, ANSWERS, replace=False), np.arange(ANSWERS) % LABELERS
    label = np.where(rng.random(ANSWERS) < 0.8, truth[item], rng.integers(CLASSES, size=ANSWERS))
    if which == "ours":
        history, strategy = History(CLASSES), get_strategy(DEFAULT_STRATEGY)
        for answer in zip(labeler, item, label, rng.random(ANSWERS) < 0.8, strict=True):
            history.answer(*map(int, answer))
        demands = [Demand(n, QUERIES // LABELERS) for n in range(LABELERS)]

        def plan() -> int:
            snapshot = history.snapshot(features, np.ones(LABELERS), LearningSettings())
            return sum(map(len, strategy.plan(snapshot, demands).queues.values()))

        return plan

    from skactiveml.classifier.multiannotator import AnnotatorLogisticRegression
    from skactiveml.pool import UncertaintySampling
    from skactiveml.pool.multiannotator import SingleAnnotatorWrapper

    answers = np.full((ITEMS, LABELERS), np.nan)
    answers[item, labeler] = label

    def query() -> int:
        model = AnnotatorLogisticRegression(classes=np.arange(CLASSES), random_state=0)
        model.fit(features[item], answers[item])
        margin = UncertaintySampling(method="margin_sampling", random_state=0)
        wrapper = SingleAnnotatorWrapper(margin, random_state=0)
        return len(wrapper.query(features, answers, batch_size=QUERIES, clf=model, fit_clf=False))

    return query


def verification(bench: Bench) -> None:
    reference = ScikitLearner(LogisticRegression(tol=1e-10, max_iter=10_000))
    for table, n_classes, n_labels in [
        ("breast-cancer", 2, 300),
        ("digits", 2, 800),
        ("digits", 10, 300),
        ("banking77", 10, 800),
    ]:
        data, rng = load_table(bench.data, table, 10), np.random.default_rng(0)
        order, truth = rng.permutation(len(data)), data.truth % n_classes
        history = History(n_classes)
        for item in order[:GUESSES]:
            guess = truth[item] if rng.random() < 0.5 else rng.integers(n_classes)
            history.answer(0, int(item), int(guess), sure=False)
        known = order[GUESSES : GUESSES + n_labels]
        ours = history.snapshot(data.features, np.ones(1), LearningSettings())
        theirs = replace(ours, features=data.features.astype(float), learner=reference)
        seconds, verdicts = [], []
        for snapshot in (ours, theirs):
            with threadpool_limits(1):
                started = time.process_time()
                judged = verify(snapshot, TrainingSet(known, truth[known]), np.arange(GUESSES))
                seconds.append(time.process_time() - started)
            verdicts.append(np.array([judgement.verdict for judgement in judged]))
        work = f"{GUESSES} guesses on {table}, {n_classes} classes, against scikit-learn, CPU s"
        bench.row(f"{work} ({np.sum(verdicts[0] == verdicts[1])} verdicts agree)", *seconds)


if __name__ == "__main__":
    work = planner(sys.argv[1])
    with threadpool_limits(1):
        started = time.process_time()
        assert work() >= QUERIES
        cpu = time.process_time() - started
        tracemalloc.start()  # It slows the work down, so memory has a run of its own.
        work()
    print(json.dumps({"CPU s": cpu, "MB": tracemalloc.get_traced_memory()[1] / 1e6}))
