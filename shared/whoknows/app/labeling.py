"""The labelers' loop: lease, answer, skip, undo. Each is one script, and waits for no worker."""

import re
from datetime import datetime
from typing import NamedTuple

import msgspec

from whoknows.domain import limits
from whoknows.domain.doubt import Doubt
from whoknows.domain.tokens import Credential
from whoknows.domain.units import moment
from whoknows.schemas.answers import Answer
from whoknows.store import pool
from whoknows.store.connection import Store
from whoknows.store.serving import GivenAnswer, Serving, Status

# As lua/lib/query_ids.lua makes them, or as release 0.1.0 did after the project's id.
_QUERY_ID = re.compile(r"[0-9a-f]{24}|[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,7}")


class Lease(msgspec.Struct, gc=False):
    id: str
    item: msgspec.Raw
    expires_at: datetime


class Served(NamedTuple):
    status: Status
    version: str
    queries: list[Lease]
    completion_code: str


class Labeling:
    def __init__(self, store: Store) -> None:
        self._serving = Serving(store)

    async def close(self) -> None:
        await self._serving.close()

    async def lease(self, who: Credential, count: int) -> Served:
        return _served(*await self._serving.run("lease", who, count))

    async def answer(self, who: Credential, query: str, answer: Answer, count: int) -> Served:
        stated = msgspec.json.encode(Doubt(answer.confidence, difficulty=answer.difficulty))
        given = GivenAnswer(answer.label, bool(answer.sure), stated[1:-1].decode())
        if answer.version:
            given.classes_at = int(answer.version.partition(".")[0])
        if answer.probabilities:
            given.probabilities = [(k, repr(p)) for k, p in sorted(answer.probabilities.items())]
        for field in ("harder_than", "easier_than"):
            if (other := getattr(answer, field)) is not None:
                given.comparison, given.compared = field, _key(who, other)
        reply = await self._serving.run("answer", who, count, query=_key(who, query), answer=given)
        return _served(*reply)

    async def skip(self, who: Credential, query: str, count: int) -> Served:
        return _served(*await self._serving.run("skip", who, count, query=_key(who, query)))

    async def undo(self, who: Credential, query: str) -> Served:
        recent = {"depth": limits.UNDO_DEPTH, "within_ms": 1000 * limits.UNDO_SECONDS}
        reply = await self._serving.run("undo", who, 1, query=_key(who, query), **recent)
        return _served(*reply)


def _served(status: Status, version: str, leased: list[list[bytes]], code: str) -> Served:
    queries = [
        Lease(id.decode(), msgspec.Raw(pool.as_json(item)), moment(int(expires)))
        for id, expires, item in leased
    ]
    return Served(status, version, queries, code)


def _key(who: Credential, query: str) -> str:
    """A foreign id names nothing, and the script refuses it."""
    id = query.removeprefix(f"{who.project}.")
    return id if _QUERY_ID.fullmatch(id) else ""
