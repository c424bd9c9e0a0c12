"""A language model's shift: hold queries, ask the model about several at once, and answer."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Final, Literal

from whoknows.client import Answer, Labeler, Project
from whoknows.client.labeler import WAIT_SECONDS
from whoknows.domain.images import media_type
from whoknows.domain.validation import is_stored_image
from whoknows.errors import Unavailable, WhoknowsError
from whoknows.llm import prompt, sides
from whoknows.llm.endpoint import Endpoint, OutOfRequests
from whoknows.llm.examples import reviewed_examples
from whoknows.llm.reply import Unusable, answer_of
from whoknows.schemas.items import ShownItem
from whoknows.schemas.queries import Queries, Query

Ending = Literal["done", "empty", "max_requests"]

PREFIX: Final = "llm:"  # Of its labeler's name, so that a person's token is never taken over.
EXAMPLES_SECONDS: Final = 10  # Between looks for newly reviewed items.
MOST_UNUSABLE: Final = 20  # Items in a row. Then the endpoint is at fault, and not the items.


def own_labeler(project: Project, name: str, price: float | None = None) -> Labeler:
    """The labeler of an earlier run, under a new token, or else a new one, which is free."""
    name = PREFIX + name.removeprefix(PREFIX)
    earlier = next((m for m in project.labelers() if m.name == name and not m.trusted), None)
    if earlier is None:
        return Labeler(project.session.url, project.add_labeler(name, price=price or 0).token)
    if price is not None:
        project.change_labeler(earlier.id, price=price)
    return Labeler(project.session.url, project.rotate_token(earlier.id).token)


@dataclass
class Tally:
    labels: int = 0
    dont_know: int = 0
    unusable: int = 0
    """Replies that were refusals, or could not be read."""
    last_unusable: str | None = None
    waiting: str | None = None
    """Why the service has no query for it just now."""


class Shift:
    def __init__(
        self,
        project: Project,
        labeler: Labeler,
        endpoint: Endpoint,
        *,
        concurrency: int,
        examples: int,
    ) -> None:
        self.project, self.labeler, self.endpoint = project, labeler, endpoint
        self.concurrency, self.most_examples = concurrency, examples
        self.me, self.tally = labeler.me(), Tally()
        self._examples: list[prompt.Example] = []
        self._examples_at = -inf
        self._held: dict[str, Query] = {}
        self._skipped: set[str] = set()
        self._unusable_in_a_row = 0

    async def run(self, progress: Callable[[], None] = lambda: None) -> Ending:
        """However it ends, the queries that are left go back to the others at once."""
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                reply = self._ask() if self.endpoint.requests_left else None
                for query in reply.queries if reply else ():
                    if query.item.id not in self._held and len(running) < self.concurrency:
                        self._held[query.item.id] = query
                        running.add(asyncio.create_task(self._label(query)))
                self.tally.waiting = reply.reason if reply and not running else None
                progress()
                if running:
                    ended, running = await asyncio.wait(running, return_when="FIRST_COMPLETED")
                    await asyncio.gather(*ended)
                elif reply is None:
                    return "max_requests"
                elif reply.status == "done":
                    return "empty" if reply.empty else "done"
                else:
                    await asyncio.sleep(WAIT_SECONDS[reply.reason or "learning"])
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
            await self.endpoint.close()
            with suppress(WhoknowsError):  # Their leases run out anyway.
                for query in self._held.values():
                    self.labeler.skip(query)

    def _ask(self) -> Queries:
        count = min(self.concurrency, len(self._held) + self.endpoint.requests_left)
        reply = self.labeler.queries(int(count))
        if reply.version != self.me.version:
            self.me, self._examples_at = self.labeler.me(), -inf
        if reply.queries and time.monotonic() > self._examples_at + EXAMPLES_SECONDS:
            self._examples = reviewed_examples(self.project, self.me.id, self.most_examples)
            self._examples_at = time.monotonic()
        return reply

    async def _label(self, query: Query) -> None:
        me, item = self.me, query.item
        renamed = sides.renamed(me.questions, item)
        messages = prompt.messages(me, self._examples, renamed or item, self._image_url(item))
        try:
            answer = answer_of(await self.endpoint.complete(messages, me.questions), me.questions)
        except OutOfRequests:
            return
        except Unusable as unusable:
            self._pass_over(query, str(unusable))
        else:
            self._unusable_in_a_row = 0
            if renamed:
                sides.restore(me.questions, answer)
            self._answer(query, answer.model_copy(update={"version": me.version or None}))
        del self._held[item.id]

    def _pass_over(self, query: Query, why: str) -> None:
        """An item is skipped, and so comes back last. If it fails again, it is left to others."""
        tally, again = self.tally, query.item.id in self._skipped
        tally.unusable, tally.last_unusable = tally.unusable + 1, why
        self._unusable_in_a_row += not again
        never_worked = not tally.labels + tally.dont_know
        if self._unusable_in_a_row >= MOST_UNUSABLE or (again and never_worked):
            raise Unavailable(f"the model gives no usable reply: {why}")
        if again:
            self._answer(query, Answer(label=None, sure=False))
        else:
            self._skipped.add(query.item.id)
            self.labeler.skip(query)

    def _answer(self, query: Query, answer: Answer) -> None:
        self.labeler.answer(query, answer)
        knew = any(response.value is not None for response in (answer.answers or {}).values())
        self.tally.labels += knew
        self.tally.dont_know += not knew

    def _image_url(self, item: ShownItem) -> str | None:
        """An image that is only an address is fetched by the endpoint."""
        if item.image is None or not is_stored_image(item.image):
            return item.image
        data = self.labeler.image(item)
        return f"data:{media_type(data)};base64,{b64encode(data).decode()}"
