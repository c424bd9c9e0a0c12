"""A service with its default settings, the data to fill it with, and the means to measure it."""

import csv
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import numpy as np
import psutil
import redis

from whoknows.client import Operator, Project
from whoknows.settings import Settings
from whoknows_services.local.service import Service, running

MB = 1e6


@dataclass(frozen=True)
class Texts:
    """Any number of distinct short texts: questions of banking77, each with two words added."""

    questions: list[str]
    labels: np.ndarray
    classes: list[str]

    @classmethod
    def load(cls, data: Path, n_classes: int = 77) -> "Texts":
        with (data / "tables/banking77/data.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        classes = sorted({row["label"] for row in rows})[:n_classes]
        rows = [row for row in rows if row["label"] in classes]
        labels = np.array([classes.index(row["label"]) for row in rows])
        return cls([row["text"] for row in rows], labels, classes)

    def truth(self, item: Any) -> Any:
        return self.labels[item % len(self.labels)]

    def make(self, count: int) -> Iterator[str]:
        words = " ".join(self.questions).split()
        extra = np.random.default_rng(0).integers(len(words), size=(count, 2)).tolist()
        for n, (a, b) in enumerate(extra):
            yield f"{self.questions[n % len(self.questions)]} {words[a]} {words[b]}"

    def items_file(self, path: Path, count: int) -> Path:
        return write_csv(path, ["id", "text"], enumerate(self.make(count)))

    def answers_file(self, path: Path, n_items: int, n_labelers: int, count: int) -> Path:
        """Two answers each on random items. Labelers are right 70% to 95% of the time."""
        rng = np.random.default_rng(1)
        items = rng.choice(n_items, count // 2, replace=False).repeat(2)
        labelers = rng.integers(n_labelers, size=len(items))
        labelers[1::2] = (labelers[::2] + rng.integers(1, n_labelers, len(items) // 2)) % n_labelers
        right = rng.random(len(items)) < rng.uniform(0.7, 0.95, n_labelers)[labelers]
        labels = np.where(
            right, self.truth(items), rng.integers(len(self.classes), size=len(items))
        )
        names = np.array([*self.classes, ""])[np.where(rng.random(len(items)) < 0.1, -1, labels)]
        rows = zip(items.tolist(), (f"w{n}" for n in labelers), names.tolist(), strict=True)
        return write_csv(path, ["item", "labeler", "label"], rows)


def write_csv(path: Path, header: Sequence[str], rows: Any) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(header)
        csv.writer(file).writerows(rows)
    return path


@dataclass(frozen=True)
class Rig:
    service: Service
    operator: Operator
    folder: Path

    @property
    def redis(self) -> redis.Redis:
        return redis.from_url(self.service.environment["WHOKNOWS_REDIS_URL"])

    def processes(self, name: str) -> list[psutil.Process]:
        """The child of `serve` with this name, and its own children."""
        (child,) = [child for child in self.service.children.all if child.name == name]
        return family(child.process.pid)

    def project(self, texts: Texts, n_items: int, **settings: Any) -> Project:
        project = self.operator.create_project("speed", texts.classes, **settings)
        project.import_file(texts.items_file(self.folder / "items.csv", n_items))
        return project

    def warm_up(self) -> None:
        """Let the worker finish starting, which no measurement here is about."""
        project = self.operator.create_project("warm-up", ["a", "b"])
        project.add_items([{"id": "1", "text": "one", "label": "a"}, {"id": "2", "text": "two"}])
        project.wait()
        project.delete()


@contextmanager
def rig(**settings: Any) -> Iterator[Rig]:
    with (
        TemporaryDirectory() as folder,
        running(Path(folder, "data"), "127.0.0.1", 0, Settings(**settings), print) as service,
    ):
        made = Rig(service, Operator(service.url, service.token), Path(folder))
        made.warm_up()
        yield made


def family(pid: int) -> list[psutil.Process]:
    return [parent := psutil.Process(pid), *parent.children(recursive=True)]


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def peak_memory(processes: Sequence[psutil.Process]) -> Iterator[list[float]]:
    """The list's one entry is the most MB held at once. Pages that they share count once."""
    peak, ended = [0.0], Event()

    def watch() -> None:
        while True:
            with suppress(psutil.Error):
                peak[0] = max(peak[0], sum(p.memory_full_info().pss for p in processes) / MB)
            if ended.wait(0.5):
                return

    (watcher := Thread(target=watch)).start()
    try:
        yield peak
    finally:
        ended.set()
        watcher.join()


def show(
    work: str, ours: float, theirs: float, unit: str, peer: str, more_is_better: bool = False
) -> None:
    ratio = ours / theirs if more_is_better else theirs / ours
    print(
        f"{work}: {ours:,.4g} {unit}; {peer} {theirs:,.4g} {unit}; {ratio:,.3g}x better", flush=True
    )
