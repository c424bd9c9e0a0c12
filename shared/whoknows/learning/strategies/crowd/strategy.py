"""One round of the `crowd` strategy, from the answers to the queues."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import NONE, Ints
from whoknows.learning.consensus import Consensus, fit_consensus
from whoknows.learning.knowledge import Knowledge
from whoknows.learning.plan import Demand, Outlook, Plan, conclude
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.audit import take_audit
from whoknows.learning.strategies.crowd.beliefs import believe
from whoknows.learning.strategies.crowd.checks import mix_in_checks
from whoknows.learning.strategies.crowd.forecast import forecast
from whoknows.learning.strategies.crowd.routing import route
from whoknows.learning.strategies.crowd.settling import settle
from whoknows.learning.strategies.crowd.skills import Skills
from whoknows.learning.verification import Judgement, TrainingSet, verify


class Memory(NamedTuple):
    consensus: Consensus
    knowledge: Mapping[int, Knowledge]


class CrowdStrategy:
    def plan(
        self, snapshot: Snapshot, demands: Sequence[Demand], previous: Plan | None = None
    ) -> Plan:
        memory = previous.memory if previous and isinstance(previous.memory, Memory) else None
        consensus = fit_consensus(snapshot, memory.consensus if memory else None)
        beliefs = believe(snapshot, consensus)
        skills = Skills(snapshot, consensus, memory.knowledge if memory else {})
        audit = take_audit(snapshot, consensus)
        labels = conclude(snapshot, settle(snapshot, consensus, beliefs, skills, audit))

        queues = route(snapshot, demands, labels, beliefs, skills)
        needed = forecast(snapshot, consensus, labels, beliefs, audit)
        return Plan(
            labels=labels,
            queues=mix_in_checks(snapshot, demands, queues, labels, beliefs, skills, audit),
            model=consensus.model,
            trained_on=consensus.trained_on,
            flagged=skills.flagged,
            outlook=Outlook(audit.accuracy, audit.model_accuracy, *needed),
            memory=Memory(consensus, skills.knowledge),
        )

    def judge(self, snapshot: Snapshot, guesses: Ints) -> list[Judgement]:
        return verify(snapshot, majority_labels(snapshot), guesses)


def majority_labels(snapshot: Snapshot) -> TrainingSet:
    """L for verification: known labels, and those that most of an item's sure answers give.

    A verdict is only evidence, so it does not wait for the consensus to be fitted.
    """
    answers, n_classes = snapshot.answers, snapshot.n_classes
    item, sure_label = answers.item[answers.sure].astype(np.int64), answers.label[answers.sure]
    pairs, votes = np.unique(item * n_classes + sure_label, return_counts=True)
    won = pairs[2 * votes > np.bincount(item)[pairs // n_classes]]
    label = np.full(snapshot.n_items, NONE)
    label[won // n_classes] = won % n_classes
    label = np.where(snapshot.known != NONE, snapshot.known, label)
    items = np.flatnonzero(label != NONE)
    return TrainingSet(items, label[items])


CROWD = CrowdStrategy()
