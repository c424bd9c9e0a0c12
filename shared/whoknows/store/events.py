"""The log: one append-only stream for each project, and what is kept beside it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import msgspec

from whoknows.domain.events import Answered, Decided, Event, decode
from whoknows.domain.responses import Payload
from whoknows.store.connection import CHUNK, ProjectStore, chunks
from whoknows.store.work import Lock

# Each keeps a script to about 5 ms. A run of answers shares most of its commands.
EVENTS_PER_SCRIPT, ANSWERS_PER_SCRIPT = 100, 250


class ImportedAnswer(msgspec.Struct, omit_defaults=True, gc=False):
    """As add_answers.lua takes it."""

    labeler: int
    item: int
    payload: Payload
    seconds: str | None = None
    """As text, since Lua would round it to 14 digits."""
    at: int | None = None
    over_budget: bool = False
    verdict: int | None = None
    comparison: str | None = None
    compared_item: int | None = None
    replaces: int | None = None
    """The ordinal of the labeler's earlier answer on this item."""


def read_entries(project: ProjectStore, after: int, until: int) -> Iterator[list[bytes]]:
    """The entries at positions in (after, until], a chunk at a time."""
    for start in range(after, until, CHUNK):
        stop = min(start + CHUNK, until)
        entries = project.store.read("XRANGE", project.key("log"), f"{start + 1}-0", f"{stop}-0")
        yield [entry for _, (_, entry) in entries]


def read(project: ProjectStore, after: int, until: int) -> Iterator[list[Event]]:
    return map(decode, read_entries(project, after, until))


def about(project: ProjectStore, items: Sequence[int]) -> list[Event]:
    """Every event about these items, item by item and oldest first. Verdicts are not among them."""
    return decode([e for part in chunks(items, 200) for e in project.run("histories", items=part)])


def verdicts(project: ProjectStore, ordinals: Sequence[int]) -> dict[int, list[int]]:
    """The verdict, the votes for and the votes against, of those guesses that have them."""
    found = zip(ordinals, project.fields("verdicts", ordinals), strict=True)
    return {ordinal: msgspec.json.decode(judged) for ordinal, judged in found if judged}


def undone(project: ProjectStore) -> set[int]:
    return set(map(int, project.redis.sscan_iter(project.key("undone"), count=CHUNK)))


def standing_answers(
    project: ProjectStore, pairs: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Answered]:
    """By labeler and item, for those pairs that have an answer."""
    parts = (project.run("standing_answers", pairs=part) for part in chunks(pairs, 200))
    found = decode([entry for part in parts for entry in part if entry])
    return {(a.labeler, a.item): a for a in found if isinstance(a, Answered)}


def add_answers(lock: Lock, rows: Iterable[ImportedAnswer]) -> None:
    """A plan is asked for once all are in."""
    remaining = iter(rows)
    while part := list(islice(remaining, ANSWERS_PER_SCRIPT)):
        lock.run("add_answers", answers=part)
    lock.run("add_answers", answers=[], replan=True)


def decide(
    project: ProjectStore, decisions: Sequence[Decided], unchanged: Sequence[tuple[int, int]] = ()
) -> None:
    """`unchanged` pairs items with how many events `about` gave. A further one refuses it all."""
    for part in chunks(decisions, EVENTS_PER_SCRIPT):
        arrays = (msgspec.to_builtins(decision) for decision in part)
        events = [
            {"kind": kind, "members": msgspec.json.encode(rest)[1:-1]} for kind, _, *rest in arrays
        ]
        project.run("decide", events=events, unchanged=unchanged)
        unchanged = ()
