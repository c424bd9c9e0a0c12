"""Finding items, each with its label and its history."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from whoknows.items import Item
from whoknows.learning.plan import State
from whoknows.schemas.items import Decision, ItemFilter, ItemPage, LabelledItem, ShownItem
from whoknows.store import events, labels, pool
from whoknows.store.answers import Narrator
from whoknows.store.connection import Project
from whoknows.store.events import Removed, Reopened, Reviewed
from whoknows.store.labels import SCALE, SOURCE_NAMES, STATE_NAMES, Packed
from whoknows.store.projects import Head
from whoknows.store.summary import moment

# One request searches this many items, in about a fifth of a second, and says where to go on.
SEARCHED = 100_000


def shown(item: Item) -> ShownItem:
    return ShownItem.model_validate(msgspec.structs.asdict(item))


def page(project: Project, head: Head, wanted: ItemFilter) -> ItemPage:
    packed = labels.read(project, head)
    passes = packed["state"] != State.REMOVED
    if wanted.state is not None:
        passes = packed["state"] == STATE_NAMES.index(wanted.state)
    if wanted.source is not None:
        passes &= packed["source"] == SOURCE_NAMES.index(wanted.source)
    if wanted.label is not None:
        passes &= packed["label"] == head.classes.index(wanted.label)
    rest = np.flatnonzero(passes[wanted.start :]) + wanted.start

    looked_at = rest[: SEARCHED if wanted.search else wanted.limit].tolist()
    found = _search(project, looked_at, wanted.search, wanted.limit) if wanted.search else looked_at
    last = (found if len(found) == wanted.limit else looked_at)[-1:]
    return ItemPage(
        items=_describe(project, head, found, packed[found]),
        total=int(passes.sum()),
        next=last[0] + 1 if last and last[0] < rest[-1] else None,
    )


def one(project: Project, head: Head, id: str) -> LabelledItem:
    (index,) = pool.find(project, head, [id])
    return _describe(project, head, [index], labels.read(project, head, range(index, index + 1)))[0]


def _describe(
    project: Project, head: Head, indices: Sequence[int], packed: Packed
) -> list[LabelledItem]:
    narrator, history = Narrator(project, head), events.about(project, indices)
    answers, decisions = defaultdict(list), defaultdict(list)
    answered = (event.item for event in history if isinstance(event, events.Answered))
    for index, answer in zip(answered, narrator.tell(history), strict=True):
        answers[index].append(answer)
    for event in history:
        if isinstance(event, Reviewed | Reopened | Removed):
            decisions[event.item].append(_decision(narrator, event))
    return [
        LabelledItem(
            item=shown(item),
            label=head.classes.name(label),
            confidence=None if label < 0 else confidence / SCALE,
            source=SOURCE_NAMES[source],
            state=STATE_NAMES[state],
            gold=item.gold,
            meta=item.meta,
            answers=answers[index],  # type: ignore[arg-type]
            decisions=decisions[index],
        )
        for index, item, (label, confidence, source, state, _) in zip(
            indices, pool.read(project, indices), packed.tolist(), strict=True
        )
    ]


def _decision(narrator: Narrator, event: Reviewed | Reopened | Removed) -> Decision:
    at = moment(event.at)
    if not isinstance(event, Reviewed):
        return Decision(at=at, action="reopen" if isinstance(event, Reopened) else "remove")
    by = None if event.by is None else narrator.member(event.by).id
    return Decision(at=at, action="review", label=narrator.head.classes.name(event.label), by=by)


def _search(project: Project, indices: list[int], words: str, limit: int) -> list[int]:
    needle, found = words.casefold(), []
    items = (item for part in pool.read_records(project, indices) for item in pool.decode(part))
    for index, item in zip(indices, items, strict=True):
        if needle in item.id.casefold() or needle in (item.text or "").casefold():
            found.append(index)
            if len(found) == limit:
                break
    return found
