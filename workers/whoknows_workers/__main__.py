"""`whoknows worker` starts this. Its arguments are the queues to serve, by default all."""

import sys

from whoknows import logs
from whoknows.settings import load_settings
from whoknows.store.broker import TASKS
from whoknows_workers.app import create_app

settings = load_settings()
logs.configure(settings)
app = create_app(settings)
app.conf.update(worker_hijack_root_logger=False, worker_redirect_stdouts=False)
app.worker_main(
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
