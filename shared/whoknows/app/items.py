"""Finding items, each with its label and its history."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from whoknows.app import predictions, results, search
from whoknows.app.answers import AnswerSerializer
from whoknows.app.blobs import blobs_of
from whoknows.domain.events import Answered, Removed, Reopened, Reviewed
from whoknows.domain.images import THUMBNAIL_TYPE, media_type
from whoknows.domain.items import Item
from whoknows.domain.questions import naming
from whoknows.domain.units import moment
from whoknows.learning.arrays import NONE, Bools, Ints
from whoknows.learning.plan import Source, State
from whoknows.schemas.common import SOURCE_NAMES, STATE_NAMES
from whoknows.schemas.items import Decision, ItemFilter, ItemPage, LabelledItem, ShownItem
from whoknows.store import details, events, labels, pool, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import SCALE, Packed
from whoknows.store.projects import ProjectState

# One request looks at this many items, and says where to go on.
WINDOW = 100_000
SEARCH_WINDOW = 1_000_000  # About a fifth of a second.

ItemDecision = Reviewed | Reopened | Removed


def shown(item: Item) -> ShownItem:
    return ShownItem.model_validate(msgspec.structs.asdict(item))


def page(
    project: ProjectStore, state: ProjectState, wanted: ItemFilter, *, count: bool
) -> ItemPage:
    """`start` is a place in the order. To `count` the items that pass, or to sort them, takes
    every label. Otherwise one window of them is read.
    """
    n_items, is_sorted = state.counts.items, wanted.order != "import"
    window = SEARCH_WINDOW if wanted.search else WINDOW
    span = range(n_items) if count else range(n_items)[wanted.start :][:window]
    packed = labels.read(project, state, None if count or is_sorted else span)
    indices: Ints = np.arange(span.start, span.stop)
    if is_sorted:
        indices = _by_confidence(packed, wanted.order == "most_confident")[indices]
        packed = packed[indices]
    passing = np.flatnonzero(_passes(project, state, indices, packed, wanted))
    rest = passing[passing + span.start >= wanted.start]

    found = rest[: wanted.limit]
    if wanted.search:
        found = rest[search.find(project, state, indices[rest], wanted.search, wanted.limit)]
    is_cut = len(found) == wanted.limit and found[-1] < rest[-1]
    after = span.start + int(found[-1]) + 1 if is_cut else span.stop
    return ItemPage(
        items=describe(project, state, indices[found].tolist(), packed[found]),
        total=len(passing) if count else None,
        next=after if after < n_items else None,
    )


def _by_confidence(packed: Packed, falling: bool) -> Ints:
    """Items without a label come last."""
    confidence = SCALE - packed["confidence"] if falling else packed["confidence"]
    return np.argsort(np.where(packed["label"] == NONE, SCALE + 1, confidence), kind="stable")


def _passes(
    project: ProjectStore, state: ProjectState, indices: Ints, packed: Packed, wanted: ItemFilter
) -> Bools:
    passes: Bools = packed["state"] != State.REMOVED
    if wanted.state is not None:
        passes = packed["state"] == STATE_NAMES.index(wanted.state)
    if wanted.source is not None:
        passes &= packed["source"] == SOURCE_NAMES.index(wanted.source)
    if wanted.label is not None:
        with naming("question"):
            at = state.questions.place(wanted.question)
        records = details.read(project, state, indices, packed)[at]
        passes &= state.questions[at].holds(records, wanted.label) & (
            records["source"] != Source.NONE
        )
    if wanted.below is not None:
        passes &= (packed["label"] != NONE) & (packed["confidence"] < round(wanted.below * SCALE))
    return passes


def one(project: ProjectStore, state: ProjectState, id: str) -> LabelledItem:
    (index,) = pool.find(project, state, [id])
    packed = labels.read(project, state, range(index, index + 1))
    return describe(project, state, [index], packed)[0]


def image(project: ProjectStore, name: str, thumbnail: bool) -> tuple[bytes, str]:
    """An uploaded image's bytes and their media type."""
    data = blobs_of(project).load_image(name, small=thumbnail)
    return data, THUMBNAIL_TYPE if thumbnail else media_type(data)


def describe(
    project: ProjectStore, state: ProjectState, indices: Sequence[int], packed: Packed
) -> list[LabelledItem]:
    serializer, history = AnswerSerializer(project, state), events.about(project, indices)
    answers, decisions = defaultdict(list), defaultdict(list)
    answered = (event.item for event in history if isinstance(event, Answered))
    for index, answer in zip(answered, serializer.serialize(history), strict=True):
        answers[index].append(answer)
    flagged, doubted = set(summary.of(state).flagged), defaultdict(set)
    for event in history:
        if isinstance(event, ItemDecision):
            decisions[event.item].append(_decision(serializer, event))
        elif isinstance(event, Answered) and event.labeler in flagged:
            doubted[event.item].add(serializer.member(event.labeler).id)
    predicted = predictions.about(project, state, indices)
    found, lone = (
        results.read(project, state, indices, packed, history),
        state.questions.lone_choice,
    )
    return [
        LabelledItem(
            item=shown(item),
            label=lone.classes.name(label) if lone else None,
            labels=found.of(at, state.questions),
            confidence=None if label < 0 else confidence / SCALE,
            source=SOURCE_NAMES[source],
            state=STATE_NAMES[item_state],
            gold=item.gold,
            meta=item.meta,
            answers=answers[index],  # type: ignore[arg-type]
            decisions=decisions[index],
            predictions=predicted[index],
            flagged=sorted(doubted[index]),
        )
        for at, (index, item, (label, confidence, source, item_state, _)) in enumerate(
            zip(indices, pool.read(project, indices), packed.tolist(), strict=True)
        )
    ]


def _decision(serializer: AnswerSerializer, event: ItemDecision) -> Decision:
    at = moment(event.at)
    if not isinstance(event, Reviewed):
        return Decision(at=at, action="reopen" if isinstance(event, Reopened) else "remove")
    by = None if event.by is None else serializer.member(event.by).id
    return Decision(
        at=at, action="review", by=by, **results.decided(serializer.state.questions, event.label)
    )
