"""One round of the `crowd` strategy, from the answers to the queues."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from whoknows.learning.accuracy import weakest, with_checks
from whoknows.learning.arrays import NONE, Ints
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.knowledge import Knowledge
from whoknows.learning.narrowing import classes_in_play, narrow, widen
from whoknows.learning.plan import Demand, Plan, State, together
from whoknows.learning.snapshot import Snapshot, Verdict
from whoknows.learning.strategies.crowd.assessment import assess_all
from whoknows.learning.strategies.crowd.forecast import forecast, outlook_of
from whoknows.learning.strategies.crowd.gold import plan_gold
from whoknows.learning.strategies.crowd.routing import route
from whoknows.learning.strategies.crowd.skills import Skills
from whoknows.learning.verification import Judgement, TrainingSet, by_votes, verify


class Memory(NamedTuple):
    """With an entry for each question."""

    fits: Sequence[Fitted]
    knowledge: Sequence[Mapping[int, Knowledge]]
    narrowed: bool = False
    """Whether a fit has left some classes out."""


class CrowdStrategy:
    """It alone takes several questions, as a snapshot for each, all with the same answers."""

    def plan(
        self, snapshot: Snapshot, demands: Sequence[Demand], previous: Plan | None = None
    ) -> Plan:
        return self.plan_all([snapshot], demands, previous)

    def judge(self, snapshot: Snapshot, guesses: Ints) -> list[Judgement]:
        coarse = replace(snapshot.coarse, class_vectors=None)
        coarse = narrow(coarse, classes_in_play(coarse))
        return verify(coarse, majority_labels(coarse), guesses)

    def plan_all(
        self,
        snapshots: Sequence[Snapshot],
        demands: Sequence[Demand],
        previous: Plan | None = None,
        spoken_for: Sequence[int] = (),
    ) -> Plan:
        """`spoken_for` has the items that labelers hold, or have in queues that will stand."""
        whole = [snapshot.with_predictions() for snapshot in snapshots]
        in_play = list(map(classes_in_play, whole))
        snapshots = list(map(narrow, whole, in_play))
        memory = Memory((), [{}] * len(snapshots))
        if previous and isinstance(previous.memory, Memory):
            memory = previous.memory
        questions = assess_all(snapshots, memory.fits)
        fits, accuracies = [q.fitted for q in questions], [q.accuracy for q in questions]
        skills = list(map(Skills, snapshots, fits, memory.knowledge, repeat(len(demands))))
        queues, lead = route(demands, questions, skills, spoken_for), weakest(snapshots, accuracies)

        narrow_parts = (
            Plan(q.labels, {}, q.fitted.model, q.fitted.trained_on, outlook=outlook_of(q))
            for q in questions
        )
        parts = tuple(map(widen, narrow_parts, in_play, whole))
        outlook = forecast(questions, [part.outlook for part in parts])
        labels = together([part.labels for part in parts]) if parts[1:] else parts[0].labels
        wanted = np.any([question.settlement.wanted for question in questions], axis=0)
        return Plan(
            labels=labels,
            queues=with_checks(snapshots[lead], demands, queues, accuracies[lead]),
            model=None if parts[1:] else parts[0].model,
            trained_on=max(part.trained_on for part in parts),
            flagged=frozenset(np.flatnonzero(questions[0].flagged).tolist()),
            outlook=replace(outlook, accuracy=parts[lead].outlook.accuracy),
            waiting=(labels.state == State.OPEN) & ~wanted,
            gold=plan_gold(skills, demands, labels.state) if wanted.any() else None,
            memory=Memory(fits, [s.knowledge for s in skills], any(k is not None for k in in_play)),
            parts=parts if parts[1:] else (),
        )

    def judge_all(self, snapshots: Sequence[Snapshot], guesses: Ints) -> list[Judgement]:
        """One verdict stands for a whole answer, by the votes on all its guessed questions."""
        votes = np.zeros((len(guesses), 2), int)
        for snapshot in snapshots:
            answers = snapshot.answers[guesses]
            guessed = ~answers.sure & (answers.label != NONE) & snapshot.kind.has_consensus
            if guessed.any():
                votes[guessed] += [found[1:] for found in self.judge(snapshot, guesses[guessed])]
        return [by_votes(*n) if any(n) else Judgement(Verdict.NONE) for n in votes.tolist()]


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
