"""Serving one choice: against the commit before several questions, and against a bare endpoint."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from statistics import median

import numpy as np
import psutil
from benchmarks.label_studio import free_port
from benchmarks.speed.bench import Bench, Figures, ratio_at_least
from benchmarks.speed.load import Load
from benchmarks.speed.project import Project, ranked_percent
from benchmarks.speed.service import API, Service, cpu_seconds, serve

ONE_QUESTION = "54ca601"
LABELERS, TURNS, SECONDS = 8, 5, 2
RATE = "answers a second"


def _fill(bench: Bench, service: Service) -> tuple[Project, list[str]]:
    texts = bench.texts()
    project = service.create(classes=texts.classes)
    tokens = project.hire(LABELERS)
    project.load(texts.items_file(bench.size(100_000, 30_000)))
    return project, tokens


def rate(bench: Bench) -> None:
    answer = bench.texts().answer

    def turn(service: Service, project: Project, tokens: list[str]) -> Figures:
        load = Load(service.url, answer, SECONDS)
        api = service.cpu(partial(load.run, tokens), API)
        project.wait()
        given = len(load.latencies)
        return {
            RATE: load.rate,
            "of those, from a ranked queue, %": ranked_percent(project.download("/answers"), given),
            "the API's CPU for each, ms": 1000 * api / given,
        }

    bench.table("8 labelers who never pause, on 100,000 texts, by turns", second=ONE_QUESTION)
    with ExitStack() as stack:
        pythons = [None] if bench.alone else [None, bench.python_of(ONE_QUESTION)]
        services = [stack.enter_context(serve(python)) for python in pythons]
        sides = [(service, *_fill(bench, service)) for service in services]
        turns = [[turn(*side) for side in sides] for _ in range(bench.size(TURNS))]
    now, *then = (
        {name: median(figures[name] for figures in side) for name in side[0]}
        for side in zip(*turns, strict=True)
    )
    bench.rows(now, then[0] if then else {}, {RATE: ratio_at_least(0.9)})


def overhead(bench: Bench) -> None:
    answer, port = bench.texts().answer, free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.speed.bare:app", f"--port={port}"]
    command += ["--no-access-log", "--no-proxy-headers", "--no-server-header"]

    def cost(url: str, process: psutil.Process, tokens: list[str]) -> float:
        load = Load(url, answer, 1)
        return 1000 * cpu_seconds([process], partial(load.run, tokens)) / len(load.latencies)

    bench.table("The API's CPU for an answer and the next query", second="bare FastAPI and Lua")
    with serve() as service:
        _, tokens = _fill(bench, service)
        (api,) = service.processes(API)
        variables = os.environ | api.environ()
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as bare:
            try:
                next(line for line in bare.stderr if "running on" in line)
                sides = (service.url, api), (f"http://127.0.0.1:{port}", psutil.Process(bare.pid))
                for count in (1, LABELERS):
                    turns = [[cost(*side, tokens[:count]) for side in sides] for _ in range(3)]
                    bench.row(f"{count} at once, ms", *np.median(turns, axis=0))
            finally:
                bare.terminate()
