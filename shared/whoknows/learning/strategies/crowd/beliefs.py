"""What is believed of every item of the pool, and what one more answer on it is worth.

A known item is treated as if it were not, which is what a check compares its judge's label with.
"""

from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus.inference import design_effect
from whoknows.learning.kinds.base import Fitted, Values
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.answerability import Answerability, fit_answerability

# An answer is reliable where it is more likely than not to be informed.
RELIABLE = 0.5


@dataclass(frozen=True)
class Beliefs:
    """The first fields are the kind's `Estimates`, less what shared code knows better."""

    label: Ints
    details: Values | None
    confidence: Floats
    closeness: Floats
    value: Floats
    stake: Floats
    answerable: Floats
    """For each item, the chance of a sure answer, against a fresh item's."""
    informed: Floats
    """For each answer, the chance that it rests on knowledge."""
    answerability: Answerability

    @property
    def values(self) -> Values:
        return self.label if self.details is None else self.details


def believe(snapshot: Snapshot, fitted: Fitted, flagged: Bools) -> Beliefs:
    n_items, answers = snapshot.n_items, snapshot.answers
    informed = fitted.reliability.of_answers(snapshot, fitted.votes)
    # A spammer's "sure" says nothing of whether an item can be labelled.
    heard = ~flagged[answers.labeler] & ~answers.predicted & answers.tried
    answerability = fit_answerability(snapshot, answers[heard])
    answerable = answerability.at(answerability.doubt)
    found = fitted.estimate(snapshot, _lost(snapshot, fitted, answerability), flagged)
    if not snapshot.required:  # It may not apply to an item, which the learner cannot tell.
        left_out = np.bincount(answers.item, answers.label != NONE, n_items) == 0
        found.label[left_out], found.confidence[left_out] = NONE, np.nan
        if found.details is not None:
            found.details[left_out] = snapshot.kind.exact(np.array([NONE]))
    # By equation 5, a further answer adds the less the more there are.
    sources = np.bincount(answers.item, informed * ~snapshot.is_judgement, n_items)
    found.value[:] /= design_effect(sources) ** 2
    found.stake[:] *= answerable
    return Beliefs(*found, answerable, informed, answerability)


def _lost(snapshot: Snapshot, fitted: Fitted, answerability: Answerability) -> Floats:
    """For each item, the chance that the learner cannot know it, as none of its teachers could.

    That goes by the item's own answers, and by how many more such items lie near it than elsewhere.
    """
    regions, votes, doubt = fitted.regions, fitted.votes, answerability.doubt
    untaught = np.ones(snapshot.n_items, np.float32)
    untaught[votes.items] -= votes.any_of(fitted.reliability.informed)
    lost: Floats = (1 - answerability.at(doubt)) ** 2 * untaught
    # One "I don't know" leaves it undecided.
    tried = np.flatnonzero((untaught < RELIABLE) | (doubt > 2))
    region = regions.of(snapshot.features, tried)
    near, count = (
        np.bincount(region, w, len(regions)) @ regions.kernel for w in (lost[tried], None)
    )
    usual = lost[tried].sum() / (len(tried) + 1)
    excess = ((near - usual * count) / (count + 1) / (1 - usual)).clip(0) ** 2
    if excess.max() > 0.01:  # Or no item's region need be found.
        everywhere = regions.of(snapshot.features, np.arange(snapshot.n_items))
        lost = np.maximum(lost, excess[everywhere] * untaught, dtype=np.float32)
    return lost
