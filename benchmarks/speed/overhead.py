"""The API's CPU for one request, against a bare FastAPI endpoint that runs one Lua script."""

import os
import socket
import subprocess
import sys
from argparse import Namespace
from statistics import median

from benchmarks.speed.load import Load
from benchmarks.speed.rig import Texts, cpu_seconds, family, rig

ROUNDS, SECONDS = 3, 2


def run(options: Namespace) -> None:
    texts = Texts.load(options.data, 10)
    with rig() as ours, socket.create_server(("127.0.0.1", 0)) as probe:
        project = ours.project(texts, 100_000)
        tokens = [project.add_labeler("w").token for _ in range(8)]
        project.wait()
        port = probe.getsockname()[1]
        probe.close()
        command = [sys.executable, "-m", "uvicorn", "benchmarks.speed.bare:app", f"--port={port}"]
        command += ["--no-access-log", "--no-proxy-headers", "--no-server-header"]
        environment = os.environ | ours.service.environment
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as bare:
            try:
                next(line for line in bare.stderr or () if "running on" in line)
                servers = {
                    ours.service.url: ours.processes("the API"),
                    f"http://127.0.0.1:{port}": family(bare.pid),
                }
                for clients in (1, 8):
                    costs = {url: [] for url in servers}
                    for url in list(servers) * ROUNDS:
                        before = cpu_seconds(servers[url])
                        load = Load(url, texts, SECONDS).run(tokens[:clients])
                        costs[url].append(
                            (cpu_seconds(servers[url]) - before) / len(load.latencies)
                        )
                    mine, floor = (1000 * median(cost) for cost in costs.values())
                    print(
                        f"API CPU for an answer and the next query, {clients} at once: "
                        f"{mine:.3f} ms; bare {floor:.3f} ms; {mine / floor:.2f}x as much"
                    )
            finally:
                bare.terminate()
