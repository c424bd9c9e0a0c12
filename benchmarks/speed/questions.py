"""A plan for several questions, against a plan for one."""

from functools import partial
from random import Random

import numpy as np
from benchmarks.speed.bench import Bench, ratio_at_most
from benchmarks.speed.data import Texts
from benchmarks.speed.load import Load
from benchmarks.speed.service import WORKER, serve

LABELERS, TURNS = 10, 7
SHAPES = {
    "4 choices": ["choice"] * 4,
    "a choice, a multi, a rating and a text": ["choice", "multi", "rating", "text"],
}


def run(bench: Bench) -> None:
    texts, size = bench.texts(), bench.size(10_000, 500)
    takes = {"choice": {"classes": texts.classes}, "multi": {"classes": texts.classes}}
    takes |= {"rating": {"scale": [1, 5]}, "text": {}}
    bench.table("A plan for 10,000 texts and 2,000 answers", "several questions", "one choice")
    with serve() as service:
        plans = []
        for kinds in (["choice"], *SHAPES.values()):
            asked = [{"name": f"q{n}", "kind": kind, **takes[kind]} for n, kind in enumerate(kinds)]
            project, answer = service.create(questions=asked), partial(_answer, texts, kinds)
            project.load(texts.items_file(size))
            tokens = project.hire(LABELERS)
            Load(service.url, answer, 60, most=size // 5 // LABELERS).run(tokens)
            assert project.wait()["answers"] == size // 5
            plans.append(partial(project.answer, tokens[0], partial(answer, rng=Random(0))))
        turns = [[service.cpu(plan, WORKER) for plan in plans] for _ in range(TURNS)]
    one, *several = np.median(turns, axis=0)
    for (name, kinds), seconds in zip(SHAPES.items(), several, strict=True):
        bench.row(f"{name}, CPU s", seconds, one, ratio_at_most(len(kinds)))


def _answer(texts: Texts, kinds: list[str], item: int, rng: Random) -> dict[str, object]:
    def value(kind: str) -> object:
        k = texts.classes.index(label := texts.answer(item, rng)["label"])
        several = [label, texts.classes[k - 1]][: 1 + k % 2]
        return {"choice": label, "multi": several, "rating": 1 + k % 5, "text": "seen"}[kind]

    return {"answers": {f"q{n}": {"value": value(k), "sure": True} for n, k in enumerate(kinds)}}
