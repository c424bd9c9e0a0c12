"""The knowledge model: P(x ∈ B+) for one labeler, by diverse density (Fang and Zhu, Eq. 8–12).

Every item of B = B+ ∪ B− is a concept. An item is described by how near it lies to each concept,
and a classifier on those descriptions tells B+ from B−.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import Floats, at_most, one_hot, squared_distances
from whoknows.learning.logistic import Logistic, LogisticLearner
from whoknows.learning.snapshot import Snapshot

# The model is exact up to this size of B. Past it, a seeded sample bounds each labeler's cost.
MAX_CONCEPTS = 256
MAX_EXAMPLES = 2048

# The paper names no classifier. Ranking needs no tight fit.
CLASSIFIER = LogisticLearner(tolerance=2e-2)


def nearness(features: Floats, concepts: Floats, sigma_squared: float) -> Floats:
    """exp(−‖c − x‖² / σ²) for each item x and concept c."""
    near: Floats = np.exp(squared_distances(features, concepts) / -sigma_squared)
    return near


@dataclass(frozen=True)
class Knowledge:
    """What one labeler is thought to know."""

    concepts: Floats
    sigma_squared: float
    classifier: Logistic

    def knows(self, features: Floats) -> Floats:
        """P(x ∈ B+) for each row."""
        return self.classifier.proba(nearness(features, self.concepts, self.sigma_squared))[:, 1]


def fit_knowledge(snapshot: Snapshot, labeler: int) -> Knowledge:
    """Learn one labeler's knowledge from its B+ and B−."""
    answers, rng = snapshot.answers, snapshot.rng(f"knowledge {labeler}")
    rows = at_most(MAX_EXAMPLES, answers.rows_of(labeler), rng)
    features, sure = snapshot.features[answers.item[rows]], answers.sure[rows]
    if sure.all() or not sure.any():
        # Nothing to tell apart yet. The constant is Laplace's rule of succession.
        counts = np.bincount(sure, minlength=2) + 1
        constant = Logistic(np.zeros((0, 2), np.float32), np.log(counts, dtype=np.float32))
        return Knowledge(features[:0], snapshot.sigma_squared, constant)
    concepts = features[at_most(MAX_CONCEPTS, np.arange(len(rows)), rng)]
    described = nearness(features, concepts, snapshot.sigma_squared)
    classifier = CLASSIFIER.fit(described, one_hot(sure.astype(int), 2))
    return Knowledge(concepts, snapshot.sigma_squared, classifier)
