"""The operator's side of the service."""

from collections.abc import Mapping, Sequence
from typing import Any

from whoknows.client.project import Project
from whoknows.client.session import Session
from whoknows.errors import InvalidInput, NotFound
from whoknows.schemas.projects import ProjectStatus


class Operator(Session):
    def create_project(
        self,
        name: str,
        classes: Sequence[str],
        *,
        strategy: str | None = None,
        guidelines: str = "",
        descriptions: Mapping[str, str] | None = None,
        **settings: Any,
    ) -> Project:
        """Other keywords are the project's settings, such as `budget` or `seed`."""
        body = {
            "name": name,
            "classes": [str(entry) for entry in classes],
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
