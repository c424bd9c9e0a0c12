"""Items and answers of any number, as the files that a user would import."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Texts:
    """Any number of distinct short texts: questions of banking77, each with two words added."""

    questions: list[str]
    labels: np.ndarray
    classes: list[str]

    @classmethod
    def load(cls, data: Path, n_classes: int) -> "Texts":
        with (data / "tables/banking77/data.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        classes = sorted({row["label"] for row in rows})[:n_classes]
        rows = [row for row in rows if row["label"] in classes]
        Random(0).shuffle(rows)
        labels = np.array([classes.index(row["label"]) for row in rows])
        return cls([row["text"] for row in rows], labels, classes)

    def split(self, n_classes: int) -> "Texts":
        """More classes than the data has. Each is marked by a word of its own."""
        labels = np.arange(len(self.questions)) % n_classes
        questions = [f"{text} topic{k}" for text, k in zip(self.questions, labels, strict=True)]
        return Texts(questions, labels, [f"class {k}" for k in range(n_classes)])

    def truth(self, item: Any) -> Any:
        return self.labels[item % len(self.labels)]

    def class_of(self, item: int) -> str:
        return self.classes[self.truth(item)]

    def answer(self, item: int, rng: Random) -> dict[str, object]:
        """That of a labeler who is right nine times in ten."""
        label = self.class_of(item) if rng.random() < 0.9 else rng.choice(self.classes)
        return {"label": label, "sure": True}

    def make(self, count: int) -> Iterator[str]:
        words = " ".join(self.questions).split()
        extra = np.random.default_rng(0).integers(len(words), size=(count, 2)).tolist()
        for n, (a, b) in enumerate(extra):
            yield f"{self.questions[n % len(self.questions)]} {words[a]} {words[b]}"

    def items_file(self, count: int, known: int = 0) -> bytes:
        """The first `known` come with their labels."""
        if not known:
            return as_csv(["id", "text"], enumerate(self.make(count)))
        labels = (self.class_of(n) if n < known else "" for n in range(count))
        rows = zip(range(count), self.make(count), labels, strict=True)
        return as_csv(["id", "text", "label"], rows)

    def answers_file(self, n_items: int, n_labelers: int, count: int, each: int = 2) -> bytes:
        """On random items. Labelers are right 70% to 95% of the time, and a tenth is unknown."""
        rng = np.random.default_rng(1)
        items = rng.choice(n_items, count // each, replace=False)
        apart = rng.integers(1, n_labelers // each + 1, (len(items), each)).cumsum(axis=1)
        labelers = ((items[:, None] + apart) % n_labelers).ravel()
        items = items.repeat(each)
        right = rng.random(len(items)) < rng.uniform(0.7, 0.95, n_labelers)[labelers]
        labels = np.where(
            right, self.truth(items), rng.integers(len(self.classes), size=len(items))
        )
        names = np.array([*self.classes, ""])[np.where(rng.random(len(items)) < 0.1, -1, labels)]
        rows = zip(items.tolist(), (f"w{n}" for n in labelers), names.tolist(), strict=True)
        return as_csv(["item", "labeler", "label"], rows)


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerow(header)
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()
