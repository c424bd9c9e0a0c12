"""What operators and reviewers decide. Each decision is an event in the log."""

from collections.abc import Sequence

import msgspec

from whoknows.errors import Conflict
from whoknows.store import pool
from whoknows.store.connection import Project, chunks, flat
from whoknows.store.events import EVENTS_PER_SCRIPT, Excluded, Removed, Reopened, Reviewed
from whoknows.store.members import MemberRecord
from whoknows.store.projects import Head

# Redis stamps each event's time.
AT = 0


def review(project: Project, head: Head, id: str, label: str, by: MemberRecord | None) -> None:
    (index,) = pool.find(project, head, [id])
    _log(project, [Reviewed(AT, index, head.classes.index(label), by.index if by else None)])


def reopen(project: Project, head: Head, ids: Sequence[str]) -> None:
    indices = pool.find(project, head, ids)
    decided = project.fields("reviewed", indices)
    for item, decision in zip(pool.read(project, indices), decided, strict=True):
        if item.label is not None and decision is None:
            raise Conflict(f"item {item.id!r:.80} came with its label; review it to correct that")
    _log(project, [Reopened(AT, index) for index in indices])


def remove(project: Project, head: Head, ids: Sequence[str]) -> None:
    _log(project, [Removed(AT, index) for index in pool.find(project, head, ids)])


def exclude(project: Project, member: MemberRecord, excluded: bool) -> None:
    _log(project, [Excluded(AT, member.index, excluded)])


def _log(project: Project, decisions: Sequence[Reviewed | Reopened | Removed | Excluded]) -> None:
    for part in chunks(decisions, EVENTS_PER_SCRIPT):
        arrays = (msgspec.to_builtins(decision) for decision in part)
        pairs = ((kind, msgspec.json.encode(rest)[1:-1]) for kind, _, *rest in arrays)
        project.run("decide", *flat(pairs))
