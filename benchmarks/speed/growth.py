"""Every operation on a project of one size, and of ten times the items, labelers and answers."""

import os
import subprocess
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median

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
            for name, operation, runs in operations(ours, project, texts, size):
                with peak_memory(ours.processes("the API")) as api:
                    found[f"{name}, s"] = median(timed(operation) for _ in range(runs))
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
) -> list[tuple[str, Callable[[], object], int]]:
    """Each with its number of runs. What changes nothing is run three times, for the median."""
    items = texts.items_file(ours.folder / "items.csv", size)
    answers = texts.answers_file(ours.folder / "answers.csv", size, size // 1000, size)
    parquet = ours.folder / "labels.parquet"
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

    def import_by_rest() -> None:
        other = ours.operator.create_project("by REST", texts.classes)
        other.import_file(items)
        other.delete()

    return [
        ("import items by CLI", command("import", project.id, items), 1),
        ("features and first plan", lambda: project.wait(3600), 1),
        ("import answers by REST", lambda: project.import_file(answers), 1),
        ("plan after them", lambda: project.wait(3600), 1),
        ("6 s of labeling, and catching up", activate, 1),
        ("one plan for every labeler", replan, 1),
        ("a small project, start to end, meanwhile", small_project, 1),
        ("the rest of that plan", project.wait, 1),
        ("status", project.status, 3),
        ("list labelers", project.labelers, 3),
        ("knowledge base", lambda: project.knowledge_base("w0"), 3),
        ("page of items", get("items?state=settled"), 3),
        ("search", lambda: list(islice(project.items(search="nothing like this"), 1)), 3),
        ("one item", lambda: project.item("0"), 3),
        ("review queue", get("review"), 3),
        ("predict 1,000", lambda: project.predict(texts.questions[:1000]), 3),
        ("first report", lambda: any(not project.report().stale for _ in range(20)), 1),
        ("map", get("map?labeler=w0"), 3),
        ("export labels by REST", export("labels", "csv"), 3),
        ("export labels by CLI", command("export", project.id, "--out", parquet), 3),
        ("export answers by REST", export("answers", "csv"), 3),
        ("backup", command("backup", ours.folder / "backup"), 1),
        ("delete", project.delete, 1),
        ("import items by REST", import_by_rest, 1),
    ]


def run_reads(options: Namespace) -> None:
    """The reads of a whole project, on both sizes by turns, so that both meet the same machine."""
    texts = Texts.load(options.data, 10)
    reads: dict[str, Callable[[Project], object]] = {
        "search": lambda project: list(project.items(search="nothing like this")),
        "export labels by REST": lambda project: deque(project.export("labels", "csv"), 0),
        "export answers by REST": lambda project: deque(project.export("answers", "csv"), 0),
    }
    with rig() as ours:
        projects = []
        for size in (options.items // 10, options.items):
            projects.append(project := ours.project(texts, size))
            project.import_file(texts.answers_file(ours.folder / "a.csv", size, size // 1000, size))
            project.wait(3600)
        for name, read in reads.items():
            turns = [[timed(partial(read, project)) for project in projects] for _ in range(3)]
            small, large = np.median(turns, axis=0)
            print(f"{name + ', s':44}{small:12.3f}{large:12.3f}{large / small:7.1f}x", flush=True)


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
