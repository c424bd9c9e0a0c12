"""`whoknows worker` starts this. Its arguments are the queues to serve, by default all."""

import os
import sys

from whoknows import logs
from whoknows.domain.tasks import TASKS
from whoknows.settings import load_settings
from whoknows_workers.app import create_app

if __name__ == "__main__":
    settings = load_settings()
    logs.configure(settings)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # It only says that it stops.
    os.nice(5)  # On a machine that it shares with the API, labelers come first.

    queues = sys.argv[1:] or [*TASKS]
    if "report" in queues:  # Deployments that list their queues have always got maps from this one.
        queues.append("map")
    create_app(settings).worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={','.join(dict.fromkeys(queues))}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )
