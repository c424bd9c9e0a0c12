"""What operators and reviewers decide. Each decision is an event in the log."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from whoknows.app import items, results
from whoknows.app.access import ProjectAccess
from whoknows.app.removal import remove_files
from whoknows.domain.classes import classes_seen
from whoknows.domain.events import Excluded, Removed, Reopened, Reviewed
from whoknows.domain.questions import Questions
from whoknows.errors import Conflict, InvalidInput
from whoknows.learning.plan import State
from whoknows.schemas.items import Claim, ItemPage, LabelledItem, Review
from whoknows.store import claims, events, labels, members, pool, projects
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import Packed
from whoknows.store.members import MemberRecord
from whoknows.store.projects import ProjectState
from whoknows.store.scripts import ChangedMeanwhile

# Redis stamps each event's time.
AT = 0


def queue(access: ProjectAccess, start: int, limit: int) -> ItemPage:
    """The items in review, the most valuable first. `start` is a place in that order."""
    packed = labels.read(access.project, access.state)
    order = labels.review_order(access.project, packed)
    places = np.flatnonzero(packed["state"][order] == State.REVIEW)
    rest = places[places >= start]
    return ItemPage(
        items=_shown(access, order[rest[:limit]].tolist(), packed),
        total=len(places),
        next=int(rest[limit]) if len(rest) > limit else None,
    )


def claim(access: ProjectAccess, wanted: Claim) -> ItemPage:
    """The next items in review that no other reviewer has claimed."""
    project, state, member = access
    packed = labels.read(project, state)
    order = labels.review_order(project, packed)
    waiting = order[packed["state"][order] == State.REVIEW]
    first, last = (
        np.array([*pool.indices_of(project, ids).values()], int)
        for ids in (wanted.first, wanted.last)
    )
    first, last = first[np.isin(first, waiting)], last[np.isin(last, waiting)]
    last = last[~np.isin(last, first)]
    ranked = np.concatenate([first, waiting[~np.isin(waiting, [*first, *last])], last])
    mine = claims.claim(project, member.index if member else None, ranked.tolist(), wanted.count)
    return ItemPage(items=_shown(access, mine, packed), total=len(waiting), next=None)


def _shown(access: ProjectAccess, indices: list[int], packed: Packed) -> list[LabelledItem]:
    """Only the operator sees `meta` and predictions."""
    found = items.describe(access.project, access.state, indices, packed[indices])
    if access.member is not None:
        for item in found:
            item.meta, item.predictions = None, []
    return found


def review(access: ProjectAccess, wanted: Review) -> None:
    project, state, member = access
    (index,) = pool.find(project, state, [wanted.item])
    label = _decided(state.questions, wanted)
    _decide(access, Reviewed(AT, index, label, member.index if member else None), wanted.seen)


def _decided(questions: Questions, wanted: Review) -> int | str:
    seen = classes_seen(wanted.version)
    if (wanted.label is None) == (wanted.labels is None):
        raise InvalidInput("give label, or labels by question")
    codes = questions.read(wanted.label, wanted.labels, seen)
    for question, code in zip(questions, codes, strict=True):
        if code is None and question.required:
            raise InvalidInput(f"labels.{question.name}: it is missing")
    packed = questions.pack(codes)
    return int(packed) if questions.lone_choice else packed


def reopen(access: ProjectAccess, ids: Sequence[str], seen: int | None) -> None:
    project, state, _ = access
    indices = pool.find(project, state, ids)
    reviewed, given = (
        find(project, state, indices) for find in (labels.read_reviewed, labels.given_at)
    )
    for id, index in zip(ids, indices, strict=True):
        if index in given and index not in reviewed and state.questions.are_whole(given[index]):
            raise Conflict(f"item {id!r:.80} came with its label; review it to correct that")
    reopenings = [Reopened(AT, index) for index in indices]
    if seen is None:
        return events.decide(project, reopenings)
    if len(ids) > 1:
        raise InvalidInput("seen: it goes with one item, not with several")
    return _decide(access, reopenings[0], seen)


def _decide(access: ProjectAccess, decision: Reviewed | Reopened, seen: int | None) -> None:
    """Log it once, unless it would replace a decision that its maker has not seen."""
    while True:
        history = events.about(access.project, [decision.item])
        earlier = [event for event in history if isinstance(event, items.ItemDecision)]
        unseen = _unseen(earlier, decision) if seen is None else earlier[seen:]
        if unseen and replace(unseen[0], at=AT) == decision:
            return None  # It was sent again, after its reply was lost.
        if unseen:
            raise Conflict(_overtaken(access, unseen[-1]))
        with suppress(ChangedMeanwhile):
            return events.decide(access.project, [decision], [(decision.item, len(history))])


def _unseen(
    earlier: list[items.ItemDecision], decision: Reviewed | Reopened
) -> list[items.ItemDecision]:
    """Of a caller that does not say. A reviewer is never shown an item that another has decided."""
    last = earlier[-1] if earlier else None
    if isinstance(last, Reviewed) and isinstance(decision, Reviewed):
        by_another = decision.by is not None and decision.by != last.by
        return [last] if by_another and decision.label != last.label else []
    return []


def _overtaken(access: ProjectAccess, last: items.ItemDecision) -> str:
    if not isinstance(last, Reviewed):
        return f"the item was {'reopened' if isinstance(last, Reopened) else 'removed'} meanwhile"
    who = "the operator"
    if last.by is not None:
        who = f"the reviewer {members.read(access.project, [last.by])[0].id}"
    label = results.decided(projects.read(access.project).questions, last.label)["label"]
    return f"{who} decided{f' on {label!r}' if label else ''} meanwhile, and that stands"


def remove(project: ProjectStore, state: ProjectState, ids: Sequence[str]) -> None:
    remove_files(project, state, indices := pool.find(project, state, ids))
    events.decide(project, [Removed(AT, index) for index in indices])


def exclude(project: ProjectStore, member: MemberRecord, excluded: bool) -> None:
    events.decide(project, [Excluded(AT, member.index, excluded)])
