"""Every operation on a project of one size, and of ten times the items, labelers and answers."""

import os
import subprocess
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable
from itertools import islice

import numpy as np
from benchmarks.speed.load import Load
from benchmarks.speed.rig import MB, Rig, Texts, peak_memory, rig, timed

from whoknows.client import Project

SLOW_MS = 20
# Requests a second for the latency, whatever the number of labelers.
RATE, SECONDS = 200, 20


def run(options: Namespace) -> None:
    texts = Texts.load(options.data, 10)
    small, large = (measure(texts, size) for size in (options.items // 10, options.items))
    print(f"{'':44}{options.items // 10:>12,}{options.items:>12,}{'growth':>8}")
    for name, value in small.items():
        print(f"{name:44}{value:12.3f}{large[name]:12.3f}{large[name] / value:7.1f}x")


def measure(texts: Texts, size: int) -> dict[str, float]:
    found: dict[str, float] = {}
    with rig() as ours:
        ours.redis.config_set("slowlog-log-slower-than", SLOW_MS * 1000 // 4)
        ours.redis.config_set("slowlog-max-len", 10_000)
        project = ours.operator.create_project("growth", texts.classes)
        with peak_memory(ours.processes("the worker")) as worker:
            for name, operation in operations(ours, project, texts, size):
                with peak_memory(ours.processes("the API")) as api:
                    found[f"{name}, s"] = timed(operation)
                if name.startswith(("import", "export")):
                    found[f"{name}, API MB"] = api[0]
                if name == "backup":
                    found["Redis MB"] = ours.redis.info("memory")["used_memory"] / MB
                    matrix = (ours.folder / "data/blobs" / project.id / "features").rglob("matrix")
                    found["feature matrix MB"] = sum(file.stat().st_size for file in matrix) / MB
                print(f"  {size:,}: {name} {found[f'{name}, s']:.2f} s", file=sys.stderr)
        found["worker MB"] = worker[0]
        slow = sorted(ours.redis.slowlog_get(10_000), key=lambda entry: -entry["duration"])
        over = [entry for entry in slow if entry["duration"] > SLOW_MS * 1000]
        print(f"{size:,} items: {len(over)} commands held Redis over {SLOW_MS} ms. The slowest:")
        for entry in slow[:5]:
            print(f"  {entry['duration'] / 1000:.1f} ms {entry['command'][:110]!r}")
    return found


def operations(
    ours: Rig, project: Project, texts: Texts, size: int
) -> list[tuple[str, Callable[[], object]]]:
    items = texts.items_file(ours.folder / "items.csv", size)
    answers = texts.answers_file(ours.folder / "answers.csv", size, size // 1000, size)
    variables = {"WHOKNOWS_URL": ours.service.url, "WHOKNOWS_ADMIN_TOKEN": ours.service.token}

    def command(*args: object) -> Callable[[], object]:
        line = [sys.executable, "-m", "whoknows_services.cli", *map(str, args)]
        return lambda: subprocess.run(
            line, env=os.environ | variables, check=True, capture_output=True
        )

    def get(path: str) -> Callable[[], object]:
        return lambda: project.session.send("GET", f"/v1/projects/{project.id}/{path}")

    def export(what: str, format: str) -> Callable[[], object]:
        return lambda: deque(project.export(what, format), 0)

    def activate() -> None:
        tokens = [project.rotate_token(f"w{n}").token for n in range(size // 1000)]
        Load(ours.service.url, texts, 6, think=5).run(tokens)
        project.wait()

    def replan() -> None:
        project.review("0", texts.classes[0])
        project.wait()

    def small_project() -> None:
        project.review("1", texts.classes[0])  # The huge one now has a worker busy.
        ours.warm_up()

    return [
        ("import items by CLI", command("import", project.id, items)),
        ("features and first plan", lambda: project.wait(3600)),
        ("import answers by REST", lambda: project.import_file(answers)),
        ("plan after them", lambda: project.wait(3600)),
        ("6 s of labeling, and catching up", activate),
        ("one plan for every labeler", replan),
        ("a small project, start to end, meanwhile", small_project),
        ("the rest of that plan", project.wait),
        ("status", project.status),
        ("list labelers", project.labelers),
        ("knowledge base", lambda: project.knowledge_base("w0")),
        ("page of items", get("items?state=settled")),
        ("search", lambda: list(islice(project.items(search="nothing like this"), 1))),
        ("one item", lambda: project.item("0")),
        ("review queue", get("review")),
        ("predict 1,000", lambda: project.predict(texts.questions[:1000])),
        ("first report", lambda: any(not project.report().stale for _ in range(20))),
        ("map", get("map?labeler=w0")),
        ("export labels by REST", export("labels", "csv")),
        ("export labels by CLI", command("export", project.id, "--out", ours.folder / "l.parquet")),
        ("export answers by REST", export("answers", "csv")),
        ("backup", command("backup", ours.folder / "backup")),
        ("delete", project.delete),
    ]


def run_latency(options: Namespace) -> None:
    texts, worst = Texts.load(options.data, 10), []
    for size, labelers in ((options.items // 100, 10), (options.items, 1000)):
        with rig() as ours:
            project = ours.project(texts, size)
            tokens = [project.add_labeler("w").token for _ in range(labelers)]
            project.wait(3600)
            load = Load(ours.service.url, texts, SECONDS, think=labelers / RATE).run(tokens)
        middle, top = 1000 * np.percentile(load.latencies, [50, 99])
        worst.append(top)
        print(
            f"{size:,} items, {labelers:,} labelers, {load.rate:.0f} requests a second: "
            f"median {middle:.1f} ms, 99th percentile {top:.1f} ms"
        )
    print(f"the 99th percentile grew {worst[1] / worst[0]:.2f}x")
