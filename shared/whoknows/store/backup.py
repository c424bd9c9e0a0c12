"""Reading a project for a backup, as it was at one instant, while labeling goes on."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar, get_args

import msgspec
from redis.exceptions import OutOfMemoryError

from whoknows.store import audit, events, frames, members, pool, projects
from whoknows.store.connection import CHUNK, ProjectStore, chunks
from whoknows.store.frames import Frame
from whoknows.store.projects import Counts, ProjectState
from whoknows.store.scripts import refusal

Row = TypeVar("Row", bytes, tuple[str, bytes])

# What a plan publishes can be made again, but the exports would lack it until a worker had run.
VALUES = [name for name in get_args(frames.ValueName) if name != "known"]
# The fields of a project's hash that tell of work under way, which a restore does not resume.
# Those with a colon belong to a task, and a report is made again when somebody asks for one.
# Replaying the log counts the repeats anew.
PASSING = re.compile(r"status|staged|reserved|returns|sure_repeats|report\w*|\w+:\w+")
# A frame is restored by one script, which this keeps short.
FRAME_BYTES = 1 << 20


def read(project: ProjectStore, imports: Iterable[tuple[str, bytes]]) -> Iterator[Frame]:
    """`imports` are the records of those that had ended before this call, each with its id."""
    now, fields, values, predicted = _instant(project)
    counts = ProjectState(now, 0, 0, 0, fields).counts

    yield frames.ProjectFrame(project.id, fields)
    known = pool.read_known(project, 0, counts.items)
    for name, value in (("known", known), *zip(VALUES, values, strict=True)):
        for start in range(0, len(value), FRAME_BYTES):
            yield frames.ValueFrame(name, value[start : start + FRAME_BYTES])  # type: ignore[arg-type]
    for model, value in predicted.items():
        for start in range(0, len(value), FRAME_BYTES):
            yield frames.PredictionsFrame(model, value[start : start + FRAME_BYTES])
    for part in chunks(range(counts.members), frames.ROWS):
        found = members.read(project, part)
        yield frames.MembersFrame(
            msgspec.convert(found, list[frames.MemberRow], from_attributes=True)
        )
    records = chain.from_iterable(pool.read_records(project, range(counts.items)))
    yield from map(frames.ItemsFrame, _batches(records))
    entries = chain.from_iterable(events.read_entries(project, 0, counts.position))
    yield from map(frames.EventsFrame, _batches(entries))
    yield from _queries(project, counts)
    yield from _tables(project, imports, counts)
    yield from map(frames.AuditFrame, _batches(audit.read_entries(project, now)))


def _instant(project: ProjectStore) -> tuple[int, dict[str, str], list[bytes], dict[int, bytes]]:
    """A transaction, as a script would hold Redis while it copied megabytes of labels."""
    models = projects.read(project).models
    names = [*VALUES, *(f"predicted:{model}" for model in models)]
    reads = project.store.servers.primary(project.key()).pipeline(transaction=True)
    reads.time().hgetall(project.key()).mget([project.key(name) for name in names])
    try:
        (seconds, microseconds), stored, values = reads.execute()
    except OutOfMemoryError:  # Redis 7 refuses any transaction when it is full.
        clock, pairs, values = project.run("read_instant", names=names)
        seconds, microseconds = map(int, clock)
        stored = dict(zip(pairs[::2], pairs[1::2], strict=True))
    if stored.get(b"status") != b"live":
        raise refusal("no_project")
    fields = {name.decode(): value.decode() for name, value in stored.items()}
    lasting = {name: value for name, value in fields.items() if not PASSING.fullmatch(name)}
    now, values = seconds * 1000 + microseconds // 1000, [value or b"" for value in values]
    if ProjectState(now, 0, 0, 0, fields).models.keys() != models.keys():
        return _instant(project)  # A model has been added meanwhile.
    return (
        now,
        lasting,
        values[: len(VALUES)],
        dict(zip(models, values[len(VALUES) :], strict=True)),
    )


def _queries(project: ProjectStore, counts: Counts) -> Iterator[Frame]:
    cursor = b"0"
    while True:
        cursor, rows = project.run(
            "read_queries", cursor=cursor, count=CHUNK // 2, position=counts.position
        )
        rows = [row for row in rows if row[0] < counts.members and row[1] < counts.items]
        for part in chunks(rows, frames.ROWS):
            yield frames.QueriesFrame([(*row[:5], row[5].decode(), *row[6:]) for row in part])
        if cursor == b"0":
            return


def _tables(
    project: ProjectStore, imports: Iterable[tuple[str, bytes]], counts: Counts
) -> Iterator[Frame]:
    yield from (frames.TableFrame(rows, "imports") for rows in _batches(imports))
    for name in ("invites", "joins", "participants", "messages", "webhooks"):
        stored = project.redis.hscan_iter(project.key(name), count=CHUNK)
        if name == "participants":  # Some may have joined since the instant.
            stored = (row for row in stored if int(row[1]) < counts.members)
        for rows in _batches((field.decode(), value) for field, value in stored):
            yield frames.TableFrame(rows, name)


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    weight = 0
    for row in rows:
        batch.append(row)
        weight += len(row if isinstance(row, bytes) else row[1])
        if len(batch) == frames.ROWS or weight > FRAME_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
