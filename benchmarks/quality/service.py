"""The project of four labelers again, through the real service, where plans lag behind answers."""

from pathlib import Path

import numpy as np
from benchmarks.quality.common import print_table
from benchmarks.quality.data import some_questions
from benchmarks.quality.projects import TEAM, slipping
from benchmarks.speed.service import serve

from whoknows.client import Operator
from whoknows.settings import Settings
from whoknows.simulation import SimulatedLabeler
from whoknows_services.cli.live import work_live

# A person takes several times as long, and then plans lag less.
THINK_SECONDS = 0.5


def finish(operator: Operator, folder: Path, seed: int) -> list[float]:
    items = some_questions(folder, 15, 1500, seed)
    classes, truth = np.unique([item.label for item in items], return_inverse=True)
    project = operator.create_project(f"team {seed}", classes.tolist(), seed=seed)
    project.add_items({"id": str(row), "text": item.text} for row, item in enumerate(items))
    project.wait()
    sure, row_of = np.ones(len(items), bool), {str(row): row for row in range(len(items))}
    team = [
        SimulatedLabeler(str(n), said, sure) for n, said in enumerate(slipping(truth, TEAM, seed))
    ]
    work_live(project, team, classes.tolist(), row_of, think=THINK_SECONDS, seed=seed)
    status, labels = project.wait(), project.labels()
    right = np.mean(labels["label"] == classes[truth])
    shares = (count / len(items) for count in (status.answers, status.in_review, status.open))
    return [right, labels["confidence"].mean(), *shares]


def report(folder: Path, seeds: range) -> None:
    with serve(pretrained=Settings().pretrained) as service:
        operator = Operator(service.url, service.token)
        runs = [finish(operator, folder, seed) for seed in seeds]
    header = ["right", "mean confidence", "answers an item", "in review", "left open"]
    print_table("Four labelers, through the service", header, [np.mean(runs, axis=0).tolist()])
