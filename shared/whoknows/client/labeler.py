"""A labeler's side of the service."""

import time
from collections.abc import Callable, Mapping
from typing import Self

from whoknows.client.session import Session
from whoknows.domain.questions import Value
from whoknows.domain.tokens import new_secret
from whoknows.schemas.answers import Answer, Response
from whoknows.schemas.items import ShownItem
from whoknows.schemas.members import Me, MemberToken
from whoknows.schemas.queries import Queries, Query

Reply = Answer | Mapping[str, Value | None] | str | None
"""A class or values by question, which are sure; None for "I don't know"; or a whole `Answer`."""
Decide = Callable[[ShownItem], Reply]

WAIT_SECONDS = {"learning": 0.25, "leased": 1.0, "paused": 5.0}


class Labeler(Session):
    """Every call is safe to repeat, and is repeated through an outage."""

    _version: str | None = None
    """Of the classes that `me` last gave. Answers are taken to name those."""

    @classmethod
    def join(
        cls, url: str, invite: str, name: str = "labeler", *, participant: str | None = None
    ) -> Self:
        """Become a labeler, by an invite's token. A platform's invite takes `participant`."""
        body = {"name": name, "participant": participant, "key": new_secret()}
        with Session(url, invite) as session:
            reply = session.send("POST", "/v1/join", body)
        return cls(url, MemberToken.model_validate_json(reply.content).token)

    def me(self) -> Me:
        me = self._read_me()
        self._version = me.version or None
        return me

    def queries(self, count: int = 1) -> Queries:
        """Hold `count` queries. Those already held come back first."""
        reply = self.send("POST", "/v1/queries", {"count": count})
        return Queries.model_validate_json(reply.content)

    def answer(self, query: Query, answer: Reply) -> None:
        self._answer(query, answer, 0)

    def answer_and_next(self, query: Query, answer: Reply, count: int = 1) -> Queries:
        """`answer` and `queries` in one request."""
        return Queries.model_validate_json(self._answer(query, answer, count))

    def skip(self, query: Query) -> None:
        self.send("POST", f"/v1/queries/{query.id}/skip")

    def undo(self, query: Query) -> Query:
        """Take an answer back. Returns the new query for the same item."""
        reply = self.send("POST", f"/v1/queries/{query.id}/undo")
        return Queries.model_validate_json(reply.content).queries[0]

    def image(self, item: ShownItem) -> bytes:
        """The bytes of an item's uploaded image."""
        project = self._read_me().project
        return self.send("GET", f"/v1/projects/{project}/images/{item.image}").content

    def work(self, decide: Decide, limit: int | None = None) -> int:
        """Answer until the project is done, or `limit` times. Returns the number of answers."""
        answered, reply = 0, None
        while answered != limit:
            reply = reply or self.queries()
            if reply.status == "done":
                break
            if reply.reason is not None:
                time.sleep(WAIT_SECONDS[reply.reason])
                reply = None
                continue
            query, answered = reply.queries[0], answered + 1
            if answered == limit:
                self.answer(query, decide(query.item))
            else:
                reply = self.answer_and_next(query, decide(query.item))
        return answered

    def _read_me(self) -> Me:
        return Me.model_validate_json(self.send("GET", "/v1/me").content)

    def _answer(self, query: Query, answer: Reply, count: int) -> bytes:
        if isinstance(answer, Mapping):
            responses = {name: Response(value=v, sure=v is not None) for name, v in answer.items()}
            answer = Answer(answers=responses)
        elif not isinstance(answer, Answer):
            answer = Answer(label=answer, sure=answer is not None)
        answer = answer.model_copy(update={"version": answer.version or self._version})
        body, path = answer.model_dump(exclude_defaults=True), f"/v1/queries/{query.id}/answer"
        return self.send("PUT", path, body, params={"next": count or None}).content
