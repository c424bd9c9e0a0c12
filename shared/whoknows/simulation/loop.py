"""One run: a strategy asks a simulated crowd until its budget is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from whoknows.domain import stopping
from whoknows.domain.questions import Questions
from whoknows.domain.responses import is_sure
from whoknows.errors import InvalidInput
from whoknows.learning.arrays import NONE, Bools, Ints
from whoknows.learning.learner import Learner
from whoknows.learning.plan import Plan
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Verdict
from whoknows.learning.strategies.base import Strategy
from whoknows.simulation.kinds import SIMULATED, Figures, Values, mean_figures, score, values_of
from whoknows.simulation.labeler import Earlier, SimulatedLabeler
from whoknows.simulation.offline import OfflineProject
from whoknows.simulation.task import Dataset, Task


@dataclass(frozen=True)
class Schedule:
    """What a run starts from, how often it learns, and when it stops."""

    answers: int
    """The most answers to ask for. "I don't know" and answers on gold items count."""
    budget: float = inf
    """The most to spend, at the labelers' prices."""
    replan_every: int | None = None
    """Answers between plans. 1 is the paper's protocol. By default, one for each labeler."""
    checkpoints: Sequence[int] = ()
    """Numbers of answers at which to plan afresh and score. The end is always scored."""
    known: float = 0
    """The share of the pool whose labels are known from the start."""
    gold: float = 0
    """A further share that is known, and that labelers may be checked on."""

    def __post_init__(self) -> None:
        for name in ("answers", "budget", "known", "gold"):
            if not getattr(self, name) >= 0:
                raise InvalidInput(f"{name} must be 0 or more, not {getattr(self, name)}")
        if self.replan_every is not None and self.replan_every < 1:
            raise InvalidInput(f"replan_every must be 1 or more, not {self.replan_every}")
        if self.known + self.gold > 1:
            raise InvalidInput("known and gold add up to more than the whole pool")

    def first_labels(self, pool: Dataset, seed: int) -> tuple[Ints, Bools]:
        """For each item its known class or NONE, and whether it is gold."""
        rank = np.random.default_rng([seed, len(pool)]).permutation(len(pool))
        n_gold, n_known = ceil(self.gold * len(pool)), ceil(self.known * len(pool))
        return np.where(rank < n_gold + n_known, pool.truth, NONE), rank < n_gold


class Checkpoint(NamedTuple):
    """How a run stood after some answers. A score is the mean over the questions that have it."""

    answers: int
    sure_answers: int
    accepted_guesses: int
    cost: float
    accuracy: float
    """Of the learner on the test items. 0 while it has no label to learn from."""
    label_accuracy: float
    """Of the labels that an export would give for the whole pool."""
    macro_f1: float | None = None
    label_macro_f1: float | None = None
    correlation: float | None = None
    label_correlation: float | None = None
    absolute_error: float | None = None
    label_absolute_error: float | None = None


@dataclass(frozen=True)
class Run:
    curve: list[Checkpoint]
    project: OfflineProject

    @property
    def final(self) -> Checkpoint:
        return self.curve[-1]


def run(
    task: Task,
    strategy: Strategy,
    labelers: Sequence[SimulatedLabeler],
    schedule: Schedule,
    settings: LearningSettings | None = None,
    learner: Learner | None = None,
) -> Run:
    """Let the labelers answer in turn, until a limit is reached or nobody is asked anything."""
    settings = settings or LearningSettings()
    given, gold = schedule.first_labels(task.pool, settings.seed)
    truth = np.column_stack([part.codes[part.truth] for part in task.pool.parts])
    names = (part.class_vectors for part in task.pool.parts)
    project = OfflineProject(
        task.pool.features[:, task.shown],
        Questions([part.question for part in task.pool.parts]),
        strategy,
        prices=[labeler.price for labeler in labelers],
        settings=settings,
        given=np.where(given[:, None] == NONE, NONE, truth),
        gold=gold,
        learner=learner,
        class_vectors=[None if rows is None else rows[:, task.shown] for rows in names],
    )
    crowd = _Turns(project, labelers, schedule, given)
    end = schedule.answers
    stops = sorted({n for n in schedule.checkpoints if 0 <= n < end} | {end})
    curve = []
    while stops and not crowd.is_over():
        done = len(project.history)
        if scored := done == stops[0]:
            stops.pop(0)
        turns = crowd.next_turns(stops[0] - done if stops else 0)
        plan = project.learn(sorted(set(turns)), ceil(len(turns) / len(labelers)))
        if scored:
            curve.append(_score(task, project, plan))
        crowd.work(turns)
    if not curve or curve[-1].answers < len(project.history):
        curve.append(_score(task, project, project.learn([])))
    return Run(curve, project)


class _Turns:
    """Whose turn it is, and what has been spent."""

    def __init__(
        self,
        project: OfflineProject,
        labelers: Sequence[SimulatedLabeler],
        schedule: Schedule,
        given: Ints,
    ) -> None:
        self.project, self.labelers, self.schedule = project, labelers, schedule
        self.sure_items = set(np.flatnonzero(given != NONE).tolist())
        self.answered = [0] * len(labelers)
        self.earlier: dict[int, Earlier] = {}
        self.idle: set[int] = set()
        self.turn, self.spent = 0, 0.0

    def has_enough(self) -> bool:
        return stopping.has_enough(self.project.settings.required_sure, len(self.sure_items))

    def is_over(self) -> bool:
        return self.has_enough() or len(self.idle) == len(self.labelers)

    def next_turns(self, at_most: int) -> list[int]:
        crowd = len(self.labelers)
        first, count = self.turn, min(self.schedule.replan_every or crowd, at_most)
        self.turn += count
        return [turn % crowd for turn in range(first, self.turn)]

    def work(self, turns: Sequence[int]) -> None:
        asked = sum(map(self._take_turn, turns))
        # Any answer may open work for anybody, so a labeler is idle only until the next.
        self.idle = set() if asked else self.idle | set(turns)

    def _take_turn(self, who: int) -> bool:
        project, labeler = self.project, self.labelers[who]
        affordable = stopping.affords(self.schedule.budget, self.spent, labeler.price)
        if not affordable or self.has_enough() or (choice := project.ask(who)) is None:
            return False
        responses = labeler.respond(choice.item, self.answered[who], self.earlier.get(who))
        if responses is None:
            # A skipped item comes back, and one who skips it again has run out of work.
            is_new = choice.item not in project.server.skipped[who]
            project.skip(who, choice)
            return is_new
        ordinal = project.respond(who, choice, responses)
        self.answered[who] += 1
        self.spent += labeler.price
        if responses[0].code is not None:
            self.earlier[who] = Earlier(ordinal, choice.item)
        if is_sure(project.questions, responses):
            self.sure_items.add(choice.item)
        return True


def scores(task: Task, predicted: Sequence[Values], labelled: Sequence[Values]) -> Figures:
    """Of what was said of the test items and of the pool, on each question."""
    figures: Figures = {}
    for prefix, data, said in (("", task.test, predicted), ("label_", task.pool, labelled)):
        each = [score(p.question, own, p.values) for p, own in zip(data.parts, said, strict=True)]
        figures |= {prefix + name: value for name, value in mean_figures(each).items()}
    return figures


def _score(task: Task, project: OfflineProject, plan: Plan) -> Checkpoint:
    predicted, labelled, test = [], [], task.test.features[:, task.shown]
    for place, (question, own) in enumerate(zip(project.questions, plan.questions, strict=True)):
        kind, said = project.log.kind(place), [None] * len(test)
        predict = SIMULATED[question.kind].predict
        predicted.append(said if own.model is None else predict(question, kind, own.model, test))
        labelled.append(values_of(question, kind, own.labels))
    answers, *others = (history.answers() for history in project.log.histories)
    return Checkpoint(
        answers=len(answers),
        sure_answers=int(np.all([each.sure for each in (answers, *others)], axis=0).sum()),
        accepted_guesses=int(np.sum(answers.verdict == Verdict.ACCEPTED)),
        cost=float(project.prices[answers.labeler].sum()),
        **scores(task, predicted, labelled),
    )
