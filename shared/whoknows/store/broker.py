"""Celery's side of Redis: how tasks are named, routed and sent."""

import logging
import queue
import threading
from typing import TYPE_CHECKING, Final

from whoknows.settings import Settings
from whoknows.store.connection import TIMEOUT

if TYPE_CHECKING:
    from celery import Celery

log = logging.getLogger(__name__)

TASKS: Final = ("ingest", "verify", "plan", "report", "sweep")
"""Each has a queue of its own name, so that a worker can be given only some."""


def celery_app(settings: Settings) -> "Celery":
    from celery import Celery

    url = settings.broker_url or settings.require_redis_url()
    if url.startswith("unix://"):
        url = "redis+socket://" + url.removeprefix("unix://").replace("db=", "virtual_host=")
    app = Celery("whoknows", broker=url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_routes={task: {"queue": task} for task in TASKS},
        # The store knows what is due and the sweep sends it again, so a message may be lost.
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "global_keyprefix": "whoknows:celery:",
            "socket_connect_timeout": TIMEOUT,
            "max_retries": 1,
        },
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return app


def send(app: "Celery", task: str, project: str) -> None:
    try:
        app.send_task(task, [project])
    except Exception as error:
        log.warning("could not send %s, which the sweep will pick up: %s", task, error)


class Outbox:
    """Sends tasks from a thread of its own, as a send blocks, and for long in an outage."""

    def __init__(self, settings: Settings) -> None:
        self._messages: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        threading.Thread(target=self._send_all, args=[settings], daemon=True).start()

    def __call__(self, task: str, project: str) -> None:
        self._messages.put((task, project))

    def _send_all(self, settings: Settings) -> None:
        message = self._messages.get()  # Celery loads only now, which keeps start-up short.
        app = celery_app(settings)
        while True:
            send(app, *message)
            message = self._messages.get()
