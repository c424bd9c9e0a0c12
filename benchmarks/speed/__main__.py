"""Runs the parts, and prints their tables as Markdown."""

import argparse
import sys
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.speed.bench import Bench

PARTS = {
    "answers": "shapes:answers",
    "classes": "shapes:classes",
    "vectors": "shapes:vectors",
    "categories": "shapes:categories",
    "reports": "shapes:reports",
    "disk": "shapes:disk",
    "growth": "growth:run",
    "install": "peer:install",
    "serving": "serving:rate",
    "overhead": "serving:overhead",
    "questions": "questions:run",
    "features": "features:run",
    "workers": "workers:run",
    "fitting": "fitting:run",
    "label-studio": "peer:run",
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
parser.add_argument("data", type=Path, help="the folder that holds tables/banking77/data.csv")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--scale", type=float, default=1, help="of every size, to try a part quickly")
parser.add_argument("--alone", action="store_true", help="leave the earlier commits out")
parser.add_argument("--venvs", type=Path, default=Path(".venvs"), help="as `make bench` fills it")
parser.add_argument("--postgres", type=Path, metavar="BIN", help="the folder that holds initdb")
options = parser.parse_args()
bench = Bench(options.data, options.venvs.resolve(), options.scale, options.alone, options.postgres)

if bench.scale != 1:
    print(f"Sizes are {bench.scale:g} times those named, so no target is judged.")
failed = []
for part in options.only:
    started = time.monotonic()
    try:
        resolve_name(f"benchmarks.speed.{PARTS[part]}")(bench)
    except Exception:
        traceback.print_exc()
        failed.append(part)
    ended = "FAILED after" if part in failed else "took"
    print(f"\n`--only {part}` {ended} {time.monotonic() - started:.0f} s.", flush=True)
sys.exit(f"These parts failed: {' '.join(failed)}" if failed else 0)
