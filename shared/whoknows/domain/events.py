"""The entries of a project's log, from which all else can be rebuilt.

An entry is a JSON array of its kind, its time in ms, and its members in the order below.
Items, labelers and classes go by index. store/lua/lib/log.lua writes the entries.
"""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from whoknows.domain.classes import Class
from whoknows.domain.doubt import Doubt
from whoknows.domain.questions import Codes
from whoknows.domain.responses import NOTHING, Note, Response, Said, responses_in


class _Entry(Struct, frozen=True, array_like=True, gc=False):
    at: int


class Answered(_Entry, frozen=True, tag="answer"):
    ordinal: int
    labeler: int
    item: int
    said: Said
    sure: bool
    purpose: int
    why: tuple[float, ...]
    seconds: float | None
    price: int
    over_budget: bool
    compared_item: int | None
    doubt: Doubt | None
    note: Note | None = None

    @property
    def is_guess(self) -> bool:
        return self.said != NOTHING and not self.sure

    def responses(self, n_questions: int) -> list[Response]:
        return responses_in(self.said, self.sure, self.doubt, n_questions)

    def codes(self, n_questions: int) -> Codes:
        return [response.code for response in self.responses(n_questions)]


class Undone(_Entry, frozen=True, tag="undo"):
    ordinal: int
    labeler: int
    item: int


class Judged(_Entry, frozen=True, tag="verdict"):
    ordinal: int
    verdict: int
    votes_for: int
    votes_against: int


class Reviewed(_Entry, frozen=True, tag="review"):
    item: int
    label: int | str
    """As `Questions.unpack` reads it."""
    by: int | None


class Reopened(_Entry, frozen=True, tag="reopen"):
    item: int


class Removed(_Entry, frozen=True, tag="remove"):
    item: int


class Excluded(_Entry, frozen=True, tag="exclude"):
    labeler: int
    excluded: bool


class ClassesChanged(_Entry, frozen=True, tag="classes"):
    classes: list[Class]
    question: int = 0


Event = Answered | Undone | Judged | Reviewed | Reopened | Removed | Excluded | ClassesChanged
Decided = Reviewed | Reopened | Removed | Excluded

_decoder = msgspec.json.Decoder(list[Event])


def decode(entries: Sequence[bytes]) -> list[Event]:
    return _decoder.decode(b"[" + b",".join(entries) + b"]")
