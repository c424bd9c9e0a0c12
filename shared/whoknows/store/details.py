"""What the last plan believes of each item on each question, unless there is only a choice.

The value begins with each question's number of classes, as a class may be added before the next
plan. Then comes a record for each item, which holds each question's `layout` in turn.
"""

from collections.abc import Sequence

import numpy as np

from whoknows.domain.questions import Questions
from whoknows.domain.questions.base import SCALE, Records
from whoknows.learning.arrays import Ints
from whoknows.learning.plan import Source, State
from whoknows.store import labels
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import Packed
from whoknows.store.projects import ProjectState

COUNT = np.dtype("<u2")
# Items that lie this near each other, on average, are read as one stretch.
DENSE = 8


def pack(questions: Questions, records: Sequence[Records]) -> bytes:
    """`records` has an array for each question, in its layout."""
    counts = _counts(questions)
    packed = np.empty(len(records[0]), _layout(questions, counts))
    for at, own in enumerate(records):
        packed[f"f{at}"] = own
    return counts.tobytes() + packed.tobytes()


def read(project: ProjectStore, state: ProjectState, items: Ints, overall: Packed) -> list[Records]:
    """For each question, the records of these items, whose labels are `overall`."""
    questions = state.questions
    if questions.lone_choice:
        return [overall]
    stored, records = _read(project, questions, items), []
    for at, question in enumerate(questions):
        planned = stored[f"f{at}"]
        records.append(own := np.zeros(len(items), question.layout(len(question.classes.entries))))
        for name in own.dtype.names or ():
            shared = tuple(map(slice, map(min, own[name].shape, planned[name].shape)))
            own[name][shared] = planned[name][shared]
    if state.counts.labelled < state.counts.version:
        _bring_up_to_date(project, state, items, overall, records)
    return records


def _bring_up_to_date(
    project: ProjectStore, state: ProjectState, items: Ints, overall: Packed, records: list[Records]
) -> None:
    """Imports and decisions show before any plan, as in `labels.read`."""
    for own in records:
        own["source"][(own["source"] == Source.REVIEW) & (overall["source"] == Source.NONE)] = 0
        own["state"][own["source"] == Source.NONE] = State.OPEN
    places = {item: at for at, item in enumerate(items.tolist())}
    for source, find in ((Source.GIVEN, labels.given_at), (Source.REVIEW, labels.read_reviewed)):
        for item, codes in find(
            project, state, items[overall["source"] == source].tolist()
        ).items():
            for question, own, code in zip(state.questions, records, codes, strict=True):
                if code is not None:
                    question.put(own, at := places[item], code)
                    own["confidence"][at], own["source"][at] = SCALE, source
                    own["state"][at] = State.SETTLED


def _read(project: ProjectStore, questions: Questions, items: Ints) -> Records:
    """In the layout of the plan. An item that is newer than the plan has zeros."""
    key, counts = project.key("details"), _counts(questions)
    span = range(items.min(), items.max() + 1) if len(items) else range(1)
    spans = [span] if len(span) <= DENSE * len(items) else [range(i, i + 1) for i in items.tolist()]
    while True:
        layout, head = _layout(questions, counts), counts.nbytes
        size, reads = layout.itemsize, project.redis.pipeline(transaction=False)
        reads.getrange(key, 0, head - 1)
        for part in spans:
            reads.getrange(key, head + part.start * size, head + part.stop * size - 1)
        before, *found, after = reads.getrange(key, 0, head - 1).execute()
        if before == after and after in (b"", counts.tobytes()):
            break
        counts = np.frombuffer(after, COUNT)
    padded = (data.ljust(len(part) * size, b"\0") for data, part in zip(found, spans, strict=True))
    stored = np.frombuffer(b"".join(padded), layout)
    return stored[items - span.start] if spans == [span] else stored


def _counts(questions: Questions) -> Ints:
    return np.array([len(question.classes.entries) for question in questions], COUNT)


def _layout(questions: Questions, counts: Ints) -> np.dtype[np.void]:
    return np.dtype([("", q.layout(int(n))) for q, n in zip(questions, counts, strict=True)])
