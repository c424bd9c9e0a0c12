"""Reading projects for a backup, each as it was at one instant, while labeling goes on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar, get_args

import msgspec

from whoknows import backups
from whoknows.backups import Frame
from whoknows.errors import NotFound
from whoknows.store import audit, events, imports, members, pool, projects
from whoknows.store.connection import CHUNK, Project, chunks
from whoknows.store.projects import Counts, Head
from whoknows.store.scripts import refusal

Row = TypeVar("Row", bytes, tuple[str, bytes])

# What a plan publishes can be made again, but the exports would lack it until a worker had run.
PUBLISHED = [name for name in get_args(backups.ValueName) if name != "known"]
# The fields of a project's hash that tell of work under way, which a restore does not resume.
# Those with a colon belong to a task, and a report is made again when somebody asks for one.
PASSING = re.compile(r"status|staged|reserved|returns|report\w*|\w+:\w+")
# A frame is restored by one script, which this keeps short.
FRAME_BYTES = 1 << 20


def frames(chosen: Iterable[Project]) -> Iterator[Frame]:
    return chain.from_iterable(map(_project, chosen))


def _project(project: Project) -> Iterator[Frame]:
    # Read before the instant, so that no import is reported as done without its items.
    ended = [job for job in imports.read_all(project) if job.report.status in ("done", "failed")]
    now, fields, values = _instant(project)
    counts = Head(now, 0, 0, 0, fields).counts

    yield backups.Opening(project.id, fields)
    known = pool.read_known(project, 0, counts.items)
    for name, value in (("known", known), *zip(PUBLISHED, values, strict=True)):
        for start in range(0, len(value), FRAME_BYTES):
            yield backups.Piece(name, value[start : start + FRAME_BYTES])  # type: ignore[arg-type]
    for part in chunks(range(counts.members), backups.ROWS):
        found = members.read(project, part)
        yield backups.Members(msgspec.convert(found, list[backups.Member], from_attributes=True))
    records = chain.from_iterable(pool.read_records(project, range(counts.items)))
    yield from map(backups.Items, _batches(records))
    entries = chain.from_iterable(events.read_entries(project, 0, counts.position))
    yield from map(backups.Events, _batches(entries))
    yield from _queries(project, counts)
    yield from _tables(project, ended)
    yield from map(backups.Audit, _batches(audit.read_entries(project, now)))
    yield from _images(project)
    projects.read(project)  # Had it been deleted meanwhile, some reads would have come up short.


def _instant(project: Project) -> tuple[int, dict[str, str], list[bytes]]:
    """A transaction, as a script would hold Redis while it copied megabytes of labels."""
    reads = project.store.servers.primary(project.key()).pipeline(transaction=True)
    reads.time().hgetall(project.key()).mget([project.key(name) for name in PUBLISHED])
    (seconds, microseconds), stored, values = reads.execute()
    if stored.get(b"status") != b"live":
        raise refusal("no_project")
    fields = {name.decode(): value.decode() for name, value in stored.items()}
    lasting = {name: value for name, value in fields.items() if not PASSING.fullmatch(name)}
    return seconds * 1000 + microseconds // 1000, lasting, [value or b"" for value in values]


def _queries(project: Project, counts: Counts) -> Iterator[Frame]:
    cursor = b"0"
    while True:
        cursor, rows = project.run("read_queries", cursor, CHUNK // 2, counts.position)
        rows = [row for row in rows if row[0] < counts.members and row[1] < counts.items]
        for part in chunks(rows, backups.ROWS):
            yield backups.Queries([(*row[:5], row[5].decode(), *row[6:]) for row in part])
        if cursor == b"0":
            return


def _tables(project: Project, ended: Sequence[imports.Job]) -> Iterator[Frame]:
    jobs = ((job.report.id, job.model_dump_json().encode()) for job in ended)
    yield from (backups.Table(rows, "imports") for rows in _batches(jobs))
    for name in ("classes", "invites"):
        stored = project.redis.hscan_iter(project.key(name), count=CHUNK)
        for rows in _batches((field.decode(), value) for field, value in stored):
            yield backups.Table(rows, name)


def _images(project: Project) -> Iterator[Frame]:
    blobs = projects.blobs(project)
    for name in blobs.names("images"):
        with suppress(NotFound):  # An import that failed has taken it back.
            yield backups.Image(blobs.load_image(name), blobs.load_image(name, small=True))


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    weight = 0
    for row in rows:
        batch.append(row)
        weight += len(row if isinstance(row, bytes) else row[1])
        if len(batch) == backups.ROWS or weight > FRAME_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
