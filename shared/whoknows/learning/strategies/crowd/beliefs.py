"""What is believed of every item of the pool, and what one more answer on it may teach."""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus import Consensus
from whoknows.learning.snapshot import Answers, Snapshot
from whoknows.learning.uncertainty import BLOCK

# Doubt in an item is 2 for each unsure answer, less 1 for each sure one, up to this.
MAX_DOUBT = 6
# Until this many answers show otherwise, each step of doubt keeps this share of the hope.
HOPE_WEIGHT = 10
HOPE_KEPT = 0.95


@dataclass(frozen=True)
class Beliefs:
    """Each field has an entry for each item."""

    label: Ints
    confidence: Floats
    informativeness: Floats
    """1 − the margin between the two likeliest classes, times the hope of a sure answer."""
    voted: Bools
    """Whether its label is known, or somebody has named a class for it."""
    model_would_settle: Bools
    """Whether the learner alone reaches the target confidence, and nobody has answered."""


def believe(snapshot: Snapshot, consensus: Consensus) -> Beliefs:
    n_items = snapshot.n_items
    label, confidence = np.full(n_items, NONE, np.int32), np.full(n_items, np.nan, np.float32)
    closeness, voted = np.ones(n_items, np.float32), np.zeros(n_items, bool)
    voted[consensus.items] = True
    # A class that nobody has named is a reason to ask, but never a prediction.
    named = np.isin(
        np.arange(snapshot.n_classes), np.append(snapshot.answers.label, snapshot.known)
    )

    for start in range(0, n_items, BLOCK):
        block = slice(start, start + BLOCK)
        if (trained := consensus.trained) and not voted[block].all():
            proba = trained.fitted.proba(snapshot.features[block])
            tempered = trained.tempered(proba) * named
            label[block], confidence[block] = tempered.argmax(axis=1), tempered.max(axis=1)
            # The learner gains most at its own boundary, unless it has proved useless.
            margin = (1 - _top_two(proba)[2]) * min(consensus.calibration.power, 1)
            closeness[block] = 1 - margin
    for start in range(0, len(consensus.items), BLOCK):
        block = slice(start, start + BLOCK)
        items, proba = consensus.items[block], consensus.posterior[block]
        label[items], confidence[items], closeness[items] = _top_two(proba.copy("K"))

    alone = ~voted & (confidence >= snapshot.settings.target_confidence)
    alone[snapshot.answers.item] = False
    return Beliefs(label, confidence, closeness * _hope(snapshot.answers, n_items), voted, alone)


def _top_two(proba: Floats) -> tuple[Ints, Floats, Floats]:
    """The likeliest class, its probability, and 1 − its margin. It overwrites `proba`."""
    label, first = proba.argmax(axis=1), proba.max(axis=1)
    proba[np.arange(len(proba)), label] = 0
    return label, first, 1 - first + proba.max(axis=1)


def _hope(answers: Answers, n_items: int) -> Floats:
    """How likely a sure answer and its confirmation are, against an item that nobody doubted.

    Where labelers know different things, one "I don't know" says little of the next. Where some
    items cannot be labelled at all, it says a lot. The answers so far tell which it is.
    """
    if answers.sure.all():
        return np.ones(n_items, np.float32)
    order = np.argsort(answers.item.astype(np.int64) * len(answers) + np.arange(len(answers)))
    item, sure = answers.item[order], answers.sure[order]
    step = np.where(sure, -1, 2)
    doubt = np.bincount(item, step, n_items).astype(int)
    before = (np.cumsum(step) - step - (np.cumsum(doubt) - doubt)[item]).clip(0, MAX_DOUBT)
    asked, knew = np.bincount(before, None, MAX_DOUBT + 1), np.bincount(before, sure, MAX_DOUBT + 1)

    rates = [(knew[0] + 1) / (asked[0] + 2)]
    for level in range(1, MAX_DOUBT + 1):
        expected = HOPE_WEIGHT * HOPE_KEPT * rates[-1]
        rates.append(min(rates[-1], (knew[level] + expected) / (asked[level] + HOPE_WEIGHT)))
    hope: Floats = ((np.array(rates, np.float32) / rates[0]) ** 2)[doubt.clip(0, MAX_DOUBT)]
    return hope
