"""The periodic sweep. Every worker asks for one, so there is no scheduler to keep alive."""

import logging
from typing import Any

from celery import bootsteps

from whoknows.store import work
from whoknows.store.connection import Store

log = logging.getLogger(__name__)

SECONDS = 2


def run(store: Store) -> None:
    work.sweep(store, SECONDS)


class Clock(bootsteps.StartStopStep):
    """A step of the consumer, which Celery starts again each time it reconnects to the broker."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, consumer: Any) -> None:
        def tick() -> None:
            try:
                consumer.app.send_task("sweep", expires=5 * SECONDS)
            except Exception as error:
                log.warning("could not ask for a sweep: %s", error)

        tick()
        self.timer = consumer.timer.call_repeatedly(SECONDS, tick)

    def stop(self, consumer: Any) -> None:
        if self.timer is not None:
            self.timer.cancel()
