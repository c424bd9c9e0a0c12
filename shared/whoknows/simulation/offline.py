"""A project that lives in this process: what the store and the workers do, without either."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from whoknows.domain.doubt import Doubt
from whoknows.domain.questions import Codes, Questions
from whoknows.domain.responses import Response, is_sure
from whoknows.errors import InvalidInput
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.history import Predictions
from whoknows.learning.learner import Learner
from whoknows.learning.plan import Choice, Demand, Plan, State
from whoknows.learning.project import ProjectHistory
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Purpose, Snapshot, Team
from whoknows.learning.strategies.base import Strategy
from whoknows.learning.strategies.crowd.strategy import CrowdStrategy
from whoknows.simulation.labeler import Reply
from whoknows.simulation.serving import Server


class OfflineProject:
    """Call `learn`, then `ask` and `answer` as often as the plan may lag, then `learn` again."""

    def __init__(
        self,
        features: Floats,
        questions: Questions | int,
        strategy: Strategy,
        *,
        prices: Sequence[float] = (1.0,),
        settings: LearningSettings | None = None,
        given: Ints | None = None,
        gold: Bools | None = None,
        learner: Learner | None = None,
        class_vectors: Sequence[Floats | None] = (),
    ) -> None:
        """A number of `questions` stands for one choice of so many classes.

        `prices` has an entry for each labeler. `given` has each item's known code or NONE, and
        with several questions a row of those.
        """
        if not isinstance(questions, Questions):
            questions = Questions.of_classes([*map(str, range(questions))])
        self.features, self.learner, self.questions = features, learner, questions
        self.strategy = strategy
        if not (isinstance(strategy, CrowdStrategy) or questions.lone_choice):
            raise InvalidInput("this strategy takes one question of the kind choice; use crowd")
        self.prices = np.asarray(prices, float)
        self.settings = settings or LearningSettings()
        self.gold, self.class_vectors = gold, class_vectors
        self.log = ProjectHistory(questions)
        self.history = self.log.histories[0]
        """Of the first question."""
        self.plan: Plan | None = None
        self.team = Team.present(len(self.prices), NONE)
        self.working = np.ones(len(self.prices), bool)
        known = np.zeros(len(features), bool)
        for item, codes in enumerate(() if given is None else _rows(given)):
            if codes.count(None) < len(codes):
                self.log.give(item, codes)
                known[item] = True
        self.server = Server(known, self.settings.seed)
        self._guesses: list[int] = []
        self._finished: tuple[int, LearningSettings | None] = NONE, None

    def add_labeler(self, *, trusted: bool = False, quota: int = 0) -> int:
        """One more labeler, who costs nothing. With a quota, it only checks the labels."""
        self.team = self.team.joined(trusted=trusted or quota > 0, quota=quota)
        self.prices, self.working = np.append(self.prices, 0), np.append(self.working, True)
        return len(self.prices) - 1

    def snapshot(self) -> Snapshot:
        """Of the first question."""
        return self.snapshots()[0]

    def snapshots(self) -> list[Snapshot]:
        finished_at, under = self._finished
        return self.log.snapshots(
            self.features,
            self.prices,
            self.settings,
            gold=self.gold,
            working=self.working,
            team=self.team,
            finished_at=finished_at if under == self.settings else NONE,
            learner=self.learner,
            class_vectors=self.class_vectors,
        )

    def learn(self, labelers: Iterable[int] | None = None, queue_size: int = 1) -> Plan:
        """Judge the waiting guesses and plan for these labelers, who are asking, or for all."""
        if self._guesses:
            snapshots = self.snapshots()
            rows = np.searchsorted(snapshots[0].answers.ordinal, self._guesses)
            if isinstance(self.strategy, CrowdStrategy):
                judgements = self.strategy.judge_all(snapshots, rows)
            else:
                judgements = self.strategy.judge(snapshots[0], rows)
            for ordinal, judgement in zip(self._guesses, judgements, strict=True):
                self.log.judge(ordinal, judgement.verdict)
            self._guesses.clear()
        asking = list(range(len(self.prices)) if labelers is None else labelers)
        self.team.seen[asking] = len(self.history)
        demands = [
            Demand(labeler, queue_size, np.array(list(self.server.skipped[labeler]), int))
            for labeler in asking
            if self.working[labeler]
        ]
        if isinstance(self.strategy, CrowdStrategy):
            self.plan = plan = self.strategy.plan_all(self.snapshots(), demands, self.plan)
        else:
            self.plan = plan = self.strategy.plan(self.snapshot(), demands, self.plan)
        if self.settings.pause_flagged:
            self.working[list(plan.flagged)] = False
        finished = not (plan.labels.state == State.OPEN).any()
        self._finished = len(self.history), self.settings if finished else None
        self.server.publish(plan)
        return plan

    def ask(self, labeler: int) -> Choice | None:
        """This labeler's next item, or None if it has nothing to do until the next plan."""
        if not self.working[labeler]:
            return None
        return self.server.next(labeler, self.team.trusted[labeler], self.team.quota[labeler] > 0)

    def answer(
        self, labeler: int, choice: Choice, label: int, sure: bool, doubt: Doubt | None = None
    ) -> int:
        """`respond`, where there is one question."""
        return self.respond(labeler, choice, [Reply(label, sure, doubt).response])

    def respond(self, labeler: int, choice: Choice, responses: Sequence[Response]) -> int:
        """Record an answer, and return its ordinal."""
        ordinal = self.log.answer(labeler, choice.item, responses, choice.purpose)
        self.server.answer(labeler, choice.item, is_sure(self.questions, responses))
        if any(response.code is not None and not response.sure for response in responses):
            self._guesses.append(ordinal)
        return ordinal

    def skip(self, labeler: int, choice: Choice) -> None:
        self.server.skip(labeler, choice)

    def import_answers(self, labels: Mapping[int, int]) -> None:
        """Add sure answers by item, of one more labeler, who cannot be asked."""
        labeler = self.add_labeler()
        self.working[labeler] = False
        for item, label in labels.items():
            self.answer(labeler, Choice(item, Purpose.IMPORTED), label, sure=True)

    def import_predictions(self, label: Ints, confidence: Floats) -> None:
        model = self.add_labeler()
        self.working[model], self.history.predictions[model] = False, Predictions(label, confidence)

    def check(self, truth: Ints, count: int) -> Plan:
        """Let the truth judge `count` random items, of those that have one. It is as `given`."""
        judge, rows = self.add_labeler(quota=len(truth)), _rows(truth)
        self.learn([judge], len(truth))
        while count and (choice := self.ask(judge)):
            codes = rows[choice.item]
            self.respond(judge, choice, [Response(code, code is not None) for code in codes])
            count -= codes.count(None) < len(codes)
        return self.learn([])


def _rows(codes: Ints) -> list[Codes]:
    rows = codes.reshape(len(codes), -1).tolist()
    return [[None if code == NONE else code for code in row] for row in rows]
