"""Start-up, import, serving and export, beside Label Studio on SQLite and on PostgreSQL."""

import os
import subprocess
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from benchmarks.label_studio import free_port, label_studio
from benchmarks.speed.load import Load
from benchmarks.speed.rig import Texts, rig, show, timed

ITEMS, LABELERS, SECONDS = 100_000, 8, 20
CONFIG = '<View><Text name="t" value="$text"/><Choices name="c" toName="t">{}</Choices></View>'


def run(options: Namespace) -> None:
    texts = Texts.load(options.data, 10)
    ours = measure_ours(texts)
    with TemporaryDirectory() as folder:
        with label_studio(options.label_studio, Path(folder)):
            pass  # The first start makes the database.
        theirs = measure_theirs(options.label_studio, Path(folder), texts, {}, export=True)
    for work in ("start", "import", "export"):
        show(work, ours[work], theirs[work], "s", "Label Studio")
    show("query + answer", ours["cycles"], theirs["cycles"], "a second", "Label Studio", True)
    if options.postgres is not None:
        with TemporaryDirectory() as folder, postgres(options.postgres) as variables:
            theirs = measure_theirs(options.label_studio, Path(folder), texts, variables)
        show("import", ours["import"], theirs["import"], "s", "on PostgreSQL")
        show("query + answer", ours["cycles"], theirs["cycles"], "a second", "on PostgreSQL", True)


def measure_ours(texts: Texts) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        found = {"start": median(start(folder) for _ in range(3))}
    with rig() as ours:
        file = texts.items_file(ours.folder / "items.csv", ITEMS)
        project = ours.operator.create_project("speed", texts.classes)
        tokens = [project.add_labeler("w").token for _ in range(LABELERS)]
        found["import"] = timed(lambda: project.import_file(file))
        print(f"whoknows: the first plan came {timed(project.wait):.1f} s after the import")
        load = Load(ours.service.url, texts, SECONDS).run(tokens)
        found["cycles"] = load.rate
        assert project.wait().answers == len(load.latencies)
        print(f"whoknows: {load.double_leases} double leases in {len(load.latencies):,} queries")
        found["export"] = timed(lambda: b"".join(project.export("labels", "jsonl")))
        both = found["export"] + timed(lambda: b"".join(project.export("answers", "jsonl")))
        print(f"whoknows: labels and all those answers export in {both:.2f} s")
    return found


def start(folder: str) -> float:
    """From the command to its line that says it is serving, which follows a good /readyz."""
    command = [
        sys.executable,
        "-m",
        "whoknows_services.cli",
        "serve",
        f"--data={folder}",
        "--port=0",
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as serve:
        assert serve.stdout is not None and b"serving" in serve.stdout.readline()  # noqa: PT018
        seconds = time.perf_counter() - started
        serve.terminate()
    return seconds


def measure_theirs(
    venv: Path, folder: Path, texts: Texts, variables: dict[str, str], export: bool = False
) -> dict[str, float]:
    started = time.perf_counter()
    with label_studio(venv, folder, variables) as owner:
        found = {"start": time.perf_counter() - started}
        choices = "".join(f'<Choice value="{name}"/>' for name in texts.classes)
        config = CONFIG.format(choices)
        id = owner.post("/api/projects", json={"title": "speed", "label_config": config}).json()[
            "id"
        ]
        tasks = [{"text": text} for text in texts.make(ITEMS)]
        path = f"/api/projects/{id}"
        found["import"] = timed(lambda: owner.post(f"{path}/import", json=tasks).raise_for_status())

        clients = [sign_up(str(owner.base_url), n) for n in range(LABELERS)]
        started = time.monotonic()
        with ThreadPoolExecutor(LABELERS) as threads:
            done = threads.map(
                lambda c: cycles(c, id, texts.classes[0], started + SECONDS), clients
            )
            leased = Counter(task for tasks in done for task in tasks)
        found["cycles"] = leased.total() / (time.monotonic() - started)
        print(f"Label Studio: {leased.total() - len(leased)} double leases in {leased.total()}")
        if export:
            everything = {"exportType": "JSON", "download_all_tasks": "true"}
            found["export"] = timed(
                lambda: owner.get(f"{path}/export", params=everything).raise_for_status()
            )
    return found


def sign_up(url: str, n: int) -> httpx.Client:
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as browser:
        browser.get("/user/signup/")
        form = {"email": f"w{n}@example.org", "password": f"benchmark-{n}", "how_find_us": "Other"}
        browser.post(
            "/user/signup/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
        token = browser.get("/api/current-user/token").json()["token"]
    headers = {"Authorization": f"Token {token}"}
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)


def cycles(client: httpx.Client, project: int, label: str, end: float) -> list[int]:
    result = [{"from_name": "c", "to_name": "t", "type": "choices", "value": {"choices": [label]}}]
    done = []
    while time.monotonic() < end:
        task = client.post(
            "/api/dm/actions", params={"id": "next_task", "project": project}, json={}
        )
        if task.is_success:
            id = task.json()["id"]
            if client.post(f"/api/tasks/{id}/annotations", json={"result": result}).is_success:
                done.append(id)
    return done


@contextmanager
def postgres(programs: Path) -> Iterator[dict[str, str]]:
    """A new server with default settings. Yields the variables that point Label Studio at it."""
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # It refuses to run as root.
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)

        def call(program: str, *args: str) -> None:
            command = [programs / program, "-D", f"{folder}/db", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8")
        call("pg_ctl", "start", "-w", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield {
                "DJANGO_DB": "default",
                "POSTGRE_HOST": "127.0.0.1",
                "POSTGRE_PORT": str(port),
                "POSTGRE_NAME": "postgres",
                "POSTGRE_USER": "postgres",
            }
        finally:
            call("pg_ctl", "stop", "-m", "immediate")
