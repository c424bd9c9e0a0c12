"""The peers, at their default settings, on the same features and answers as whoknows."""

import warnings
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.simulation import Schedule, SimulatedLabeler, Task
from whoknows.simulation.replay import PLANS, Recording

AGGREGATORS = {
    "majority": "MajorityVote",
    "Dawid-Skene": "DawidSkene",
    "GLAD": "GLAD",
    "MACE": "MACE",
}
warnings.filterwarnings("ignore", module="cleanlab|crowdkit|skactiveml|sklearn")


def aggregate(recording: Recording, rows: Ints) -> dict[str, tuple[Ints, Floats]]:
    """Each peer's label and confidence for every item, from these rows of the answers.

    An item that has only "I don't know" gets the learner's prediction, whichever the peer.
    """
    from crowdkit import aggregation

    table = _Table(recording, rows)
    results = {"CROWDLAB": table.crowdlab()}
    for name, kind in AGGREGATORS.items():
        proba = getattr(aggregation, kind)().fit_predict_proba(table.long)
        results[name] = table.spread(proba.index, proba.idxmax(axis=1), proba.max(axis=1))
    return results


def activelab(recording: Recording, budgets: Sequence[int], seed: int) -> Iterator[Ints]:
    """The labels at each budget, as ActiveLab asks in the same batches as whoknows.

    cleanlab refuses answers without overlap, so it starts from one answer an item, and its first
    batch is random.
    """
    waiting = recording.shuffled(seed)
    rows = [answers.pop(0) for answers in waiting if answers]
    scores = np.random.default_rng(seed).random(len(waiting))
    for budget in budgets:
        while len(rows) < budget and any(waiting):
            size = min(ceil(len(waiting) / PLANS), budget - len(rows))
            asked = [item for item in np.argsort(scores) if waiting[item]][:size]
            rows += [waiting[item].pop(0) for item in asked]
            table = _Table(recording, np.array(rows))
            scores = table.activelab()
        yield table.crowdlab()[0]


class _Table:
    """Some answers as the peers take them, with out-of-fold predictions for cleanlab."""

    def __init__(self, recording: Recording, rows: Ints) -> None:
        from cleanlab.multiannotator import get_majority_vote_label

        rows = rows[recording.label[rows] != NONE]
        columns = {"task": recording.item, "worker": recording.labeler, "label": recording.label}
        self.long = pd.DataFrame(columns).iloc[rows].drop_duplicates(["task", "worker"])
        self.wide = self.long.pivot(index="task", columns="worker", values="label")
        self.items = self.wide.index.to_numpy()
        self.wide = self.wide.reset_index(drop=True)
        features, labels = recording.features, get_majority_vote_label(self.wide)

        def predict(trained_on: Ints, items: Ints) -> Floats:
            proba = np.full((len(items), recording.n_classes), 1e-6)
            model = LogisticRegression(max_iter=500)
            model.fit(features[self.items[trained_on]], labels[trained_on])
            proba[:, model.classes_] += model.predict_proba(features[items])
            return proba / proba.sum(axis=1, keepdims=True)

        self.proba = predict(np.arange(len(labels)), np.arange(len(features)))
        for train, test in KFold(5, shuffle=True, random_state=0).split(labels):
            self.proba[self.items[test]] = predict(train, self.items[test])

    def spread(self, items: Ints, label: Ints, confidence: Floats) -> tuple[Ints, Floats]:
        labels, confidences = self.proba.argmax(axis=1), self.proba.max(axis=1)
        labels[items], confidences[items] = label, confidence
        return labels, confidences

    def crowdlab(self) -> tuple[Ints, Floats]:
        from cleanlab.multiannotator import get_label_quality_multiannotator

        found = get_label_quality_multiannotator(
            self.wide,
            self.proba[self.items],
            return_detailed_quality=False,
            return_annotator_stats=False,
            verbose=False,
        )["label_quality"]
        return self.spread(self.items, found["consensus_label"], found["consensus_quality_score"])

    def activelab(self) -> Floats:
        from cleanlab.multiannotator import get_active_learning_scores

        rest = np.setdiff1d(np.arange(len(self.proba)), self.items)
        scores = np.empty(len(self.proba))
        scores[self.items], scores[rest] = get_active_learning_scores(
            self.wide, self.proba[self.items], self.proba[rest] if len(rest) else None
        )
        return scores


def annotator_model(
    task: Task, labelers: Sequence[SimulatedLabeler], schedule: Schedule, seed: int
) -> float:
    """Test accuracy of scikit-activeml's annotator model, with margin sampling.

    Labelers take turns, as for every method: left to pick them, it settles on the spammers. Gold
    labels reach it as those of one more annotator, who is never asked.
    """
    from skactiveml.classifier.multiannotator import AnnotatorLogisticRegression
    from skactiveml.pool import UncertaintySampling
    from skactiveml.pool.multiannotator import SingleAnnotatorWrapper

    features, classes = task.pool.features.astype(float), np.arange(task.pool.n_classes)
    given, _ = schedule.first_labels(task.pool, seed)
    labels = np.full((len(features), len(labelers) + 1), np.nan)
    labels[given != NONE, -1] = given[given != NONE]
    free = np.isnan(labels) & (given == NONE)[:, None]
    model = AnnotatorLogisticRegression(labels.shape[1], classes=classes, random_state=seed)
    margin = UncertaintySampling("margin_sampling", random_state=seed)
    wrapper = SingleAnnotatorWrapper(margin, random_state=seed)
    batch = schedule.replan_every or len(labelers)
    turns = batch // len(labelers)

    def fit() -> None:
        labelled = ~np.isnan(labels).all(axis=1)
        model.fit(features[labelled], labels[labelled])

    for _ in range(schedule.answers // batch):
        fit()
        for who, labeler in enumerate(labelers):
            items = np.flatnonzero(free[:, who] & np.isnan(labels).all(axis=1))
            if len(items) < turns:
                items = np.flatnonzero(free[:, who])
            terms = {"candidates": items, "annotators": [who], "batch_size": turns}
            asked = wrapper.query(features, labels, clf=model, fit_clf=False, **terms)[:, 0]
            free[asked, who] = False
            labels[asked, who] = np.where(labeler.sure[asked], labeler.label[asked], np.nan)
    fit()
    return float(np.mean(model.predict(task.test.features) == task.test.truth))
