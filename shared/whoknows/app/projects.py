"""The life of a project: creating it, changing its settings and classes, and deleting it."""

import secrets
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from whoknows.app import status
from whoknows.app.blobs import blobs_of
from whoknows.domain.classes import Class, Classes
from whoknows.domain.questions import LABEL, Choice, Questions, naming
from whoknows.domain.questions.base import ClassQuestion
from whoknows.errors import Conflict, InvalidInput
from whoknows.learning.strategies import check_strategy
from whoknows.schemas.common import validated
from whoknows.schemas.projects import (
    ClassChange,
    NewProject,
    ProjectChange,
    ProjectSettings,
    ProjectStatus,
)
from whoknows.schemas.questions import build_all
from whoknows.store import projects
from whoknows.store.config import Config
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.projects import ProjectState
from whoknows.store.scripts import ChangedMeanwhile, NoSuchProject


def create(store: Store, new: NewProject) -> ProjectStatus:
    if new.questions:
        questions = build_all(new.questions)
    else:
        classes = Classes([Class(name) for name in new.classes or ()])
        for name, description in new.descriptions.items():
            classes = Classes(classes.changing(name, None, description))
        questions = [Choice(name=LABEL, entries=classes.entries)]
    project = store.project(secrets.token_hex(6))
    config = Config(new.name, new.strategy, new.guidelines, questions, dict(new.settings))
    projects.write_config(project, None, _checked(config))
    return status.read(project)


def change(project: ProjectStore, wanted: ProjectChange) -> ProjectStatus:
    plain = wanted.model_dump(exclude_none=True, exclude={"settings", "was"})

    def edit(state: ProjectState) -> Config:
        old = state.config
        stored = {name: getattr(old, name) for name in ("name", "strategy", "guidelines", "paused")}
        stored |= dict(ProjectSettings.model_validate(old.settings))
        for name, was in wanted.was.items():
            if name not in stored:
                raise InvalidInput(f"was: a project has no {name!r:.80}")
            _require_seen(name, stored[name], was, (wanted.settings | plain).get(name, was))
        return replace(old, **plain, settings=old.settings | wanted.settings)

    return _edit(project, edit)


def change_class(project: ProjectStore, wanted: ClassChange) -> ProjectStatus:
    def edit(classes: Classes) -> list[Class]:
        if wanted.was is not None:
            stored = classes.entries[classes.index(wanted.name)].description
            _require_seen("description", stored, wanted.was, wanted.description)
        return classes.changing(wanted.name, wanted.rename_to, wanted.description)

    return change_classes(project, wanted.question, edit)


def _require_seen(field: str, stored: object, was: object, wanted: object) -> None:
    """A change that is sent again finds its own value, and passes."""
    if stored not in (was, wanted):
        raise Conflict(f"{field}: somebody else has changed this meanwhile")


def change_classes(
    project: ProjectStore, name: str | None, change: Callable[[Classes], list[Class]]
) -> ProjectStatus:
    """Of the question with this name, or of the only one."""

    def edit(state: ProjectState) -> Config:
        questions = list(state.questions)
        with naming("question"):
            question = questions[at := state.questions.place(name)]
            if not isinstance(question, ClassQuestion):
                raise InvalidInput(f"{question.name!r} is a {question.kind}, which has no classes")
        entries = change(question.classes)
        former = question.classes.ended_by(entries, state.classes_at, state.now)
        questions[at] = replace(question, entries=entries, former=former)
        return replace(state.config, questions=questions)

    return _edit(project, edit)


def delete(project: ProjectStore) -> None:
    projects.delete(project, blobs_of(project).remove)


def clear_remains(project: ProjectStore, restore_token: str = "") -> None:
    """Remove what a deletion or a dead restore has left. A live project or restore is spared."""
    if projects.abandon(project, restore_token):
        with suppress(NoSuchProject):
            delete(project)


def _edit(project: ProjectStore, edit: Callable[[ProjectState], Config]) -> ProjectStatus:
    """Replace the configuration, starting over whenever somebody else was quicker."""
    while True:
        state = projects.read(project)
        with suppress(ChangedMeanwhile):
            projects.write_config(project, state, _checked(edit(state)))
            return status.read(project)


def _checked(config: Config) -> Config:
    (questions := Questions(config.questions)).check()
    check_strategy(config.strategy, questions)
    if config.settings.get("target_accuracy") and not questions.have_consensus:
        raise InvalidInput("settings.target_accuracy: texts alone have no accuracy")
    return replace(config, settings=dict(validated(ProjectSettings, config.settings, "settings")))
