"""Whether one worker keeps up with a crowd, and whether two clear a backlog faster than one."""

import os
import subprocess
import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from benchmarks.speed.load import Load
from benchmarks.speed.rig import Rig, Texts, cpu_seconds, rig, timed, write_csv

from whoknows.client import Project
from whoknows.settings import Settings
from whoknows.store import projects, summary
from whoknows.store.connection import Store

LABELERS, THINK, SECONDS = 20, 5, 90
BACKLOG = 2048


def run_keeping_up(options: Namespace) -> None:
    texts = Texts.load(options.data)
    with rig() as ours:
        project = ours.project(texts, 50_000)
        project.import_file(texts.answers_file(ours.folder / "a.csv", 50_000, LABELERS, 10_000))
        tokens = [project.rotate_token(f"w{n}").token for n in range(LABELERS)]
        project.wait()
        url = ours.service.environment["WHOKNOWS_REDIS_URL"]
        stored = Store(Settings(redis_url=url), lambda *_: None).project(project.id)
        behind, guesses = [], []
        worker = ours.processes("the worker")
        cpu = cpu_seconds(worker)
        with ThreadPoolExecutor(1) as thread:
            load = thread.submit(Load(ours.service.url, texts, SECONDS, THINK, 0.2).run, tokens)
            while not load.done():
                head = projects.read(stored)
                behind.append(head.counts.answers - summary.of(head).answers)
                guesses.append(head.unverified)
                time.sleep(0.2)
        thirds = ", ".join(f"{part.mean():.1f}" for part in np.array_split(np.array(guesses), 3))
        print(
            f"keeping up, {load.result().rate:.1f} answers a second: a plan was at most "
            f"{max(behind) / LABELERS:.1f} answers a labeler behind; guesses waiting, by thirds of "
            f"the run: {thirds}; the worker used {(cpu_seconds(worker) - cpu) / SECONDS:.1f} cores"
        )


def run_two_workers(options: Namespace) -> None:
    texts = Texts.load(options.data, 10)
    with rig() as ours:
        ours.service.children.stop_one("the worker")
        one, two = (clear_backlog(ours, texts, count) for count in (1, 2))
    print(f"{BACKLOG} guesses: one worker {one:.1f} s, two {two:.1f} s; {one / two:.2f}x as fast")


def clear_backlog(ours: Rig, texts: Texts, count: int) -> float:
    """Each worker has one process. They are warm, and the clock starts when the guesses are in."""
    environment = os.environ | ours.service.environment | {"WHOKNOWS_WORKER_PROCESSES": "1"}
    command = [sys.executable, "-m", "whoknows_services.cli", "worker"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    workers = [subprocess.Popen(command, env=environment, **quiet) for _ in range(count)]
    try:
        project = ours.project(texts, 5000)
        project.import_file(texts.answers_file(ours.folder / "a.csv", 5000, 5, 600))
        project.wait()
        import_guesses(ours, project, texts)
        return timed(project.wait)
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait()


def import_guesses(ours: Rig, project: Project, texts: Texts) -> None:
    rows = ((n, "guesser", texts.classes[texts.truth(n + n % 2)], "false") for n in range(BACKLOG))
    project.import_file(
        write_csv(ours.folder / "g.csv", ["item", "labeler", "label", "sure"], rows)
    )
