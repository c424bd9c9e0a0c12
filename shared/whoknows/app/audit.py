"""The audit log: recording what operators and reviewers do, and reading it."""

from collections.abc import Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import BaseModel

from whoknows.domain.units import moment
from whoknows.schemas.audit import AuditEntry, AuditPage
from whoknows.store import audit, members
from whoknows.store.audit import Action
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.scripts import NoSuchProject

LONGEST_TEXT, LONGEST_LIST = 200, 20


@dataclass
class AuditDraft:
    """An action under way. Authorisation and the handler add what they know to it."""

    action: Action
    project: ProjectStore | None = None


def begin(name: str, request: str) -> AuditDraft:
    return AuditDraft(Action(name, request))


def record(store: Store, draft: AuditDraft) -> None:
    action, project = draft.action, draft.project
    try:
        audit.record(project or store, action)
    except NoSuchProject:
        assert project is not None
        audit.record(store, Action(action.name, action.request, details={"projects": [project.id]}))


def page(where: ProjectStore | Store, before: str | None, limit: int) -> AuditPage:
    actions = audit.read(where, before, limit)
    names: dict[int | None, str] = {}
    if isinstance(where, ProjectStore):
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


def brief(value: Any) -> Any:
    """A request's values, cut short. A list of objects, such as items, becomes its length."""
    if isinstance(value, dict):
        return {name: brief(part) for name, part in islice(value.items(), LONGEST_LIST)}
    if isinstance(value, list):
        if any(isinstance(part, dict | BaseModel) for part in value):
            return len(value)
        more = [f"and {len(value) - LONGEST_LIST} more"] if len(value) > LONGEST_LIST else []
        return [*map(brief, value[:LONGEST_LIST]), *more]
    if isinstance(value, str):
        return f"{value[:LONGEST_TEXT]}…" if len(value) > LONGEST_TEXT else value
    return len(value) if isinstance(value, Sized) else value  # The items of a large body.
