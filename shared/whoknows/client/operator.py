"""The operator's side of the service."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from whoknows.client.project import Project
from whoknows.client.session import Session
from whoknows.client.transfer import download, pieces
from whoknows.errors import InvalidInput, NotFound
from whoknows.schemas.audit import AuditEntry, AuditPage
from whoknows.schemas.projects import ProjectStatus

# The reply comes once the whole log has been replayed.
RESTORE_SECONDS = 86_400


class Operator(Session):
    def create_project(
        self,
        name: str,
        classes: Sequence[str] | None = None,
        *,
        questions: Sequence[Mapping[str, Any]] | None = None,
        strategy: str | None = None,
        guidelines: str = "",
        descriptions: Mapping[str, str] | None = None,
        **settings: Any,
    ) -> Project:
        """Give `classes`, or `questions` shaped as in the REST call.

        Other keywords are the project's settings, such as `budget` or `seed`.
        """
        body = {
            "name": name,
            "classes": None if classes is None else [str(entry) for entry in classes],
            "questions": questions and [dict(question) for question in questions],
            "guidelines": guidelines,
            "descriptions": dict(descriptions or {}),
            "settings": settings,
            **({"strategy": strategy} if strategy else {}),
        }
        return Project(self, self.send("POST", "/v1/projects", body, repeatable=False).json()["id"])

    def projects(self) -> list[ProjectStatus]:
        return [ProjectStatus(**status) for status in self.send("GET", "/v1/projects").json()]

    def project(self, id_or_name: str) -> Project:
        projects = self.projects()
        found = [p.id for p in projects if p.id == id_or_name]
        found = found or [p.id for p in projects if p.name == id_or_name]
        if not found:
            raise NotFound(f"there is no project {id_or_name!r}")
        if len(found) > 1:
            raise InvalidInput(
                f"several projects are named {id_or_name!r}: use {' or '.join(found)}"
            )
        return Project(self, found[0])

    def backup(self, ids: Sequence[str] = ()) -> Iterator[bytes]:
        """A backup of every project, or of those with these ids, as a stream."""
        return download(self, "/v1/backup", {"project": list(ids)})

    def restore(self, path: str | PathLike[str], only: Sequence[str] = ()) -> list[ProjectStatus]:
        """Restore a backup's projects, or `only` those with these ids or names."""
        if not Path(path).is_file():
            raise InvalidInput(f"there is no file {path}")
        reply = self.send(
            "POST",
            "/v1/restore",
            params={"project": list(only)},
            upload=partial(pieces, Path(path)),
            repeatable=False,
            timeout=RESTORE_SECONDS,
        )
        return [ProjectStatus(**status) for status in reply.json()]

    def audit(self, project_id: str | None = None) -> Iterator[AuditEntry]:
        """A project's audit log, or else the service's own, newest first."""
        path = f"/v1/projects/{project_id}/audit" if project_id else "/v1/audit"
        before = None
        while True:
            reply = self.send("GET", path, params={"before": before})
            page = AuditPage.model_validate_json(reply.content)
            yield from page.entries
            if (before := page.next) is None:
                return
