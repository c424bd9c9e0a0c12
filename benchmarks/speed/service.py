"""A service with its default settings, of this checkout or an earlier commit, and its meters."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import httpx
import psutil
import redis
from benchmarks.speed.project import Project

MB = 1e6
API, WORKER = "whoknows_services.api", "whoknows_workers"


@dataclass(frozen=True)
class Service:
    url: str
    token: str
    http: httpx.Client
    process: psutil.Process
    started_in: float
    """Seconds from the command to its line that says it is serving."""

    def create(self, **body: Any) -> Project:
        """No learner settles items, as in the first release, so labelers never run out of work."""
        settings = {"model_settles": False} | body.pop("settings", {})
        reply = self.http.post("/v1/projects", json={"name": "speed", "settings": settings, **body})
        return Project(self.http, reply.json()["id"])

    def processes(self, module: str = "") -> list[psutil.Process]:
        """Those that run this module, or else all, Redis included."""
        return [p for p in self.process.children(recursive=True) if module in " ".join(p.cmdline())]

    def redis(self) -> redis.Redis:
        return redis.from_url(self.processes(API)[0].environ()["WHOKNOWS_REDIS_URL"])

    def redis_mb(self) -> float:
        with self.redis() as client:
            return client.info("memory")["used_memory"] / MB

    def cpu(self, work: Callable[[], object], module: str = "") -> float:
        """The CPU seconds that the service spends while this is done."""
        return cpu_seconds(self.processes(module), work)

    def runs(self, task: str) -> int:
        metric = rf'whoknows_task_seconds_count{{task="{task}"}} ([\d.]+)'
        return int(float(re.findall(metric, self.http.get("/metrics").text)[0]))

    @contextmanager
    def peak_mb(self, module: str) -> Iterator[list[float]]:
        """The list's one entry is the most that one process of this module has held."""
        peak, ended, processes = [0.0], Event(), self.processes(module)

        def watch() -> None:
            while True:
                with suppress(psutil.Error):
                    peak[0] = max(peak[0], *(p.memory_info().rss / MB for p in processes))
                if ended.wait(0.05):
                    return

        (watcher := Thread(target=watch)).start()
        try:
            yield peak
        finally:
            ended.set()
            watcher.join()


def cpu_seconds(processes: list[psutil.Process], work: Callable[[], object]) -> float:
    before = [sum(process.cpu_times()[:4]) for process in processes]
    work()
    return sum(sum(process.cpu_times()[:4]) for process in processes) - sum(before)


@contextmanager
def serve(python: Path | None = None, **settings: object) -> Iterator[Service]:
    """`python` is that of another commit's venv. The first release had no pretrained features."""
    token = token_hex(16)
    settings = {"admin_token": token, "log_level": "error", "pretrained": False} | settings
    variables = {f"WHOKNOWS_{name.upper()}": str(value) for name, value in settings.items()}
    if python:
        variables["PYTHONPATH"] = ""
    command = [python or sys.executable, "-P", "-m", "whoknows_services.cli", "serve", "--port=0"]
    started = time.perf_counter()
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(
            [*command, f"--data={folder}"],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            text=True,
        ) as server,
    ):
        try:
            (url,) = re.findall(r"serving at ([^,]+),", server.stdout.readline())
            started_in = time.perf_counter() - started
            with _client(url, token) as http:
                service = Service(url, token, http, psutil.Process(server.pid), started_in)
                _warm_up(service)
                yield service
        finally:
            server.terminate()
            server.communicate()


def _client(url: str, token: str) -> httpx.Client:
    def refuse_errors(reply: httpx.Response) -> None:
        if reply.is_error:
            raise RuntimeError(f"{reply.url.path}: {reply.status_code} {reply.read()[:500]!r}")

    return httpx.Client(
        base_url=url,
        headers={"Authorization": f"Bearer {token}"},
        event_hooks={"response": [refuse_errors]},
        timeout=900,
        trust_env=False,
    )


def _warm_up(service: Service) -> None:
    """Let the worker finish starting, which no measurement here is about."""
    project = service.create(classes=["a", "b"])
    project.load(b"id,text,label\n1,one,a\n2,two,\n")
    project.call("DELETE")
