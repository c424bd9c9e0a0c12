"""Changing a project's classes. Earlier answers keep their meaning."""

from fastapi import APIRouter

from whoknows.app import projects
from whoknows.schemas.projects import ClassChange, ClassMerge, NewClass, ProjectStatus
from whoknows_services.api.auth import ManagerOf

router = APIRouter(tags=["projects"])


@router.post("/v1/projects/{project}/classes", status_code=201)
def add_class(access: ManagerOf, new: NewClass) -> ProjectStatus:
    return projects.change_classes(
        access.project, new.question, lambda classes: classes.adding(new.name, new.description)
    )


@router.patch("/v1/projects/{project}/classes")
def change_class(access: ManagerOf, change: ClassChange) -> ProjectStatus:
    """Rename a class or describe it. An answer that still gives the former name counts."""
    return projects.change_class(access.project, change)


@router.post("/v1/projects/{project}/classes/merge")
def merge_classes(access: ManagerOf, merge: ClassMerge) -> ProjectStatus:
    return projects.change_classes(
        access.project, merge.question, lambda classes: classes.merging(merge.name, merge.into)
    )
