"""What several tests share."""

import csv
import io
import os
import subprocess
import sys
import time

import httpx

from whoknows.app import mirror
from whoknows.client import Operator
from whoknows.settings import Settings
from whoknows.store import projects
from whoknows.store.connection import Store
from whoknows_workers import tasks

WORDS = {
    "cat": ["purrs", "whiskers", "kitten", "meows"],
    "dog": ["barks", "leash", "puppy", "bone"],
}


def truth(id):
    return "dog" if int(id.removeprefix("i")) % 2 else "cat"


def texts(count, start=0):
    """Items i0, i1, … of which the even ones are about cats and the odd ones about dogs."""
    ids = [f"i{n}" for n in range(start, start + count)]
    return [
        {"id": id, "text": f"{WORDS[truth(id)][n // 2 % 4]} {WORDS[truth(id)][n // 8 % 4]} no. {n}"}
        for n, id in enumerate(ids, start)
    ]


def wrong(id):
    return "cat" if truth(id) == "dog" else "dog"


def with_gold(items, count):
    gold = [item | {"label": truth(item["id"]), "gold": True} for item in items[:count]]
    return gold + items[count:]


def exported(project, what="labels"):
    text = b"".join(project.export(what)).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def settings_of(service):
    return Settings(
        **{k.removeprefix("WHOKNOWS_").lower(): v for k, v in service.environment.items()}
    )


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def cli(*args, service=None, **options):
    """Run the real command."""
    env = os.environ | options.pop("env", {})
    if service is not None:
        env |= {"WHOKNOWS_URL": service.url, "WHOKNOWS_ADMIN_TOKEN": service.token}
    command = [sys.executable, "-m", "whoknows_services.cli", *map(str, args)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=240, **options)


class Quiet:
    """A service without a worker, and the means to run the workers' tasks by hand."""

    def __init__(self, service):
        self.service, self.url, self.token = service, service.url, service.token
        self.operator = Operator(service.url, service.token)
        self.store = Store(settings_of(service), notify=lambda task, project: None)
        self._http = httpx.Client(base_url=service.url)

    def run(self, task, project):
        # A worker has one store, but here a restored project has the same id in two.
        if (held := mirror._mirrors.get(project.id)) and held.project.store is not self.store:
            del mirror._mirrors[project.id]
        tasks.run(task, self.store.project(project.id))

    def learn(self, project):
        """Run tasks until none is due."""
        for _ in range(100):
            head = projects.read(self.store.project(project.id))
            assert not head.errors
            if not head.pending:
                return project.status()
            for task in ("ingest", "verify", "plan", "embed"):
                self.run(task, project)
        raise AssertionError("pending never reached 0")

    def request(self, method, path, token=None, **options):
        """One raw request, as the operator unless another token is given. '' sends none."""
        token = self.token if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self._http.request(
            method, path, headers=headers | options.pop("headers", {}), **options
        )


def run_out(quiet, project):
    """End every lease, as the passing of time would."""
    stored = quiet.store.project(project.id)
    leases = stored.key("leases")
    if held := stored.redis.zrange(leases, 0, -1):
        stored.redis.zadd(leases, dict.fromkeys(held, 1))


def work_in_turns(wait, deciders):
    """Let labelers answer in turn until all are done, with `wait` for a plan after each round.

    `deciders` maps each labeler to a function from an item's id to its answer. Returns those ids.
    """
    asked = []
    for _ in range(500):
        wait()
        statuses = set()
        for labeler, decide in deciders.items():
            reply = labeler.queries(8)
            statuses.add(reply.status)
            for query in reply.queries:
                asked.append(query.item.id)
                labeler.answer(query, decide(query.item.id))
        if statuses == {"done"}:
            return asked
    raise AssertionError("the labelers were never done")


QUESTIONS = [
    {"name": "pet", "kind": "choice", "classes": ["cat", "dog"]},
    {"name": "tags", "kind": "multi", "classes": ["young", "loud", "food"]},
    {"name": "fun", "kind": "rating", "scale": [-2, 2]},
    {"name": "note", "kind": "text"},
]


def true_values(item):
    """Of one of `texts`, by the names of QUESTIONS."""
    words = set(item["text"].split())
    signs = {"young": {"kitten", "puppy"}, "loud": {"meows", "barks"}, "food": {"bone"}}
    tags = [tag for tag, sign in signs.items() if words & sign]
    return {"pet": truth(item["id"]), "tags": tags, "fun": 2 if "young" in tags else -1}
