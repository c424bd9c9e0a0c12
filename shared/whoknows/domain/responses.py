"""What an answer says: a response to each question, and perhaps a note."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from whoknows.domain import limits
from whoknows.domain.doubt import Doubt
from whoknows.domain.questions import Code, Question, Questions, naming
from whoknows.domain.validation import check_text


class Response(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    code: Code | None = None
    """None is "I don't know", or an optional question that was left out."""
    sure: bool = False
    doubt: Doubt | None = None


class Note(Struct, frozen=True, omit_defaults=True, gc=False):
    comment: str = ""
    broken: bool = False


Said = int | list[Response]
"""An answer's responses, as the log holds them. The number that a project's only question got
stands bare, and its `sure` and its doubt are then the answer's own."""
NOTHING: Final = -1
"""What was said where no question got a value."""

_encode: Final = msgspec.json.Encoder().encode


class Stated(Protocol):
    """A response as a request or a file has it, apart from its value."""

    @property
    def sure(self) -> bool | None: ...
    @property
    def confidence(self) -> float | None: ...
    @property
    def probabilities(self) -> Mapping[str, float] | None: ...


class Payload(NamedTuple):
    """An answer's part of its log entry, as JSON, which the store puts in place unread."""

    said: str
    sure: bool
    doubt: str
    """Only its members, as the store adds a comparison to them."""
    note: str | None


def respond(question: Question, value: object, stated: Stated, seen: int | None = None) -> Response:
    """Raises InvalidInput with the cause. The caller adds the question."""
    if not (question.has_consensus or question.required or str(value or "").strip()):
        return Response()  # A box that was left empty.
    code, shares, doubt = None if value is None else question.read(value, seen), None, None
    if stated.probabilities:
        with naming("probabilities"):
            shares = question.read_probabilities(stated.probabilities, seen)
    if shares or stated.confidence is not None:
        doubt = Doubt(stated.confidence, shares)
    return Response(code, bool(stated.sure) and code is not None, doubt)


def is_sure(questions: Questions, responses: Sequence[Response]) -> bool:
    """An answer is sure where the response to every required question is."""
    return all(r.sure for q, r in zip(questions, responses, strict=True) if q.required)


def payload_of(
    questions: Questions,
    responses: list[Response],
    difficulty: float | None = None,
    comment: str | None = None,
    broken: bool = False,
) -> Payload:
    (code, sure, doubt), note = msgspec.structs.astuple(responses[0]), None
    said: Said = NOTHING if code is None else code
    if len(responses) > 1 or isinstance(code, str):
        said, doubt = responses if any(r.code is not None for r in responses) else NOTHING, None
        sure = is_sure(questions, responses)
    if difficulty is not None:
        doubt = msgspec.structs.replace(doubt or Doubt(), difficulty=difficulty)
    if (comment := (comment or "").strip()) or broken:
        check_text("comment", comment, limits.ANSWER_LENGTH)
        note = _encode(Note(comment, broken)).decode()
    return Payload(
        _encode(said).decode(), sure, _encode(doubt)[1:-1].decode() if doubt else "", note
    )


def responses_in(said: Said, sure: bool, doubt: Doubt | None, n_questions: int) -> list[Response]:
    if isinstance(said, list):
        return said
    return [Response(None if said == NOTHING else said, sure, doubt)] * n_questions
