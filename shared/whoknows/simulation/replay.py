"""A recorded crowd, played back: the strategy names an item, and gets one of its real answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from whoknows.domain.doubt import Doubt
from whoknows.domain.questions import Questions
from whoknows.domain.responses import Response
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.plan import Choice, Plan
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.base import Strategy
from whoknows.simulation.kinds import Figures, Values, score, values_of
from whoknows.simulation.labeler import Reply
from whoknows.simulation.offline import OfflineProject

# A plan is made this many times for each answer an item: it lags as it would behind a busy crowd.
PLANS = 20


@dataclass(frozen=True)
class Recording:
    """Items, and the answers that real labelers gave, as columns. It holds no truth."""

    features: Floats
    n_classes: int
    item: Ints
    labeler: Ints
    label: Ints
    """NONE for a plain "I don't know"."""
    sure: Bools
    confidence: Floats
    """NaN where none was stated."""
    class_vectors: Sequence[Floats | None] = ()
    questions: Questions | None = None
    responses: Sequence[Sequence[Response]] = ()
    """Of each answer, unless the columns say all, as they do of one choice."""

    @classmethod
    def of(
        cls,
        snapshots: Sequence[Snapshot],
        questions: Questions,
        responses: Sequence[Sequence[Response]],
    ) -> "Recording":
        first, a = snapshots[0], snapshots[0].answers
        columns = a.item, a.labeler, a.label, a.sure, a.confidence
        vectors = [snapshot.class_vectors for snapshot in snapshots]
        return cls(first.features, first.n_classes, *columns, vectors, questions, responses)

    def said(self, row: int) -> Sequence[Response]:
        if self.responses:
            return self.responses[row]
        doubt = None if np.isnan(stated := float(self.confidence[row])) else Doubt(stated)
        return [Reply(int(self.label[row]), bool(self.sure[row]), doubt).response]

    def shuffled(self, seed: int) -> list[list[int]]:
        """For each item, the rows of its answers in the order in which they are drawn."""
        rows: list[list[int]] = [[] for _ in self.features]
        for row in np.random.default_rng(seed).permutation(len(self.item)).tolist():
            rows[self.item[row]].append(row)
        return rows


class ReplayStep(NamedTuple):
    """A plan, and how many answers had been drawn for it."""

    answers: int
    plan: Plan


class Replay:
    """The strategy cannot choose who answers, so it plans for a stranger, who has no record."""

    def __init__(
        self, recording: Recording, strategy: Strategy, settings: LearningSettings
    ) -> None:
        self.recording, self.waiting = recording, recording.shuffled(settings.seed)
        self.stranger = int(recording.labeler.max()) + 1
        self.project = OfflineProject(
            recording.features,
            recording.questions or recording.n_classes,
            strategy,
            prices=[1.0] * (self.stranger + 1),
            settings=settings,
            class_vectors=recording.class_vectors,
        )
        self.project.team.seen[:] = 0
        for item, rows in enumerate(self.waiting):
            if not rows:
                self.project.skip(self.stranger, Choice(item))

    def stages(self, budget: int | None = None) -> Iterator[ReplayStep]:
        """Yield each plan, until `budget` answers are drawn or the strategy wants no more."""
        project, budget = self.project, len(self.recording.item) if budget is None else budget
        while True:
            drawn = len(project.history)
            size = min(ceil(len(self.waiting) / PLANS), budget - drawn)
            plan = project.learn([self.stranger], size)
            yield ReplayStep(drawn, plan)
            for choice in plan.queues[self.stranger]:
                self._draw(choice)
            if len(project.history) == drawn:
                return

    def score(self, plan: Plan, truth: Sequence[Values]) -> dict[str, Figures]:
        """By the name of each question that has a consensus, and a truth."""
        kinds = map(self.project.log.kind, range(len(truth)))
        each = zip(self.project.questions, kinds, plan.questions, truth, strict=True)
        return {
            question.name: score(question, values_of(question, kind, own.labels), true)
            for question, kind, own, true in each
            if question.has_consensus and true.count(None) < len(true)
        }

    def _draw(self, choice: Choice) -> None:
        recording, row = self.recording, self.waiting[choice.item].pop(0)
        self.project.respond(int(recording.labeler[row]), choice, recording.said(row))
        if not self.waiting[choice.item]:
            self.project.skip(self.stranger, choice)


def accuracy(label: Ints, truth: Ints) -> float:
    """The share of right labels among the items that have a truth. No label is a wrong one."""
    return float(np.mean((label == truth)[truth != NONE]))
