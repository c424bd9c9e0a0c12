"""Print the tables of docs/results.md on labels and answers.

    python -m benchmarks.quality DATA_FOLDER [--only PART ...]

`recorded` and `simulated` need the peers of benchmarks/peers.txt beside whoknows.
"""

import argparse
from pathlib import Path

from benchmarks.quality import (
    ablations,
    checks,
    constants,
    cost,
    kinds,
    predictions,
    projects,
    recorded,
    service,
    simulated,
)
from threadpoolctl import threadpool_limits

PARTS = {
    "recorded": recorded.report,
    "constants": constants.report,
    "projects": projects.report,
    "service": service.report,
    "predictions": predictions.report,
    "kinds": kinds.report,
    "checks": checks.report,
    "simulated": simulated.report,
    "ablations": ablations.report,
    "cost": lambda *_: cost.report(),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--seeds", type=int, default=5)
arguments = parser.parse_args()
with threadpool_limits(1):
    for part in arguments.only:
        PARTS[part](arguments.folder.resolve(), range(arguments.seeds))
