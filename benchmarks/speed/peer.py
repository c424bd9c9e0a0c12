"""The install, start-up, import, serving and export, beside Label Studio."""

import os
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from benchmarks.label_studio import free_port, label_studio
from benchmarks.speed.bench import (
    FIRST_RELEASE,
    Bench,
    Figures,
    ratio_at_least,
    ratio_at_most,
    timed,
)
from benchmarks.speed.data import Texts
from benchmarks.speed.load import Load
from benchmarks.speed.project import ranked_percent
from benchmarks.speed.service import MB, serve

ITEMS, LABELERS, SECONDS = 100_000, 8, 15
CONFIG = '<View><Text name="t" value="$text"/><Choices name="c" toName="t">{}</Choices></View>'
START, IMPORT, EXPORT = "start, s", "import 100,000 texts, s", "export a project of 10,000, s"
RATE, DOUBLE = "answers a second, 8 labelers", "items leased twice meanwhile"


def install(bench: Bench) -> None:
    def size(venv: str) -> float:
        files = (bench.venvs / venv).glob("lib/*/site-packages/**/*")
        return sum(file.stat().st_size for file in files if file.is_file()) / MB

    bench.table("The plain install", second="other")
    bench.row("against Label Studio, MB", size("plain"), size("label-studio"), ratio_at_most(1))
    bench.row(f"against {FIRST_RELEASE}, MB", size("plain"), size(f"commit-{FIRST_RELEASE}"))


def run(bench: Bench) -> None:
    texts, venv = bench.texts(), bench.venvs / "label-studio"
    work = texts, bench.size(ITEMS), bench.size(SECONDS, 2)
    ours = measure_ours(*work)
    bench.table("Beside Label Studio", "whoknows", "on SQLite")
    with TemporaryDirectory() as folder:
        with label_studio(venv, Path(folder)):
            pass  # The first start makes the database.
        bench.rows(ours, measure_theirs(venv, Path(folder), *work), {RATE: ratio_at_least(200)})
    if bench.postgres:
        bench.table("Beside Label Studio", "whoknows", "on PostgreSQL")
        with TemporaryDirectory() as folder, postgres(bench.postgres) as variables:
            theirs = measure_theirs(venv, Path(folder), *work, variables)
        for name in (IMPORT, RATE, DOUBLE, EXPORT):
            bench.row(name, ours[name], theirs[name])


def measure_ours(texts: Texts, n_items: int, seconds: float) -> Figures:
    with serve() as service:
        project, file = service.create(classes=texts.classes), texts.items_file(n_items)
        tokens = project.hire(LABELERS)
        found = {START: service.started_in, IMPORT: timed(lambda: project.upload(file))}
        found["the first plan after that, s"] = timed(project.wait)
        load = Load(service.url, texts.answer, seconds).run(tokens)
        assert project.wait()["answers"] == len(load.latencies)
        ranked = ranked_percent(project.download("/answers"), len(load.latencies))
        found |= {RATE: load.rate, "of those, from a ranked queue, %": ranked}
        found[DOUBLE] = load.double_leases
        tenth = service.create(classes=texts.classes)
        tenth.load(texts.items_file(n_items // 10))
        found[EXPORT] = timed(lambda: tenth.download("/labels", format="jsonl"))
    return found


def measure_theirs(
    venv: Path,
    folder: Path,
    texts: Texts,
    n_items: int,
    seconds: float,
    variables: dict[str, str] | None = None,
) -> Figures:
    started = time.perf_counter()
    with label_studio(venv, folder, variables) as owner:
        found = {START: time.perf_counter() - started}
        choices = "".join(f'<Choice value="{name}"/>' for name in texts.classes)
        settings = {"title": "speed", "label_config": CONFIG.format(choices)}
        id, tenth = (owner.post("/api/projects", json=settings).json()["id"] for _ in range(2))
        tasks = [{"text": text} for text in texts.make(n_items)]

        def add(project: int, count: int) -> None:
            owner.post(f"/api/projects/{project}/import", json=tasks[:count]).raise_for_status()

        found[IMPORT] = timed(lambda: add(id, n_items))

        clients = [sign_up(str(owner.base_url), n) for n in range(LABELERS)]
        started = time.monotonic()
        with ThreadPoolExecutor(LABELERS) as threads:
            done = threads.map(
                lambda c: cycles(c, id, texts.classes[0], started + seconds), clients
            )
            leased = Counter(task for tasks in done for task in tasks)
        found[RATE] = leased.total() / (time.monotonic() - started)
        found[DOUBLE] = leased.total() - len(leased)
        add(tenth, n_items // 10)  # The whole would take it minutes to export.
        path = f"/api/projects/{tenth}/export?exportType=JSON&download_all_tasks=true"
        found[EXPORT] = timed(lambda: owner.get(path).raise_for_status())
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
