"""Leaving out the classes that nothing speaks for, in a project that declares very many.

Every table of the consensus has a row for each class, and the learner a column. So a plan works
with the classes that were named, those whose names fit some item best, and a few that stand for
the rest. A class comes in as soon as anybody names it.
"""

from dataclasses import replace

import numpy as np

from whoknows.learning.arrays import NONE, Ints, at_most
from whoknows.learning.classifier.logistic import Logistic, LogisticLearner
from whoknows.learning.kinds.choice import ChoiceKind
from whoknows.learning.plan import Accuracy, Plan
from whoknows.learning.snapshot import Snapshot

# Up to here all classes are kept, as a plan for a small pool then takes about 0.3 s.
MANY_CLASSES = 160
# The model must be able to doubt that it has met every class.
UNNAMED = 32
# A class that has a thousandth of the pool is among this many items 98 times in 100.
SAMPLE = 4000


def classes_in_play(snapshot: Snapshot) -> Ints | None:
    """In rising order. None where that is all of them."""
    if snapshot.n_classes <= MANY_CLASSES or not isinstance(snapshot.learner, LogisticLearner):
        return None
    if not isinstance(snapshot.kind, ChoiceKind):
        return None
    named = np.zeros(snapshot.n_classes + 1, bool)  # The last stands for NONE.
    for labels in (snapshot.given, snapshot.reviewed, snapshot.answers.label):
        named[labels] = True
    named, spare = named[:-1], UNNAMED
    if named.all():
        return None
    if (vectors := snapshot.class_vectors) is None:
        fitted, spare = np.zeros(len(named), int), max(spare, named.sum())
    else:
        sample = at_most(SAMPLE, np.arange(snapshot.n_items), snapshot.rng("classes", ordinal=0))
        nearest = (snapshot.features[sample] @ vectors.T).argmax(axis=1)
        fitted = np.bincount(nearest, minlength=len(named))
    unnamed = np.flatnonzero(~named)[np.argsort(-fitted[~named], kind="stable")]
    named[unnamed[: max(spare, np.count_nonzero(fitted[unnamed]))]] = True
    return None if named.all() else np.flatnonzero(named)


def narrow(snapshot: Snapshot, classes: Ints | None) -> Snapshot:
    """As if there were only these classes, which include all that any label names."""
    if classes is None:
        return snapshot
    place = np.full(snapshot.n_classes + 1, NONE, np.int32)
    place[classes] = np.arange(len(classes))
    vectors = snapshot.class_vectors
    return replace(
        snapshot,
        kind=ChoiceKind(range(len(classes))),
        answers=replace(snapshot.answers, label=place[snapshot.answers.label]),
        given=place[snapshot.given],
        reviewed=place[snapshot.reviewed],
        class_vectors=None if vectors is None else vectors[classes],
    )


def widen(plan: Plan, classes: Ints | None, whole: Snapshot) -> Plan:
    """One question's plan for a narrowed snapshot, in the numbers of all the classes."""
    if classes is None:
        return plan
    n_classes = whole.n_classes
    labels = replace(plan.labels, label=np.append(classes, NONE)[plan.labels.label])
    model = plan.model.among(classes, n_classes) if isinstance(plan.model, Logistic) else None
    if accuracy := plan.outlook.accuracy:
        by_class = (dict(zip(classes.tolist(), own, strict=True)) for own in accuracy[1:])
        accuracy = Accuracy(accuracy.overall, *([*map(d.get, range(n_classes))] for d in by_class))
    outlook = replace(plan.outlook, accuracy=accuracy)
    return replace(plan, labels=labels, model=model, outlook=outlook)
