"""What a worker's main process does every few seconds, so that no long task can delay it."""

import logging
import os
import threading
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from celery import Celery, bootsteps

from whoknows.app.sweep import save_all, sweep_all
from whoknows.settings import Settings
from whoknows.store import broker, work
from whoknows.store.connection import Store
from whoknows.store.redis.servers import FAILURES
from whoknows.store.scripts import NoSuchProject

log = logging.getLogger(__name__)


class Periodic(bootsteps.StartStopStep):
    """Calls `once` again and again, in a thread of its own."""

    requires = ("celery.worker.components:Pool",)
    job: ClassVar[str]
    seconds: ClassVar[float]

    def __init__(self, worker: Any, **options: Any) -> None:
        super().__init__(worker, **options)
        # Whatever a failover loses of one round, the next does again.
        settings: Settings = worker.app.conf.whoknows.model_copy(update={"replicas": 0})
        self.store = Store(settings, partial(broker.send, worker.app))
        self._stopped, self._busy = threading.Event(), threading.Lock()

    def once(self, app: Celery) -> None:
        raise NotImplementedError

    def start(self, worker: Any) -> None:
        # A pool process that is forked in mid-round would inherit locks that nobody releases.
        release = self._busy.release
        os.register_at_fork(
            before=self._busy.acquire, after_in_parent=release, after_in_child=release
        )
        threading.Thread(target=self._repeat, args=[worker.app], daemon=True).start()

    def stop(self, worker: Any) -> None:
        self._stopped.set()

    def _repeat(self, app: Celery) -> None:
        while not self._stopped.is_set():
            try:
                with self._busy:
                    self.once(app)
            except Exception as error:
                log.warning("could not %s: %s", self.job, error)
            self._stopped.wait(self.seconds)


class Sweeper(Periodic):
    """Every worker sweeps, so there is no scheduler to keep alive."""

    job, seconds = "sweep", 2

    def once(self, app: Celery) -> None:
        is_due = work.begin_sweep(self.store, self.seconds)
        if heartbeat := self.store.settings.heartbeat_file:
            heartbeat.touch()
        if is_due:
            sweep_all(self.store, broker.waiting(app))

    def stop(self, worker: Any) -> None:
        super().stop(worker)
        worker.app.conf.board.close()
        try:
            save_all(self.store)
        except FAILURES as error:
            log.warning("could not save the last labels: %s", error)


class Deputy(Periodic):
    """Renews the pool's locks. A task's own thread cannot while the task holds the GIL."""

    job, seconds = "renew a lock", work.RENEW_SECONDS

    def once(self, app: Celery) -> None:
        for entry in list(app.conf.board.entries()):
            for renewal in entry.renewals:
                with suppress(NoSuchProject):
                    renewal.run(self.store)
