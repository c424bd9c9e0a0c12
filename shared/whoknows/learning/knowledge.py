"""The knowledge model: P(x ∈ B+) for one labeler, by diverse density (Fang and Zhu, Eq. 8–12).

Every item of B = B+ ∪ B− is a concept. An item is described by how near it lies to each concept,
and a classifier on those descriptions tells B+ from B−.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Floats, Ints, at_most, one_hot, squared_distances
from whoknows.learning.classifier.logistic import Logistic, LogisticLearner
from whoknows.learning.snapshot import Snapshot

# The model is exact up to this size of B. Past it, a seeded sample bounds each labeler's cost.
MAX_CONCEPTS = 256
MAX_EXAMPLES = 2048
# A sampled model is kept until B has grown by this share. Fitting is most of a large plan.
STALE_SHARE = 0.1

# The paper names no classifier. Ranking needs no tight fit.
CLASSIFIER = LogisticLearner(tolerance=2e-2)


def nearness(features: Floats, concepts: Floats, sigma_squared: float) -> Floats:
    """exp(−‖c − x‖² / σ²) for each item x and concept c."""
    near: Floats = np.exp(squared_distances(features, concepts) / -sigma_squared)
    return near


@dataclass(frozen=True)
class Knowledge:
    """What one labeler is thought to know."""

    concepts: Ints
    """Items of the pool."""
    sigma_squared: float
    classifier: Logistic
    answers: Ints
    """The ordinals of the labeler's answers, when this was fitted."""

    def knows(self, pool: Floats, items: Ints) -> Floats:
        """P(x ∈ B+) for each of these items."""
        described = nearness(pool[items], pool[self.concepts], self.sigma_squared)
        return self.classifier.proba(described)[:, 1]

    def is_current(self, answers: Ints) -> bool:
        """Whether B, with these ordinals, is as it was, or is large and has grown only a little."""
        seen = len(self.answers)
        allowed = seen * STALE_SHARE if seen > MAX_CONCEPTS else 0
        return len(answers) - seen <= allowed and np.array_equal(answers[:seen], self.answers)


def fit_knowledge(snapshot: Snapshot, labeler: int, earlier: Knowledge | None = None) -> Knowledge:
    """Learn one labeler's knowledge from its B+ and B−, unless an `earlier` fit is still good."""
    answers, rows = snapshot.answers, snapshot.answers.rows_of(labeler)
    rows = rows[~answers.broken[rows] | (answers.label[rows] != NONE)]
    ordinals, sigma_squared = answers.ordinal[rows], snapshot.sigma_squared
    if earlier and earlier.sigma_squared == sigma_squared and earlier.is_current(ordinals):
        return earlier
    rng = snapshot.rng(f"knowledge {labeler}")
    rows = at_most(MAX_EXAMPLES, rows, rng)
    items, sure = answers.item[rows], answers.sure[rows]
    if sure.all() or not sure.any():
        # Nothing to tell apart yet. The constant is Laplace's rule of succession.
        counts = np.bincount(sure, minlength=2) + 1
        constant = Logistic(np.zeros((0, 2), np.float32), np.log(counts, dtype=np.float32))
        return Knowledge(items[:0], sigma_squared, constant, ordinals)
    concepts = at_most(MAX_CONCEPTS, items, rng)
    described = nearness(snapshot.features[items], snapshot.features[concepts], sigma_squared)
    classifier = CLASSIFIER.fit(described, one_hot(sure.astype(int), 2))
    return Knowledge(concepts, sigma_squared, classifier, ordinals)
