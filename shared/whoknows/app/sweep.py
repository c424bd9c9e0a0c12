"""Picking up what a lost message, a dead worker or a deletion that was cut short has left."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from whoknows.app.projects import clear_remains
from whoknows.store import work
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.redis.servers import FAILURES
from whoknows.store.scripts import NoSuchProject

log = logging.getLogger(__name__)


def sweep_all(store: Store, waiting: Mapping[str, int]) -> None:
    """`waiting` holds the length of each task's queue."""
    for project in store.projects():
        try:
            sweep(project, waiting)
        except (*FAILURES, OSError) as error:  # Other projects may be on servers that are well.
            log.warning("could not sweep project %s: %s", project.id, error)


def save_all(store: Store) -> None:
    """Put every project's last labels on disk, so that a restart shows them before any plan."""
    for project in store.projects():
        with suppress(NoSuchProject):
            work.sweep(project, {}, quiet_ms=0)


def sweep(project: ProjectStore, waiting: Mapping[str, int]) -> None:
    try:
        work.sweep(project, waiting)
    except NoSuchProject:
        with suppress(NoSuchProject):  # Whoever was deleting it has just finished.
            clear_remains(project)
