"""A simulated crowd at work on a live project, through REST, with a thread for each labeler."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from math import inf
from threading import Event, Lock
from typing import Any

import numpy as np

from whoknows.client import Answer, Labeler, Project
from whoknows.domain.doubt import Doubt
from whoknows.domain.items import Item
from whoknows.domain.questions import Questions
from whoknows.domain.responses import Response
from whoknows.learning.arrays import NONE
from whoknows.schemas.queries import Queries
from whoknows.schemas.questions import QuestionLabel, ShownQuestion
from whoknows.simulation import Checkpoint, Dataset, Schedule, SimulatedLabeler, Trial
from whoknows.simulation.labeler import Earlier
from whoknows.simulation.loop import scores

# Think times are log-normal. At this spread, 19 in 20 lie within a factor of 2.7 of the median.
THINK_SPREAD = 0.5
POLL_SECONDS = 0.25


def add_labelers(project: Project, labelers: Sequence[SimulatedLabeler]) -> list[str]:
    """Returns their tokens."""
    return [project.add_labeler(each.name, price=each.price).token for each in labelers]


def work_live(
    project: Project,
    labelers: Sequence[SimulatedLabeler],
    asked: Questions | Sequence[str],
    row_of: Mapping[str, int],
    *,
    tokens: Sequence[str] = (),
    answers: float = inf,
    think: float = 0,
    seed: int = 0,
    stop: Event | None = None,
    on_answer: Callable[[int], object] = lambda _: None,
) -> int:
    """Let the labelers work, adding them unless they have `tokens`. Returns how many answers.

    They go on until none gets any work, they have given `answers`, or `stop` is set. `row_of`
    maps an item's id to its row in the pool that they were built for, and `asked` are that pool's
    questions or classes. `think` is the median seconds for an answer. `on_answer` gets the count.
    """
    tokens = tokens or add_labelers(project, labelers)
    idle_at: dict[str, int | None] = dict.fromkeys(tokens)
    questions = asked if isinstance(asked, Questions) else Questions.of_classes(asked)
    live = _LiveRun(questions, row_of, answers, think, on_answer, stop or Event(), idle_at)
    rngs = np.random.default_rng(seed).spawn(len(labelers))
    with ThreadPoolExecutor(len(labelers)) as threads:
        working = [
            threads.submit(live.work, project.session.url, token, labeler, rng)
            for token, labeler, rng in zip(tokens, labelers, rngs, strict=True)
        ]
        try:
            wait(working, return_when=FIRST_EXCEPTION)
        finally:
            live.over.set()
    for thread in working:
        thread.result()
    return live.given


@dataclass
class _LiveRun:
    """What the threads share."""

    questions: Questions
    row_of: Mapping[str, int]
    limit: float
    think: float
    on_answer: Callable[[int], object]
    stop: Event
    idle_at: dict[str, int | None]
    """For each token still in use, the number of steps at which it last got no work."""
    over: Event = field(default_factory=Event)
    lock: Lock = field(default_factory=Lock)
    given: int = 0
    steps: int = 0
    """The answers and skips that the service has taken. Each may open work for anybody."""

    def work(
        self, url: str, token: str, labeler: SimulatedLabeler, rng: np.random.Generator
    ) -> None:
        answered: list[str] = []
        skipped: set[str] = set()
        earlier = None
        with Labeler(url, token) as client:
            while not (self.stop.is_set() or self.over.is_set() or self.given >= self.limit):
                steps, offer = self.steps, client.queries()
                if offer.status != "ready":
                    self._wait(token, offer, steps)
                    continue
                self.idle_at[token], query = None, offer.queries[0]
                self.stop.wait(self.think * rng.lognormal(0, THINK_SPREAD))
                row = self.row_of.get(query.item.id)
                reply = None if row is None else labeler.respond(row, len(answered), earlier)
                if row is None or reply is None or not self._may_answer():
                    client.skip(query)
                    if query.item.id in skipped:
                        break  # Skipped items come back last, so nothing else is left.
                    skipped.add(query.item.id)
                else:
                    client.answer(query, _to_answer(reply, self.questions, answered))
                    if reply[0].code is not None:
                        earlier = Earlier(len(answered), row)
                    answered.append(query.id)
                with self.lock:
                    self.steps += 1
        with self.lock:
            self.steps += 1
            del self.idle_at[token]

    def _wait(self, token: str, offer: Queries, steps: int) -> None:
        """The run is over once all are idle, unless that is since the whole project is paused."""
        with self.lock:
            self.idle_at[token] = None if offer.reason == "learning" else steps
            if offer.reason != "paused" and set(self.idle_at.values()) == {self.steps}:
                self.over.set()
        self.over.wait(POLL_SECONDS)

    def _may_answer(self) -> bool:
        with self.lock:
            if self.given >= self.limit:
                return False
            self.given += 1
            self.on_answer(self.given)
            return True


def _to_answer(
    responses: Sequence[Response], questions: Questions, queries: Sequence[str]
) -> Answer:
    """In the words of REST. A comparison's ordinal is a place among this labeler's `queries`."""
    answers = {}
    for question, response in zip(questions, responses, strict=True):
        doubt = response.doubt or Doubt()
        answers[question.name] = {
            "value": None if response.code is None else question.show(response.code),
            "sure": response.sure,
            "confidence": doubt.confidence,
            "probabilities": {question.show(k): p for k, p in doubt.probabilities or ()} or None,
        }
    doubt = responses[0].doubt or Doubt()
    whole = {
        "difficulty": doubt.difficulty,
        "harder_than": None if doubt.harder_than is None else queries[doubt.harder_than],
        "easier_than": None if doubt.easier_than is None else queries[doubt.easier_than],
    }
    return Answer.model_validate(whole | {"answers": answers})


def asking(data: Dataset) -> dict[str, Any]:
    """What a new project is told of its questions."""
    shown = (ShownQuestion.of(part.question) for part in data.parts)
    return {"questions": [question.model_dump(exclude_defaults=True) for question in shown]}


def run_live(
    project: Project,
    items: Sequence[Item],
    columns: Sequence[str],
    trial: Trial,
    schedule: Schedule,
    think: float,
    on_answer: Callable[[int], object],
) -> Checkpoint:
    """Import a trial's pool into an empty project, work it, and score its labels and its model."""
    pool, test = trial.task.pool, trial.task.test
    given, gold = schedule.first_labels(pool, trial.seed)
    questions = Questions([part.question for part in pool.parts])
    truth = zip(*(part.values for part in pool.parts), strict=True)
    names = [question.name for question in questions]
    project.add_items(
        {"id": items[row].id, **_content(items[row], columns)}
        | (
            {}
            if label == NONE
            else {"labels": dict(zip(names, true, strict=True)), "gold": is_gold}
        )
        for row, label, true, is_gold in zip(pool.rows, given, truth, gold.tolist(), strict=True)
    )
    project.wait()
    work_live(
        project,
        trial.labelers,
        questions,
        {items[row].id: place for place, row in enumerate(pool.rows)},
        answers=schedule.answers,
        think=think,
        seed=trial.seed,
        on_answer=on_answer,
    )
    status = project.wait()

    exported = map(json.loads, b"".join(project.export("labels", "jsonl")).splitlines())
    row_of = {row["item"]: row for row in exported}
    columns_of = ["label"] if questions.lone_choice else names
    labelled = [[row_of[items[row].id][name] for row in pool.rows] for name in columns_of]
    believed: list[Mapping[str, QuestionLabel]] = [{}] * len(test)
    if status.trained_on:
        predictions = project.predict(_content(items[row], columns) for row in test.rows)
        believed = [prediction.labels for prediction in predictions]
    predicted = [[own.get(name, QuestionLabel()).value for own in believed] for name in names]
    return Checkpoint(
        answers=status.answers,
        sure_answers=status.sure_answers,
        accepted_guesses=status.accepted,
        cost=status.spent,
        **scores(trial.task, predicted, labelled),
    )


def _content(item: Item, columns: Sequence[str]) -> dict[str, Any]:
    """What labelers and the learner may see of an item."""
    if item.features and columns:
        return {
            "text": item.text,
            "fields": item.fields,
            "row": dict(zip(columns, item.features, strict=True)),
        }
    return {"text": item.text, "fields": item.fields, "features": item.features}
