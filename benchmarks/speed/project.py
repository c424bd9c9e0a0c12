"""A project by plain REST. The Python client reads the replies of its own release only."""

import csv
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx

# Seconds for any work, and for a task that has failed to succeed after all.
PATIENCE, RETRIES = 900, 30


@dataclass(frozen=True)
class Project:
    http: httpx.Client
    id: str

    def call(self, method: str, path: str = "", body: object = None, **params: Any) -> Any:
        reply = self.http.request(method, f"/v1/projects/{self.id}{path}", json=body, params=params)
        return reply.json() if reply.content else None

    def download(self, path: str, **params: Any) -> bytes:
        return self.http.get(f"/v1/projects/{self.id}{path}", params=params).content

    def send(self, path: str, content: bytes, **params: Any) -> Any:
        """A file, or JSON that was encoded beforehand."""
        address, headers = f"/v1/projects/{self.id}{path}", {"Content-Type": "application/json"}
        return self.http.post(address, content=content, params=params, headers=headers).json()

    def upload(self, file: bytes, filename: str = "data.csv", **options: Any) -> None:
        """Until it is imported."""
        id = self.send("/imports", file, filename=filename, **options)["id"]
        job = _poll(
            lambda: self.call("GET", f"/imports/{id}"),
            lambda job: job["status"] not in ("queued", "running"),
        )
        if job["error"]:
            raise RuntimeError(f"the import failed: {job['error']}")

    def wait(self) -> Any:
        """Until no background work is due. Returns the status."""
        end = time.monotonic() + RETRIES
        status = _poll(
            lambda: self.call("GET"),
            lambda status: not status["pending"] or (status["errors"] and time.monotonic() > end),
        )
        if status["errors"]:
            raise RuntimeError(f"a task failed: {status['errors']}")
        return status

    def load(self, file: bytes, filename: str = "data.csv", **options: Any) -> None:
        """Until it is imported and a plan has seen it."""
        self.upload(file, filename, **options)
        self.wait()

    def fresh(self, path: str) -> Any:
        """The report or the map, once it is up to date."""
        return _poll(lambda: self.call("GET", path), lambda made: not made["stale"])

    def search(self, phrase: str) -> None:
        """Until there is something to show, or the pool has been read."""
        start = 0
        while start is not None:
            page = self.call("GET", "/items", search=phrase, start=start)
            start = None if page["items"] else page["next"]

    def hire(self, count: int) -> list[str]:
        """New labelers' tokens."""
        return [self.call("POST", "/labelers", {"name": f"new{n}"})["token"] for n in range(count)]

    def rehire(self, count: int) -> list[str]:
        """Tokens for the labelers of a file of answers."""
        return [self.call("POST", f"/labelers/w{n}/token")["token"] for n in range(count)]

    def answer(self, token: str, body: Callable[[int], dict[str, object]], count: int = 1) -> None:
        """Take so many queries, answer them, and wait for the plan."""
        headers = {"Authorization": f"Bearer {token}"}
        for _ in range(count):
            (query,) = _poll(
                lambda: self.http.post("/v1/queries", json={"count": 1}, headers=headers).json(),
                lambda offer: offer["status"] != "wait",
            )["queries"]
            path = f"/v1/queries/{query['id']}/answer"
            self.http.put(path, json=body(int(query["item"]["id"])), headers=headers)
        self.wait()


def ranked_percent(answers: bytes, last: int) -> float:
    """Of the last answers of an export, those whose query was not from the shared order."""
    header, lines = answers[: answers.index(b"\n")], answers.rstrip().rsplit(b"\n", last)[1:]
    purposes = [row["purpose"] for row in csv.DictReader(map(bytes.decode, [header, *lines]))]
    assert "imported" not in purposes
    return 100 - 100 * purposes.count("shared") / last


def _poll(read: Callable[[], Any], is_ready: Callable[[Any], object]) -> Any:
    """It overshoots by about a twentieth, and costs the service little."""
    started = time.monotonic()
    while not is_ready(found := read()):
        if (waited := time.monotonic() - started) > PATIENCE:
            raise TimeoutError(f"after {PATIENCE} s: {found}")
        time.sleep(min(max(waited / 20, 0.02), 1))
    return found
