"""Answers as operators read them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, cast

from whoknows.domain.doubt import Doubt
from whoknows.domain.events import Answered, Event
from whoknows.domain.questions import Question
from whoknows.domain.responses import Note
from whoknows.domain.units import moment
from whoknows.learning.snapshot import Purpose, Verdict
from whoknows.schemas.answers import AnswerPage
from whoknows.store import events, labels, members, pool
from whoknows.store.connection import CHUNK, ProjectStore
from whoknows.store.projects import ProjectState

VERDICT_NAMES: dict[int, str] = {Verdict.ACCEPTED: "accepted", Verdict.REJECTED: "rejected"}
PURPOSE_NAMES = [purpose.name.lower() for purpose in Purpose]
WHY = ("informativeness", "knows", "reliability")
NO_DOUBT, NO_NOTE = Doubt(), Note()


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
        answers = [event for event in logged if isinstance(event, Answered)]
        ids = pool.read_ids(self.project, [answer.item for answer in answers])
        guesses = [a.ordinal for a in answers if a.is_guess]
        verdicts = events.verdicts(self.project, guesses)
        return [
            self._serialize(answer, id, verdicts.get(answer.ordinal, (0, 0, 0)))
            for answer, id in zip(answers, ids, strict=True)
        ]

    def _serialize(self, answer: Answered, id: str, judged: Sequence[int]) -> dict[str, Any]:
        member, doubt = self.member(answer.labeler), answer.doubt or NO_DOUBT
        lone, note = self.state.questions.lone_choice, answer.note or NO_NOTE
        verdict, votes_for, votes_against = judged
        voted = votes_for + votes_against > 0
        return {
            "ordinal": answer.ordinal,
            "item": id,
            "labeler": member.id,
            "label": lone.classes.name(cast("int", answer.said)) if lone else None,
            "answers": {} if lone else self._responses(answer),
            "sure": answer.sure,
            "comment": note.comment or None,
            "broken": note.broken,
            "verdict": VERDICT_NAMES.get(verdict),
            "votes_for": votes_for if voted else None,
            "votes_against": votes_against if voted else None,
            "confidence": doubt.confidence,
            "probabilities": _by_name(self.state.questions[0], doubt),
            "difficulty": doubt.difficulty,
            "harder_than": self._compared(answer, doubt.harder_than),
            "easier_than": self._compared(answer, doubt.easier_than),
            "seconds": answer.seconds,
            "answered_at": moment(answer.at).isoformat(timespec="milliseconds"),
            "purpose": PURPOSE_NAMES[answer.purpose],
            "why": dict(zip(WHY, answer.why, strict=True)) if answer.why else None,
            "over_budget": answer.over_budget,
            "excluded": member.excluded or answer.item in self._removed,
            "undone": answer.ordinal in self._undone,
        }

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

    def _compared(self, answer: Answered, ordinal: int | None) -> str | None:
        if ordinal is None or answer.compared_item is None:
            return None
        return pool.read_ids(self.project, [answer.compared_item])[0]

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


def read_all(project: ProjectStore, state: ProjectState) -> Iterator[list[dict[str, Any]]]:
    return map(
        AnswerSerializer(project, state).serialize, events.read(project, 0, state.counts.position)
    )


def page(project: ProjectStore, state: ProjectState, start: int) -> AnswerPage:
    """The answers among the next chunk of log entries."""
    stop = min(start + CHUNK, state.counts.position)
    serialized = AnswerSerializer(project, state).serialize(
        chain.from_iterable(events.read(project, start, stop))
    )
    more = stop if stop < state.counts.position else None
    return AnswerPage.model_validate({"answers": serialized, "next": more})
