"""Text features against embeddings and tf-idf: python benchmarks/features.py DATA [SET ...]"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from whoknows.features import vectorize
from whoknows.features.space import LENGTH
from whoknows.items import Item

LABELS = {"weather": (100, 300, 700), "banking77": (400, 1_000, 3_000)}
METHODS = {
    # At our length, so that C = 1 serves the peer as well as it serves us.
    "tf-idf": lambda items: TfidfVectorizer().fit_transform(item.text for item in items) * LENGTH,
    "default": partial(vectorize, seed=0),
    "MiniLM": partial(vectorize, seed=0, encoder="Xenova/all-MiniLM-L6-v2"),
}


def read(data: Path, name: str) -> pd.DataFrame:
    if name == "banking77":
        return pd.read_csv(data / "tables/banking77/data.csv")
    items, truth = (pd.read_csv(data / f"crowds/{name}/{part}.csv") for part in ("items", "truth"))
    return items.merge(truth, left_on="id", right_on="item")


def accuracy(vectors: np.ndarray, truth: np.ndarray, labels: int, seed: int) -> float:
    train, test = np.split(np.random.default_rng(seed).permutation(len(truth)), [labels])
    learner = LogisticRegression(max_iter=1_000).fit(vectors[train], truth[train])
    return float(learner.score(vectors[test], truth[test]))


def main(data: str, *names: str) -> None:
    for name in names or LABELS:
        frame = read(Path(data), name)
        items = [Item(str(row), text=text) for row, text in enumerate(frame.text)]
        for method, make in METHODS.items():
            start = time.process_time()
            vectors = make(items)
            print(f"{name}, {method}: {time.process_time() - start:.2f} CPU s", end="")
            for labels in LABELS[name]:
                runs = [accuracy(vectors, frame.label.to_numpy(), labels, s) for s in range(5)]
                print(f"; {np.mean(runs):.1%} at {labels} labels", end="")
            print(flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
