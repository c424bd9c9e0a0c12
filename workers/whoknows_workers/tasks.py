"""Running a task: claim it, call its body in `app.tasks`, and release it."""

import logging
import time
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from celery import Celery, Task, shared_task
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_fixed
from threadpoolctl import threadpool_limits

from whoknows.app import metrics, projects
from whoknows.app.tasks import plan
from whoknows.domain.tasks import TASKS
from whoknows.errors import WhoknowsError
from whoknows.logs import request_id
from whoknows.store import broker
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.redis.servers import FAILURES, is_outage
from whoknows.store.scripts import LockLost, NoSuchProject
from whoknows.store.work import HOLD_MS, Lock, keeping
from whoknows_workers.faults import ReportingRequest

log = logging.getLogger(__name__)

SLOW_SECONDS = 10
# After a plan that took this long, the same process makes the next, as it has this one to start
# from. A message would go to another, which takes up to five times as long.
KEEP_SECONDS = 1
# How long another project may wait for the spare process, and what keeps that from spinning.
REQUEUE_SECONDS = 0.05

BODIES: dict[str, Callable[[Lock], object]] = {
    name: import_module(f"whoknows.app.tasks.{name}").run for name in TASKS
}
"""One may return False to say that it found nothing to do, which proves nothing of its health."""

# Trying through a short outage spares the project the wait for an orphaned lock.
_through_outage = Retrying(
    retry=retry_if_exception(is_outage),
    stop=stop_after_delay(HOLD_MS / 1000),
    wait=wait_fixed(0.2),
    reraise=True,
)


def handle(task: "Task[Any, None]", project: str, request: str = "") -> None:
    """What Celery calls for every message. A pool process that is spawned imports it anew."""
    before = request_id.set(request)
    try:
        with task.app.conf.board.working_on(project) as processes:
            if processes <= task.app.conf.whoknows.worker_processes:
                return run(
                    task.name, _store(task.app).project(project), task.app.conf.board.has_room
                )
        # This is the spare process. The message goes behind those of other projects.
        time.sleep(REQUEUE_SECONDS)
        return broker.send(task.app, task.name, project)
    finally:
        request_id.reset(before)


for _name in TASKS:
    shared_task(name=_name, bind=True, base=Task, Request=ReportingRequest)(handle)


def run(name: str, project: ProjectStore, has_room: Callable[[], bool] = lambda: False) -> None:
    """Run a task. A failure is kept for the operator to see, and the sweep retries it."""
    lock = Lock.new(project, name)
    try:
        if not lock.exclusive:
            _attempt(lock, has_room)
        elif _through_outage(lock.take):
            with keeping(project.store, lock.renewal):
                while _attempt(lock, has_room):
                    pass
    except NoSuchProject:
        projects.clear_remains(project)  # The run may have written files after the deletion.
    except FAILURES as error:
        if not is_outage(error):
            raise
        log.warning("%s of project %s is left to the sweep: %s", name, project.id, error)


def _attempt(lock: Lock, has_room: Callable[[], bool]) -> bool:
    """Returns whether to go on at once, in which case the lock is still held."""
    started, error, lasting = time.perf_counter(), "", True
    try:
        if BODIES[lock.name](lock) is False:
            return False
    except NoSuchProject:
        raise
    except Exception as failure:
        lasting = not (is_outage(failure) or isinstance(failure, LockLost))
        kind = "" if isinstance(failure, WhoknowsError) else f"{type(failure).__name__}: "
        error = f"{kind}{failure}"
        log.error(
            "%s failed for project %s: %s", lock.name, lock.project.id, error, exc_info=lasting
        )
    seconds, measured = time.perf_counter() - started, metrics.ProcessMetrics()
    # Plans and verdicts follow nearly every answer, so only the slow ones are worth a line.
    level = logging.INFO if lock.name == "ingest" or seconds > SLOW_SECONDS else logging.DEBUG
    fields = {"project": lock.project.id, "seconds": round(seconds, 3)}
    log.log(level, "%s ended", lock.name, extra={"fields": fields})
    measured.task(lock.name, seconds, failed=bool(error))
    measured.flush(lock.project.store)
    was_long = lock.name == "plan" and not error and seconds > KEEP_SECONDS
    if was_long and has_room() and _through_outage(plan.can_go_on, lock):
        return True
    _through_outage(lock.finish, error[:1000], lasting=lasting)
    return False


@cache  # Made on first use, which is in a pool process.
def _store(app: Celery) -> Store:
    # The pool already fills the cores, and one thread keeps results the same everywhere.
    threadpool_limits(1)
    return Store(app.conf.whoknows, partial(broker.send, app), app.conf.board.holding)
