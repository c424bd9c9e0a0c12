"""The Lua scripts: putting each together, and turning its refusals into errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha1
from importlib.resources import files
from typing import Final, NamedTuple

import msgspec
from redis.exceptions import ResponseError

from whoknows.domain import limits
from whoknows.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    TooLarge,
    Unauthorized,
    Unavailable,
    WhoknowsError,
)

Arg = str | bytes | int | float


class NoSuchProject(NotFound):
    """The project never existed, or has been deleted."""


class ChangedMeanwhile(Conflict):
    """What was read has changed since. Read it again."""


class LockLost(Unavailable):
    """This process stalled, and another has taken its work over."""


REFUSALS: Final[dict[str, tuple[type[WhoknowsError], str]]] = {
    "no_project": (NoSuchProject, "there is no such project"),
    "no_query": (NotFound, "you have no such query"),
    "bad_token": (Unauthorized, "this token is unknown or has been revoked"),
    "bad_invite": (Unauthorized, "this invite has expired or been revoked; ask for a new one"),
    "not_a_labeler": (Forbidden, "only a labeler's token can do this"),
    "bad_comparison": (InvalidInput, "harder_than, easier_than: name another query you answered"),
    "answered_differently": (Conflict, "this query has a different answer; undo that one first"),
    "already_answered": (Conflict, "this query is already answered"),
    "not_answered": (Conflict, "this query has no answer to undo"),
    "not_recent": (
        Conflict,
        f"only your last {limits.UNDO_DEPTH} answers can be undone, and only for an hour",
    ),
    "paused": (Conflict, "labeling is paused"),
    "budget_spent": (Conflict, "you no longer hold this query, and no more answers are needed"),
    "class_reused": (
        Conflict,
        "label: this name has passed to another class since you got the query; "
        "read /v1/me again, and send its version with the answer",
    ),
    "query_replaced": (Conflict, "a newer query has replaced this one"),
    "holds_too_many": (Conflict, "you hold too many queries; answer or skip one first"),
    "too_many_members": (TooLarge, f"a project has at most {limits.LABELERS:,} labelers"),
    "too_many_webhooks": (TooLarge, f"a project has at most {limits.WEBHOOKS} webhooks"),
    "invite_full": (Conflict, "all the places of this invite are taken"),
    "banned": (Forbidden, "your access to this project has been ended"),
    "name_taken": (
        Conflict,
        "somebody has joined under this name. If that was you, open your own link, or ask the "
        "person who runs the project for a new one. Otherwise choose another name",
    ),
    "all_answered": (Conflict, "you have given all the answers that your invite allows"),
    "changed_meanwhile": (ChangedMeanwhile, "the project changed meanwhile; try again"),
    "restoring": (Conflict, "this project is being restored or deleted; try again in 10 seconds"),
    "lock_lost": (LockLost, "the work took too long and was handed on; try again"),
}


class Script(NamedTuple):
    source: str
    sha: str
    writes: bool


@cache
def load(name: str) -> Script:
    """A script with the libraries that it includes. It returns the tasks to send, then its result.

    The `#!lua` line makes Redis refuse the whole script when memory is full, not its last half.
    """
    body = _read(name)
    flags = re.search(r"^--flags (\S+)", body, re.MULTILINE)
    libraries = dict.fromkeys(["base", *_includes(body)])
    source = "\n".join(
        [
            f"#!lua flags={flags[1]}" if flags else "#!lua",
            *(_read(f"lib/{library}") for library in libraries),
            f"local function main()\n{body}\nend",
            "return { send, main() or false }",
        ]
    )
    sha = sha1(source.encode(), usedforsecurity=False).hexdigest()
    return Script(source, sha, writes=not (flags and "no-writes" in flags[1]))


def pack(args: dict[str, object]) -> bytes:
    """A script's named arguments, as the one that Redis is given."""
    return msgspec.msgpack.encode(_bytes_as_text(args))


def refusal(reason: str) -> WhoknowsError:
    kind, message = REFUSALS[reason]
    return kind(message)


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except ResponseError as error:
        if match := re.match(r"REFUSED (\w+)", str(error)):
            raise refusal(match[1]) from None
        raise


def _bytes_as_text(value: object) -> object:
    """Redis's MessagePack reader has no type for bytes, but takes any in a string."""
    if isinstance(value, bytes):
        return msgspec.Raw(b"\xdb" + len(value).to_bytes(4) + value)
    if isinstance(value, dict):
        return {name: _bytes_as_text(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_bytes_as_text, value))
    return value


def _read(name: str) -> str:
    return (files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8")


def _includes(source: str) -> Iterator[str]:
    for library in re.findall(r"^--include (\w+)", source, re.MULTILINE):
        yield from _includes(_read(f"lib/{library}"))
        yield library
