"""Recording what operators and reviewers do. auth.py sees to it, so no route can forget."""

import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from whoknows.logs import request_id
from whoknows.store import audit
from whoknows.store.audit import Action
from whoknows.store.connection import Project
from whoknows.store.scripts import NoSuchProject
from whoknows_services.api.context import context_of

log = logging.getLogger(__name__)

# Every change is recorded, and of the reads, those that take the data away whole.
DOWNLOADS = {"export_labels", "export_answers", "download_model", "download_backup"}
CHANGES_NOTHING = {"predict"}
LONGEST_TEXT, LONGEST_LIST = 200, 20


@dataclass
class Note:
    """An action under way. Authorisation and the handler add what they know to it."""

    action: Action
    project: Project | None = None


async def _note(request: Request) -> AsyncIterator[Note]:
    """The entry is written once the handler has succeeded, and before the reply is sent."""
    route = request.scope["route"]
    yield (note := Note(Action(route.name, request_id.get())))
    changes = request.method not in ("GET", "HEAD") and route.name not in CHANGES_NOTHING
    if not (changes or route.name in DOWNLOADS):
        return
    # The service's own log outlives projects, so it holds only the ids that handlers give it.
    if note.project is not None:
        asked: dict[str, Any] = dict(request.query_params)
        if route.body_field is not None and await request.body():
            asked |= await request.json() or {}
        if "labelers" in route.tags:
            asked.pop("name", None)  # A person's name must stay erasable.
        if "invite" in request.path_params:
            asked["invite"] = request.path_params["invite"]
        note.action.details = _brief(asked) | note.action.details
    await run_in_threadpool(_record, request, note)


def _record(request: Request, note: Note) -> None:
    store, action, project = context_of(request).store, note.action, note.project
    try:
        audit.record(project or store, action)
    except NoSuchProject:
        assert project is not None
        audit.record(store, Action(action.name, action.request, details={"projects": [project.id]}))
    log.info(action.name, extra={"fields": {"project": project and project.id, "by": action.by}})


def _brief(value: Any) -> Any:
    """A request's values, cut short. A list of objects, such as items, becomes its length."""
    if isinstance(value, dict):
        return {name: _brief(part) for name, part in islice(value.items(), LONGEST_LIST)}
    if isinstance(value, list):
        if any(isinstance(part, dict) for part in value):
            return len(value)
        more = [f"and {len(value) - LONGEST_LIST} more"] if len(value) > LONGEST_LIST else []
        return [*map(_brief, value[:LONGEST_LIST]), *more]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        return f"{value[:LONGEST_TEXT]}…"
    return value


Noted = Annotated[Note, Depends(_note, scope="function")]
