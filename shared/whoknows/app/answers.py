"""Answers as operators read them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from whoknows.domain.doubt import Doubt
from whoknows.domain.events import Answered, Event
from whoknows.domain.questions import Question
from whoknows.domain.responses import NOTHING, Note
from whoknows.learning.snapshot import Purpose, Verdict
from whoknows.schemas.answers import AnswerPage
from whoknows.store import events, labels, members, pool
from whoknows.store.connection import CHUNK, ProjectStore
from whoknows.store.projects import ProjectState

VERDICT_NAMES: dict[int, str] = {Verdict.ACCEPTED: "accepted", Verdict.REJECTED: "rejected"}
PURPOSE_NAMES = [purpose.name.lower() for purpose in Purpose]
WHY = ("informativeness", "knows", "reliability")
NO_DOUBT, NO_NOTE, NO_VERDICT = Doubt(), Note(), [0, 0, 0]
Columns = dict[str, list[Any]]


class AnswerSerializer:
    """Gives logged answers the ids and names that users know."""

    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        self.project, self.state = project, state
        self._members: dict[int, members.MemberRecord] = {}

    def member(self, index: int) -> members.MemberRecord:
        if index not in self._members:
            (self._members[index],) = members.read(self.project, [index])
        return self._members[index]

    def serialize(self, logged: Iterable[Event]) -> list[dict[str, Any]]:
        """The answers among these events, with the fields of `AnswerRecord`."""
        columns = self.columns([event for event in logged if isinstance(event, Answered)])
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def columns(self, answers: Sequence[Answered]) -> Columns:
        """The same field by field, which is several times faster."""
        questions, n = self.state.questions, len(answers)
        verdicts = events.verdicts(self.project, [a.ordinal for a in answers if a.is_guess])
        judged = [verdicts.get(a.ordinal, NO_VERDICT) for a in answers]
        doubts, notes = [a.doubt or NO_DOUBT for a in answers], [a.note or NO_NOTE for a in answers]
        authors = list(map(self.member, [a.labeler for a in answers]))
        times = np.datetime_as_string(np.array([a.at for a in answers], "datetime64[ms]"))
        undone, removed = self._undone, self._removed
        return {
            "ordinal": [a.ordinal for a in answers],
            "item": pool.read_ids(self.project, [a.item for a in answers]),
            "labeler": [member.id for member in authors],
            "label": [self._names[a.said] for a in answers]
            if questions.lone_choice
            else [None] * n,
            "answers": [{}] * n if questions.lone_choice else list(map(self._responses, answers)),
            "sure": [a.sure for a in answers],
            "comment": [note.comment or None for note in notes],
            "broken": [note.broken for note in notes],
            "verdict": [VERDICT_NAMES.get(verdict) for verdict, _, _ in judged],
            "votes_for": [pro if pro + con else None for _, pro, con in judged],
            "votes_against": [con if pro + con else None for _, pro, con in judged],
            "confidence": [doubt.confidence for doubt in doubts],
            "probabilities": [d.probabilities and _by_name(questions[0], d) for d in doubts],
            "difficulty": [doubt.difficulty for doubt in doubts],
            "harder_than": self._compared(answers, [d.harder_than for d in doubts]),
            "easier_than": self._compared(answers, [d.easier_than for d in doubts]),
            "seconds": [a.seconds for a in answers],
            "answered_at": [f"{time}+00:00" for time in times.tolist()],
            "purpose": [PURPOSE_NAMES[a.purpose] for a in answers],
            "why": [dict(zip(WHY, a.why, strict=True)) if a.why else None for a in answers],
            "over_budget": [a.over_budget for a in answers],
            "excluded": [
                m.excluded or a.item in removed for m, a in zip(authors, answers, strict=True)
            ],
            "undone": [a.ordinal in undone for a in answers],
        }

    def standing(self, logged: Iterable[Event]) -> list[Answered]:
        undone = self._undone
        return [e for e in logged if isinstance(e, Answered) and e.ordinal not in undone]

    def _responses(self, answer: Answered) -> dict[str, dict[str, Any]]:
        questions = self.state.questions
        return {
            question.name: {
                "value": None if response.code is None else question.show(response.code),
                "sure": response.sure,
                "confidence": (response.doubt or NO_DOUBT).confidence,
                "probabilities": _by_name(question, response.doubt or NO_DOUBT),
            }
            for question, response in zip(questions, answer.responses(len(questions)), strict=True)
        }

    def _compared(
        self, answers: Sequence[Answered], ordinals: list[int | None]
    ) -> list[str | None]:
        """The ids of the items that those with an ordinal were compared with."""
        places = [at for at, ordinal in enumerate(ordinals) if ordinal is not None]
        others = {at: item for at in places if (item := answers[at].compared_item) is not None}
        ids = dict(zip(others, pool.read_ids(self.project, [*others.values()]), strict=True))
        return list(map(ids.get, range(len(answers))))

    @cached_property
    def _names(self) -> dict[Any, str | None]:
        classes = self.state.classes
        return {code: classes.name(code) for code in range(NOTHING, len(classes.entries))}

    @cached_property
    def _undone(self) -> set[int]:
        return events.undone(self.project)

    @cached_property
    def _removed(self) -> set[int]:
        return labels.removed(self.project)


def _by_name(question: Question, doubt: Doubt) -> dict[str | None, float] | None:
    if not doubt.probabilities:
        return None
    shares: dict[str | None, float] = {}
    for index, share in doubt.probabilities:  # Classes that were merged since add up.
        name = question.classes.name(index)
        shares[name] = shares.get(name, 0) + share
    return shares


def read_standing(project: ProjectStore, state: ProjectState) -> Iterator[Columns]:
    """Every answer that has not been undone, some at a time."""
    serializer = AnswerSerializer(project, state)
    for logged in events.read(project, 0, state.counts.position):
        yield serializer.columns(serializer.standing(logged))


def page(project: ProjectStore, state: ProjectState, start: int) -> AnswerPage:
    """The answers among the next chunk of log entries."""
    stop = min(start + CHUNK, state.counts.position)
    serialized = AnswerSerializer(project, state).serialize(
        chain.from_iterable(events.read(project, start, stop))
    )
    more = stop if stop < state.counts.position else None
    return AnswerPage.model_validate({"answers": serialized, "next": more})
