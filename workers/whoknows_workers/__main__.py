"""`whoknows worker` starts this. Its arguments are the queues to serve, by default all."""

import os
import sys
import warnings

from billiard.util import get_logger
from celery import signals
from celery.exceptions import CPendingDeprecationWarning

from whoknows import logs
from whoknows.settings import load_settings
from whoknows.store.broker import TASKS
from whoknows_workers.app import create_app


def adopt_logging(**_: object) -> None:
    """Undo what Celery does to logging as it starts, so that all it says goes through ours."""
    get_logger().propagate = True
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)


settings = load_settings()
logs.configure(settings)
signals.setup_logging.connect(adopt_logging)  # With a receiver, Celery adds no handlers.
signals.celeryd_after_setup.connect(adopt_logging)
os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # It only says that it stops.
os.nice(5)  # On a machine that it shares with the API, labelers come first.

create_app(settings).worker_main(
    [
        "--quiet",
        "worker",
        f"--concurrency={settings.worker_processes}",
        f"--queues={','.join(sys.argv[1:] or TASKS)}",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    ]
)
