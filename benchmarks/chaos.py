"""Labelers, some greedy, work while the API, the workers and Redis are killed, frozen and cut off.

    python -m benchmarks.chaos [--faults 200] [--labelers 50] [--without GUARD]

It prints a JSON object, and fails if a guarantee of docs/durability.md was broken.
"""

import argparse
import asyncio
import csv
import io
import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from benchmarks import chaos_rebuild
from benchmarks.chaos_rig import FREEZES, GUARDS, KINDS, TOKEN, Rig

from whoknows.domain.limits import UNDO_DEPTH
from whoknows.settings import Settings
from whoknows.store.connection import Store, chunks

CLASSES = ["cat", "dog"]
LEASE_SECONDS, BATCH = 3, 40
# How long any one request is tried, and the last items may take, before the run gives up.
PATIENCE = 180
# The labelers of the project that is raided, and its `max_held`.
RAIDERS, RAIDERS_HOLD = 2, 4


class Caller:
    """Sends a request until the reply is definite, so that its effect is never in doubt."""

    def __init__(self, rig, token, statuses):
        self.statuses, headers = statuses, [("Authorization", f"Bearer {token}"), *rig.headers]
        url = f"http://127.0.0.1:{rig.front.port}"
        self.http = httpx.AsyncClient(base_url=url, headers=headers, timeout=5, verify=False)

    async def __call__(self, method, path, body=None, **options):
        deadline, self.retried = time.monotonic() + PATIENCE, False
        while time.monotonic() < deadline:
            try:
                reply = await self.http.request(method, path, json=body, **options)
                self.statuses[str(reply.status_code)] += 1
                if reply.status_code < 500:
                    return reply
            except httpx.TransportError:
                self.statuses["no reply"] += 1
            self.retried = True
            await asyncio.sleep(random.uniform(0.2, 0.8))
        raise TimeoutError(f"{method} {path} got no answer for {PATIENCE} s")


class Project:
    """One project, and what its callers were told."""

    def __init__(self, id, budget):
        self.id, self.path, self.budget = id, f"/v1/projects/{id}", budget
        self.acknowledged = {}
        self.charged = set()
        """The queries that are held or answered, each of which the budget must cover."""
        self.overdrawn = self.overspent = 0
        self.in_doubt = set()
        """Labelers and items whose refusal followed a failed try, which may yet arrive."""

    def charge(self, queries):
        self.charged |= {query["id"] for query in queries}
        if self.budget is not None:
            self.overdrawn = max(self.overdrawn, len(self.charged) - self.budget)


class Run:
    def __init__(self, options, rig):
        self.options, self.rig, self.statuses = options, rig, Counter()
        self.operator = self.caller(TOKEN)
        self.storm, self.calm = True, asyncio.Event()
        self.imports, self.items, self.most_undone, self.answered = [], 0, 0, 0

    def caller(self, token):
        return Caller(self.rig, token, self.statuses)

    async def create(self, **settings):
        body = {"name": "chaos", "classes": CLASSES, "settings": settings}
        reply = await self.operator("POST", "/v1/projects", body)
        return Project(reply.json()["id"], settings.get("budget"))

    async def status(self, project):
        return (await self.operator("GET", project.path)).json()

    async def hire(self, project, name):
        reply = await self.operator("POST", f"{project.path}/labelers", {"name": name})
        return project, reply.json()["id"], self.caller(reply.json()["token"])

    async def label(self, project, name, call):
        """Work through the storm, rest while the workers catch up, and then finish the job."""
        rng = random.Random(f"{self.options.seed} {name}")
        while True:
            if self.storm:
                await asyncio.sleep(rng.expovariate(1 / self.options.think))
            else:
                await self.calm.wait()
            reply = (await call("POST", "/v1/queries", {"count": 2})).json()
            project.charge(reply["queries"])
            is_paused = reply.get("reason") == "paused"
            if reply["queries"]:
                await self.act(project, name, call, reply["queries"][0], rng)
            elif self.calm.is_set() and (reply["status"] == "done" or is_paused):
                return  # A greedy one may be paused, for being no better than chance.
            elif not self.storm:
                await asyncio.sleep(rng.uniform(0.5, 1.5))

    async def act(self, project, name, call, query, rng):
        path, item = f"/v1/queries/{query['id']}", query["item"]["id"]
        whim = rng.random() if self.storm else 1
        if whim < 0.08:
            project.charged.discard(query["id"])
            await call("POST", f"{path}/skip")
            return
        if whim < 0.11 and project.budget is None:
            await asyncio.sleep(LEASE_SECONDS + 1)
            if whim < 0.095:  # Otherwise the answer comes late.
                return
        truth = CLASSES[int(item) % 2]
        label, sure = rng.choices([(truth, True), (truth, False), (None, False)], [7, 2, 1])[0]
        if (await call("PUT", f"{path}/answer", {"label": label, "sure": sure})).is_success:
            project.acknowledged[name, item] = label or "", str(sure).lower()
            self.answered += 1
        if 0.11 < whim < 0.2:
            await self.undo(project, name, call, query)

    async def undo(self, project, name, call, query):
        project.charged.discard(query["id"])
        reply = await call("POST", f"/v1/queries/{query['id']}/undo")
        if reply.is_success:
            project.acknowledged.pop((name, query["item"]["id"]), None)
        else:
            project.charge([query])
            if call.retried:
                project.in_doubt.add((name, query["item"]["id"]))
        return reply.is_success

    async def raid(self, project, name, call):
        """Grab, let go, cash in all that was let go, and undo. After the storm, be honest."""
        rng = random.Random(f"{self.options.seed} {name}")
        while self.storm:
            hoard, answered = {}, []
            for _ in range(rng.randint(1, 15)):
                queries = (await call("POST", "/v1/queries", {"count": 100})).json()["queries"]
                project.charge(queries)
                hoard |= {query["item"]["id"]: query for query in queries}
                if rng.random() < 0.2:
                    await asyncio.sleep(LEASE_SECONDS + 0.5)
                    continue
                for query in queries:
                    project.charged.discard(query["id"])
                    await call("POST", f"/v1/queries/{query['id']}/skip")
                if not self.storm or len(hoard) > 50:
                    break
            for item, query in hoard.items():
                path, answer = f"/v1/queries/{query['id']}/answer", {"label": "cat", "sure": True}
                if (await call("PUT", path, answer)).is_success:
                    project.acknowledged[name, item] = "cat", "true"
                    project.charge([query])
                    answered.append(query)
                elif call.retried:
                    project.in_doubt.add((name, item))
            if rng.random() < 0.5:
                undone = [await self.undo(project, name, call, query) for query in answered[::-1]]
                self.most_undone = max(self.most_undone, sum(undone))
            await asyncio.sleep(rng.expovariate(0.2 / self.options.think))
        await self.label(project, name, call)

    async def operate(self, main, paid, raided):
        """Keep the projects just short of running out: one of items, the others of money."""
        rng = random.Random(self.options.seed)
        while self.storm:
            status = await self.status(main)
            waiting = self.items - status["items"]
            if status["open"] < 2 * BATCH and waiting < 3 * BATCH:
                await self.upload(main)
            if status["items"]:
                review = {"item": str(n := rng.randrange(self.items)), "label": CLASSES[n % 2]}
                await self.operator("POST", f"{main.path}/review", review)
            for project in (paid, raided):
                spent = (await self.status(project))["spent"]
                project.overspent = max(project.overspent, spent - project.budget)
                if project.budget - spent < 5:
                    # Without `was`, a frozen API could lower it again later, and so end leases.
                    was, project.budget = {"budget": project.budget}, project.budget + 10
                    change = {"settings": {"budget": project.budget}, "was": was}
                    await self.operator("PATCH", project.path, change)
            await asyncio.sleep(0.5)

    async def upload(self, project):
        ids, self.items = range(self.items, self.items + BATCH), self.items + BATCH
        file = "id,text\n" + "".join(f"{n},{_text(n)}\n" for n in ids)
        reply = await self.operator("POST", f"{project.path}/imports?filename=a.csv", content=file)
        self.imports.append((reply.json()["id"], set(map(str, ids))))

    async def settle(self, projects, seconds):
        """The seconds until no background work is due, or None if that takes longer than these."""
        started = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any([(await self.status(project))["pending"] for project in projects]):
                    await asyncio.sleep(0.2)
                return round(time.monotonic() - started, 1)
        return None

    async def export(self, project, what):
        reply = await self.operator("GET", f"{project.path}/{what}?format=csv")
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))

    async def audit(self, main, paid, raided):
        """Yields each guarantee that was broken."""
        store = Store(Settings(redis_url=self.rig.redis_url), lambda task, project: None)
        for project in (main, paid, raided):
            for record in chaos_rebuild.differences(store.project(project.id)):
                yield f"rebuilt: the log does not give the live {record}"
            rows = await self.export(project, "answers")
            found = Counter((r["labeler"], r["item"], r["label"], r["sure"]) for r in rows)
            told = Counter((*who, *answer) for who, answer in project.acknowledged.items())
            for answer in [a for a in told | found if a[:2] in project.in_doubt]:
                told[answer] = min(found[answer], 1)
            if lost := told - found:
                yield f"lost: {lost.total()} acknowledged answers are not in the export"
            if extra := found - told:
                yield f"repeated: the export has {extra.total()} answers too many"
        if stranded := (await self.status(main))["open"]:
            yield f"stranded: {stranded} open items go to nobody"
        if paid.overdrawn:
            yield f"budget: {paid.overdrawn} queries were handed out past it"
        if (spent := (await self.status(paid))["spent"]) != paid.budget:
            yield f"spent: {spent:g} of a budget of {paid.budget}"
        if raided.overspent > RAIDERS * (RAIDERS_HOLD + UNDO_DEPTH):
            yield f"raided: late answers passed the budget by {raided.overspent:g}"
        if self.most_undone > UNDO_DEPTH:
            yield f"undo: a labeler took back {self.most_undone} answers in a row"
        present = {row["item"] for row in await self.export(main, "labels")}
        for id, items in self.imports:
            reply = await self.operator("GET", f"{main.path}/imports/{id}")
            ended = reply.json().get("status", "lost")
            allowed = {"done": [items], "failed": [set(), items]}  # Its retry may have succeeded.
            if items & present not in allowed.get(ended, []):
                yield f"import: one is {ended}, with {len(items & present)} of its items"
        if self.statuses["500"]:
            yield f"errors: {self.statuses['500']} requests got a 500"


def _text(n):
    return f"{['purrs and meows', 'barks and digs'][n % 2]} {n % 7} times on day {n % 31}"


async def chaos(options, rig):
    await rig.start()
    run = Run(options, rig)
    main = await run.create(lease_seconds=LEASE_SECONDS)
    # Its leases never run out, nor does a pause end them, so no late answer may pass its budget.
    # The budget is to be spent whole, so the learner settles nothing.
    paid = await run.create(
        budget=5, lease_seconds=86_400, model_settles=False, pause_flagged=False
    )
    items = [{"id": str(n), "text": _text(n)} for n in range(20 * options.faults + 200)]
    raided = await run.create(
        budget=5, lease_seconds=LEASE_SECONDS, max_held=RAIDERS_HOLD, model_settles=False
    )
    gold = [
        {"id": str(n), "text": _text(n), "label": CLASSES[n % 2], "gold": True}
        for n in range(-40, 0)
    ]
    for project, part in product((paid, raided), chunks(items + gold, 5000)):
        await run.operator("POST", f"{project.path}/items", {"items": part})
    await run.upload(main)
    crowd = [await run.hire(main if n % 4 else paid, f"l{n}") for n in range(options.labelers)]
    greedy = [await run.hire(project, "greedy") for project in (main, paid, *[raided] * RAIDERS)]
    projects = main, paid, raided
    await run.settle(projects, PATIENCE)

    started = time.monotonic()
    labelers = [asyncio.create_task(run.label(*labeler)) for labeler in crowd]
    labelers += [asyncio.create_task(run.raid(*labeler)) for labeler in greedy]
    operator = asyncio.create_task(run.operate(*projects))
    await rig.storm(run)
    run.storm, seconds = False, time.monotonic() - started
    recovery = await run.settle(projects, options.recovery)
    await operator
    run.calm.set()
    finished, waiting = await asyncio.wait(labelers, timeout=PATIENCE)
    for task in finished:
        task.result()
    await run.settle(projects, options.recovery)

    broken = [guarantee async for guarantee in run.audit(*projects)]
    if recovery is None:
        broken.append(f"pending: not 0 within {options.recovery} s of the last fault")
    if waiting:
        broken.append(f"waiting: {len(waiting)} labelers were never told `done`")
    rig.close()
    return {
        "faults": {" ".join(fault): n for fault, n in sorted(rig.faults.items())},
        "total_faults": rig.faults.total(),
        "seconds": round(seconds),
        "replies": dict(sorted(run.statuses.items())),
        "acknowledged_answers": sum(len(project.acknowledged) for project in projects),
        "answers_in_doubt": sum(len(project.in_doubt) for project in projects),
        "most_past_the_raided_budget": raided.overspent,
        "imports": len(run.imports),
        "seconds_until_nothing_pending": recovery,
        "broken": broken,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--faults", type=int, default=200)
    add("--labelers", type=int, default=50)
    add("--replicas", type=int, default=2, help="API processes, and as many workers")
    add("--think", type=float, default=1.5, help="a labeler's mean seconds for an answer")
    add("--pause", type=float, default=1.5, help="mean seconds between faults")
    add("--longest-freeze", type=float, default=max(FREEZES))
    add("--recovery", type=float, default=30, help="seconds in which `pending` must reach 0")
    add("--only", choices=KINDS, help="do only this kind of fault")
    add("--seed", type=int, default=0)
    add("--without", action="append", default=[], choices=GUARDS, help="break this guard")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="chaos-") as folder:
        rig = Rig(Path(folder), options.replicas, options.without)
        try:
            result = asyncio.run(chaos(options, rig))
        finally:
            rig.children.stop()
    print(json.dumps(result, indent=2))
    sys.exit(bool(result["broken"]))


if __name__ == "__main__":
    main()
