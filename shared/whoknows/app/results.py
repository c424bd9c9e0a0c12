"""What is known of some items, question by question, as users read it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from whoknows.domain.events import Answered, Event, Reopened, Reviewed, Undone
from whoknows.domain.questions import Questions
from whoknows.domain.questions.text import joined
from whoknows.learning.arrays import Ints
from whoknows.learning.plan import Source
from whoknows.schemas.common import SOURCE_NAMES, STATE_NAMES
from whoknows.schemas.questions import QuestionLabel
from whoknows.store import details, events, labels, members, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import Packed
from whoknows.store.projects import ProjectState

Columns = dict[str, list[Any]]
"""A question's `columns`, its `source` and its `state`, each with an entry for each item."""


class Results(NamedTuple):
    by_question: list[Columns]
    comments: list[str | None]
    """For each item, those of the answers that count, oldest first."""
    broken: list[bool]
    """Whether a flag stands: no reviewer has seen to it, and its labeler is not flagged."""

    def of(self, at: int, questions: Questions) -> dict[str, QuestionLabel]:
        return {
            question.name: QuestionLabel(**{name: column[at] for name, column in columns.items()})
            for question, columns in zip(questions, self.by_question, strict=True)
        }


def read(
    project: ProjectStore,
    state: ProjectState,
    indices: Sequence[int],
    packed: Packed,
    history: Sequence[Event] | None = None,
) -> Results:
    """`packed` holds these items' labels, and `history` their events if the caller has them."""
    questions, items = state.questions, np.array(indices, int)
    has_words = state.counts.noted or not all(question.has_consensus for question in questions)
    if has_words and history is None:
        history = events.about(project, indices)
    answers = _counting(project, history or ()) if has_words else {}
    found, all_records = [], details.read(project, state, items, packed)
    for at, (question, records) in enumerate(zip(questions, all_records, strict=True)):
        columns, source = question.summarise(records), records["source"]
        if not question.has_consensus:
            columns["value"], source = _texts(project, state, at, items, answers)
        for row in np.flatnonzero(source == Source.NONE).tolist():
            for column in columns.values():
                column[row] = None
        columns["source"] = [SOURCE_NAMES[code] for code in source.tolist()]
        found.append(columns | {"state": [STATE_NAMES[code] for code in records["state"].tolist()]})
    reported = _reported(state, history or (), answers)
    notes = [[a.note for a in answers.get(item, ()) if a.note] for item in indices]
    return Results(
        found,
        comments=[joined([note.comment for note in own]) if own else None for own in notes],
        broken=[item in reported for item in indices],
    )


def decided(questions: Questions, packed: str | int) -> dict[str, Any]:
    """Known values, as the `label` and the `labels` of a reply."""
    values = questions.show(questions.unpack(packed))
    return {"label": values[questions[0].name] if questions.lone_choice else None, "labels": values}


def _counting(project: ProjectStore, history: Sequence[Event]) -> dict[int, list[Answered]]:
    undone = {event.ordinal for event in history if isinstance(event, Undone)}
    standing = [e for e in history if isinstance(e, Answered) and e.ordinal not in undone]
    labelers = members.read(project, list({answer.labeler for answer in standing}))
    excluded, by_item = {m.index for m in labelers if m.excluded}, defaultdict(list)
    for answer in standing:
        if answer.labeler not in excluded:
            by_item[answer.item].append(answer)
    return by_item


def _reported(
    state: ProjectState, history: Sequence[Event], answers: dict[int, list[Answered]]
) -> set[int]:
    flags = [a for own in answers.values() for a in own if a.note and a.note.broken]
    doubted = summary.of(state).flagged if flags else []
    standing, reported = {a.ordinal for a in flags if a.labeler not in doubted}, set[int]()
    decided = set[int]()
    for event in history if standing else ():
        if isinstance(event, Answered) and event.ordinal in standing:
            reported.add(event.item)
        elif isinstance(event, Reviewed):
            decided.add(event.item)
        elif isinstance(event, Reopened):
            decided.discard(event.item)
            reported.discard(event.item)
    return reported - decided


def _texts(
    project: ProjectStore,
    state: ProjectState,
    question: int,
    items: Ints,
    answers: dict[int, list[Answered]],
) -> tuple[list[Any], Ints]:
    """A reviewer's text, or else the one that the item came with, or else all that were written."""
    indices, n = items.tolist(), len(state.questions)
    reviewed, given = (
        find(project, state, indices) for find in (labels.read_reviewed, labels.given_at)
    )
    texts, sources = [], []
    for item in indices:
        candidates = {
            Source.REVIEW: [reviewed[item]] if item in reviewed else [],
            Source.GIVEN: [given[item]] if item in given else [],
            Source.CROWD: [answer.codes(n) for answer in answers.get(item, ())],
        }
        said = (
            (joined([codes[question] for codes in each]), by) for by, each in candidates.items()
        )
        text, source = next((pair for pair in said if pair[0]), (None, Source.NONE))
        texts.append(text)
        sources.append(source)
    return texts, np.array(sources, int)
