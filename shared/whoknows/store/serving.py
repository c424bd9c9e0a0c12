"""The labelers' loop: lease, answer, skip, undo. Each is one script, and waits for no worker."""

import asyncio
import re
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import msgspec
import redis.asyncio
from redis.exceptions import NoScriptError

from whoknows import tokens
from whoknows.learning.doubt import Doubt
from whoknows.schemas.answers import Answer
from whoknows.settings import Settings
from whoknows.store import keys, scripts
from whoknows.store.connection import OPTIONS, Notify, flat
from whoknows.store.scripts import Arg, Script
from whoknows.tokens import Credential

Status = Literal["ready", "done", "leased", "learning", "paused", "stored"]

_NUMBER = r"(0|[1-9][0-9]{0,8})"
_QUERY_ID = re.compile(rf"({tokens.PROJECT_ID})\.{_NUMBER}\.{_NUMBER}\.{_NUMBER}")


class Query(msgspec.Struct, gc=False):
    id: str
    item: msgspec.Raw
    expires_at: datetime


class Served(NamedTuple):
    status: Status
    queries: list[Query]


class Serving:
    def __init__(self, settings: Settings, notify: Notify) -> None:
        self._batcher = _Batcher(redis.asyncio.from_url(settings.require_redis_url(), **OPTIONS))
        self._notify = notify

    async def close(self) -> None:
        await self._batcher.redis.aclose()

    async def lease(self, who: Credential, count: int) -> Served:
        return await self._serve("lease", who, count)

    async def answer(self, who: Credential, query: str, answer: Answer, count: int) -> Served:
        stated = msgspec.json.encode(Doubt(answer.confidence, difficulty=answer.difficulty))[1:-1]
        comparison: tuple[str, ...] = ("", "", "")
        for field in ("harder_than", "easier_than"):
            if (other := getattr(answer, field)) is not None:
                comparison = (field, *_parts(who, other)[:2])
        shares = flat(sorted(answer.probabilities.items())) if answer.probabilities else ()
        given: tuple[Arg, ...]
        given = (answer.label or "", int(answer.sure), stated, *comparison, *shares)
        return await self._serve("answer", who, count, *_parts(who, query), *given)

    async def skip(self, who: Credential, query: str, count: int) -> Served:
        return await self._serve("skip", who, count, *_parts(who, query))

    async def undo(self, who: Credential, query: str) -> Served:
        return await self._serve("undo", who, 1, *_parts(who, query))

    async def _serve(self, name: str, who: Credential, count: int, *args: Arg) -> Served:
        call = (keys.project_hash(who.project), who.digest, count, *args)
        with scripts.refusals():
            tasks, (status, *leased) = await self._batcher.run(scripts.load(name), call)
        for task in tasks:
            self._notify(task.decode(), who.project)
        if status == b"looking":  # The script stopped to let others run, and kept its place.
            return await self.lease(who, count)
        queries = [
            Query(
                f"{who.project}.{id.decode()}",
                msgspec.Raw(item),
                datetime.fromtimestamp(int(expires) / 1000, UTC),
            )
            for id, expires, item in leased
        ]
        return Served(status.decode(), queries)


def _parts(who: Credential, query: str) -> tuple[str, ...]:
    """A query's labeler, item and turn. A foreign id names nobody, and the script refuses it."""
    match = _QUERY_ID.fullmatch(query)
    return match.groups()[1:] if match and match[1] == who.project else ("", "", "0")


class _Call(NamedTuple):
    script: Script
    args: tuple[Arg, ...]
    reply: "asyncio.Future[Any]"


class _Batcher:
    """Calls that arrive while Redis is busy go together, and share one write and one fsync."""

    # Redis runs a pipeline's commands back to back, so others wait for about this many.
    LARGEST = 64

    def __init__(self, client: Any) -> None:
        self.redis = client
        self._waiting: list[_Call] = []
        self._sender: asyncio.Task[None] | None = None

    def run(self, script: Script, args: tuple[Arg, ...]) -> "asyncio.Future[Any]":
        loop = asyncio.get_running_loop()
        self._waiting.append(call := _Call(script, args, loop.create_future()))
        if self._sender is None or self._sender.done():
            self._sender = loop.create_task(self._send_all())
        return call.reply

    async def _send_all(self) -> None:
        while self._waiting:
            calls, self._waiting = self._waiting[: self.LARGEST], self._waiting[self.LARGEST :]
            try:
                replies = await self._send(calls)
            except Exception as error:
                # Those still waiting would meet the same outage, one timeout after another.
                calls, self._waiting = calls + self._waiting, []
                replies = [error] * len(calls)
            for call, reply in zip(calls, replies, strict=True):
                if call.reply.done():  # Its request was cancelled.
                    continue
                if isinstance(reply, Exception):
                    call.reply.set_exception(reply)
                else:
                    call.reply.set_result(reply)

    async def _send(self, calls: list[_Call]) -> list[Any]:
        pipeline = self.redis.pipeline(transaction=False)
        for call in calls:
            pipeline.execute_command("EVALSHA", call.script.sha, 1, *call.args)
        replies: list[Any] = await pipeline.execute(raise_on_error=False)
        for at, call in enumerate(calls):
            if isinstance(replies[at], NoScriptError):
                pipeline.execute_command("EVAL", call.script.source, 1, *call.args)
                (replies[at],) = await pipeline.execute(raise_on_error=False)
        return replies
