"""Labelers that cost the machine little, so that the service is what gets measured."""

import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any
from urllib.parse import urlsplit

import uvloop


class Connection:
    """Just enough HTTP/1.1 for small JSON bodies."""

    async def open(self, url: str) -> "Connection":
        address = urlsplit(url)
        self.reader, self.writer = await asyncio.open_connection(address.hostname, address.port)
        return self

    async def call(self, method: str, path: str, token: str, body: object) -> Any:
        content = json.dumps(body)
        request = (
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n{content}"
        )
        self.writer.write(request.encode())
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
        reply = await self.reader.readexactly(length)
        if head[9:12] != b"200":
            raise RuntimeError(f"{method} {path}: {head[9:12].decode()} {reply.decode()}")
        return json.loads(reply)


@dataclass
class Load:
    """Labelers who work for a bounded time, or until each has given its most."""

    url: str
    answer: Callable[[int, random.Random], dict[str, object]]
    seconds: float
    think: float = 0
    """The mean seconds from one answer of a labeler to its next."""
    most: float = inf
    latencies: list[float] = field(default_factory=list)
    held: Counter[str] = field(default_factory=Counter)
    double_leases: int = 0

    def run(self, tokens: Sequence[str]) -> "Load":
        async def everyone() -> None:
            await asyncio.gather(*(self._work(token, n) for n, token in enumerate(tokens)))

        started = time.monotonic()
        self._end = started + self.seconds
        uvloop.run(everyone())
        self.rate = len(self.latencies) / (time.monotonic() - started)
        return self

    async def _work(self, token: str, seed: int) -> None:
        rng, reply, given = random.Random(seed), None, 0
        await asyncio.sleep(rng.random() * self.think)
        connection = await Connection().open(self.url)
        while time.monotonic() < self._end and given < self.most:
            reply = reply or await connection.call("POST", "/v1/queries", token, {"count": 1})
            if reply["status"] != "ready":
                reply = None
                await asyncio.sleep(0.1)
                continue
            query = reply["queries"][0]
            item = query["item"]["id"]
            self.double_leases += self.held[item] > 0
            self.held[item] += 1
            if self.think:
                pause = rng.expovariate(1 / self.think)
                await asyncio.sleep(min(pause, self._end - time.monotonic()))
                if time.monotonic() >= self._end:
                    break
            self.held[item] -= 1
            started, path = time.perf_counter(), f"/v1/queries/{query['id']}/answer?next=1"
            reply = await connection.call("PUT", path, token, self.answer(int(item), rng))
            given += 1
            self.latencies.append(time.perf_counter() - started)
        connection.writer.close()
