"""The labelers' loop: lease, answer, skip, undo. Each is one script, and waits for no worker."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import msgspec

from whoknows.app import qualification
from whoknows.app.access import as_member
from whoknows.domain import limits
from whoknows.domain.classes import classes_seen
from whoknows.domain.questions import Questions, naming
from whoknows.domain.responses import Response, payload_of, respond
from whoknows.domain.tokens import Credential
from whoknows.domain.units import moment
from whoknows.errors import InvalidInput
from whoknows.schemas.answers import Answer
from whoknows.store import pool
from whoknows.store.connection import Store
from whoknows.store.scripts import ChangedMeanwhile
from whoknows.store.serving import GivenAnswer, Serving, Status, Step

REMEMBERED_PROJECTS = 256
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


class _Asked(NamedTuple):
    """A project's questions, and the digest by which a script tells that they still stand."""

    questions: Questions
    digest: str


class Labeling:
    def __init__(self, store: Store) -> None:
        self._store, self._serving = store, Serving(store)
        self._asked: dict[str, _Asked] = {}

    async def close(self) -> None:
        await self._serving.close()

    async def lease(self, who: Credential, count: int) -> Served:
        return await self._run("lease", who, count)

    async def answer(self, who: Credential, query: str, answer: Answer, count: int) -> Served:
        """A refusal is never made by remembered questions, nor before the token is checked."""
        key = _key(who, query)
        if asked := self._asked.get(who.project):
            with suppress(InvalidInput, ChangedMeanwhile):
                given = _given(who, answer, asked)
                return await self._run("answer", who, count, query=key, answer=given)
        while True:
            given = _given(who, answer, await self._read_questions(who))
            with suppress(ChangedMeanwhile):
                return await self._run("answer", who, count, query=key, answer=given)

    async def skip(self, who: Credential, query: str, count: int) -> Served:
        return await self._run("skip", who, count, query=_key(who, query))

    async def undo(self, who: Credential, query: str) -> Served:
        recent = {"depth": limits.UNDO_DEPTH, "within_ms": 1000 * limits.UNDO_SECONDS}
        return await self._run("undo", who, 1, query=_key(who, query), **recent)

    async def _run(self, step: Step, who: Credential, count: int, **more: object) -> Served:
        status, version, leased, code = await self._serving.run(step, who, count, **more)
        if status == "unmarked":
            await asyncio.to_thread(lambda: qualification.mark(as_member(self._store, who)))
            return await self.lease(who, count) if count else Served("stored", version, [], code)
        queries = []
        for id, expires, record in leased:
            item = pool.as_json(record)
            if b'"fields":{' in item:
                asked = self._asked.get(who.project) or await self._read_questions(who)
                # The id begins with a keyed hash, so this is a fair coin that a reload repeats.
                if asked.questions.pair and int(id[:1], 16) % 2:
                    item = _swapped(item, *asked.questions.pair)
            queries.append(Lease(id.decode(), msgspec.Raw(item), moment(int(expires))))
        return Served(status, version, queries, code)

    async def _read_questions(self, who: Credential) -> _Asked:
        state = (await asyncio.to_thread(as_member, self._store, who)).state
        if len(self._asked) >= REMEMBERED_PROJECTS:
            del self._asked[next(iter(self._asked))]
        asked = self._asked[who.project] = _Asked(state.questions, state.fields["questions"])
        return asked


def _swapped(record: bytes, one: str, other: str) -> bytes:
    """Each text keeps its name, so an answer means the same in either order."""
    item = msgspec.json.decode(record)
    order = ({one: other, other: one}.get(name, name) for name in item["fields"])
    return msgspec.json.encode(item | {"fields": {name: item["fields"][name] for name in order}})


def _given(who: Credential, answer: Answer, asked: _Asked) -> GivenAnswer:
    questions, seen = asked.questions, classes_seen(answer.version)
    responses = _responses(questions, answer, seen)
    payload = payload_of(questions, responses, answer.difficulty, answer.comment, answer.broken)
    given = GivenAnswer(payload, asked.digest, answer.broken)
    if seen is None and questions.have_former_names:
        given.reused_at = max(_reuses(questions, answer), default=0)
    for field in ("harder_than", "easier_than"):
        if (other := getattr(answer, field)) is not None:
            given.comparison, given.compared = field, _key(who, other)
    return given


def _responses(questions: Questions, answer: Answer, seen: int | None) -> list[Response]:
    if answer.answers is None and len(questions) == 1:
        return [respond(questions[0], answer.label, answer, seen)]
    responses = [Response()] * len(questions)
    if answer.answers is None:
        if answer.label is not None:
            raise InvalidInput("label: the project has several questions; give answers instead")
        return responses
    placed = questions.placed(answer.answers, "answers")
    for at, question in enumerate(questions):
        with naming("answers", question.name):
            if given := placed.get(at):
                responses[at] = respond(question, given.value, given, seen)
                if given.sure and given.value is None and question.has_consensus:
                    raise InvalidInput("a sure answer needs a value")
            elif question.required and not answer.broken:
                raise InvalidInput('it is missing; for "I don\'t know", give null as its value')
    return responses


def _reuses(questions: Questions, answer: Answer) -> Iterator[int]:
    """When each class name in a valid answer last meant another class."""
    said = [
        (at, r.value, r.probabilities) for at, r in questions.placed(answer.answers or {}).items()
    ]
    for at, value, shares in said or [(0, answer.label, answer.probabilities)]:
        if (classes := questions[at].classes).former:
            listed = value if isinstance(value, list) else [value] * (value is not None)
            yield from map(classes.reused_at, [*listed, *(shares or ())])


def _key(who: Credential, query: str) -> str:
    """A foreign id names nothing, and the script refuses it."""
    id = query.removeprefix(f"{who.project}.")
    return id if _QUERY_ID.fullmatch(id) else ""
