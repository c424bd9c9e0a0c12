"""The audit log: a stream for each project, which goes with it, and one for the service."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from whoknows.schemas.audit import AuditEntry, AuditPage
from whoknows.store import keys, members
from whoknows.store.connection import CHUNK, Project, Store
from whoknows.store.scripts import load
from whoknows.store.summary import moment


class Action(Struct, omit_defaults=True):
    """Members go by index, so that erasing a name leaves nothing to erase here."""

    name: str
    request: str
    by: int | None = None
    labeler: int | None = None
    details: dict[str, Any] = {}


def record(where: Project | Store, action: Action) -> None:
    entry = msgspec.json.encode(action)
    if isinstance(where, Project):
        where.run("audit", entry, "project")
    else:
        where.redis.eval(load("audit").source, 1, keys.AUDIT, entry)


def page(where: Project | Store, before: str | None, limit: int) -> AuditPage:
    key = where.key("audit") if isinstance(where, Project) else keys.AUDIT
    # No entry has the lowest id, and Redis refuses a range that ends before it.
    stop = "+" if before is None else f"({before}" if before.strip("0-") else "0-0"
    found = where.redis.xrevrange(key, stop, "-", limit)
    actions = {id.decode(): msgspec.json.decode(entry[b"e"], type=Action) for id, entry in found}
    names: dict[int | None, str] = {}
    if isinstance(where, Project):
        indices = {i for a in actions.values() for i in (a.by, a.labeler) if i is not None}
        names = {member.index: member.id for member in members.read(where, list(indices))}
    entries = [
        AuditEntry(
            at=moment(int(id.partition("-")[0])),
            action=action.name,
            by=names.get(action.by),
            labeler=names.get(action.labeler),
            details=action.details,
            request=action.request,
        )
        for id, action in actions.items()
    ]
    return AuditPage(entries=entries, next=[*actions][-1] if len(actions) == limit else None)


def read_entries(project: Project, until: int) -> Iterator[tuple[str, bytes]]:
    """Each entry as it is stored, with its id, from the first up to a time in ms."""
    start = "-"
    while found := project.redis.xrange(project.key("audit"), start, until, CHUNK):
        yield from ((id.decode(), entry[b"e"]) for id, entry in found)
        start = f"({found[-1][0].decode()}"
