"""The scripts of the labelers' loop, which run from the event loop and authorise by themselves."""

from typing import Literal

import msgspec

from whoknows.domain.responses import Payload
from whoknows.domain.tokens import Credential, new_secret
from whoknows.store import keys, scripts
from whoknows.store.connection import Store
from whoknows.store.redis.pipeline import Pipelines

Step = Literal["lease", "answer", "skip", "undo"]
Status = (
    Literal["ready", "done", "empty", "leased", "learning", "paused", "stored"]
    | Literal["unmarked", "not_qualified", "stopped"]
)


class GivenAnswer(msgspec.Struct, omit_defaults=True, gc=False):
    """An answer as answer.lua takes it."""

    payload: Payload
    questions: str
    broken: bool = False
    reused_at: int = 0
    comparison: str | None = None
    compared: str | None = None


class Serving:
    def __init__(self, store: Store) -> None:
        self._pipelines = Pipelines(store.servers, store.replicas)
        self._notify = store.notify
        self._entropy = new_secret()

    async def close(self) -> None:
        await self._pipelines.close()

    async def run(
        self,
        step: Step,
        who: Credential,
        count: int,
        **more: object,
    ) -> tuple[Status, str, list[list[bytes]], str]:
        """Returns what lease.lua does."""
        # None of these holds bytes, so the labelers are spared the walk that `scripts.pack` makes.
        more |= {"digest": who.digest, "count": count, "entropy": self._entropy}
        args = msgspec.msgpack.encode(more)
        script, key = scripts.load(step), keys.project_hash(who.project)
        with scripts.refusals():
            tasks, (status, version, leased, code) = await self._pipelines.run(script, key, args)
        for task in tasks:
            self._notify(task.decode(), who.project)
        if status == b"scanning":  # The script stopped to let others run, and kept its place.
            return await self.run("lease", who, count)
        return status.decode(), version.decode(), leased, code.decode()
