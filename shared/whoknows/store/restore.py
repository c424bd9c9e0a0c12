"""Restoring a backup. It is checked whole, built out of sight, and then exposed by one switch."""

import logging
import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import IO, Any

import msgspec
import numpy as np
from redis.exceptions import ResponseError

from whoknows import backups
from whoknows.errors import Conflict, NotFound
from whoknows.learning.arrays import Ints
from whoknows.store import events, keys, pool, projects, work
from whoknows.store.backup_checks import check
from whoknows.store.connection import CHUNK, Project, Store, chunks, flat
from whoknows.store.projects import Head
from whoknows.store.scripts import Arg, NoSuchProject
from whoknows.store.servers import FAILURES, is_outage

log = logging.getLogger(__name__)

# Replaying the log counts these anew, and must arrive where the backup says.
REBUILT = ("position", "sure", "guesses", "dont_know", "accepted", "rejected", "spent", "removed")


def restore(store: Store, file: IO[bytes], only: Collection[str] = ()) -> list[Project]:
    """Restore every project, or `only` those with these ids or names."""
    heads = _chosen(check(store, backups.read(file)), only)
    for id, head in heads.items():
        with suppress(NoSuchProject):
            projects.read(store.project(id))
            raise Conflict(f"project {head.config.name!r} ({id}) is already here; delete it first")

    builds: dict[str, _Build] = {}

    def renew() -> None:
        for build in list(builds.values()):
            build.step("renew", work.HOLD_MS)

    try:
        with work.renewing(renew):
            for id, head in heads.items():
                builds[id] = _Build(store.project(id), head)
            for id, frame in _by_project(file):
                if id in builds:
                    builds[id].add(frame)
            for build in builds.values():
                build.complete()
        for build in builds.values():
            build.step("expose", *flat(build.head.fields.items()))
    except Exception as error:
        for build in builds.values():
            build.give_up()
        if isinstance(error, ResponseError) and not is_outage(error):
            log.exception("the store refused a part of a backup")
            raise backups.damaged("its records contradict each other") from None
        raise
    return [build.project for build in builds.values()]


def _chosen(heads: dict[str, Head], only: Collection[str]) -> dict[str, Head]:
    known = {id: {id, head.config.name} for id, head in heads.items()}
    if missing := set(only).difference(*known.values()):
        raise NotFound(f"the backup has no project {min(missing)!r:.80}")
    return {id: head for id, head in heads.items() if not only or known[id].intersection(only)}


def _by_project(file: IO[bytes]) -> Iterator[tuple[str, backups.Frame]]:
    id = ""
    for frame in backups.read(file):
        id = frame.id if isinstance(frame, backups.Opening) else id
        yield id, frame


class _Build:
    """One project on its way back. Should this process die, the sweep clears it away."""

    def __init__(self, project: Project, head: Head) -> None:
        self.project, self.head, self.token = project, head, secrets.token_hex(8)
        self.blobs = projects.blobs(project)
        self.written: Counter[str] = Counter()
        self.closed = bytearray()
        projects.clear_remains(project)
        self.step("begin", work.HOLD_MS, head.counts.members, head.counts.items)
        project.store.write("SADD", keys.PROJECTS, project.id)

    def step(self, name: str, *args: Arg) -> Any:
        return self.project.run("restore", self.token, name, *args)

    def add(self, frame: backups.Frame) -> None:
        match frame:
            case backups.Piece("closed", data):
                self.closed += data
            case backups.Piece(name, data):
                self.step("piece", name, self._advance(name, len(data)), data)
            case backups.Members(rows):
                first = self._advance("members", len(rows))
                self.step("members", first, msgspec.json.encode(rows))
            case backups.Items(rows):
                first = self._advance("items", len(rows))
                self.step("fields", "items", *flat(enumerate(rows, first)))
                ids = ((item.id, index) for index, item in enumerate(pool.decode(rows), first))
                self.step("fields", "ids", *flat(ids))
            case backups.Events(rows):
                for part in chunks(rows, events.EVENTS_PER_SCRIPT):
                    self.step("events", self._advance("events", len(part)), *part)
            case backups.Queries(rows):
                for some in chunks(rows, events.EVENTS_PER_SCRIPT):
                    self.step("queries", msgspec.json.encode(some))
            case backups.Table(rows, name):
                self.step("fields", name, *flat(rows))
            case backups.Audit(rows):
                self.step("audit", *flat(rows))
            case backups.Image(data, thumbnail):
                image = sha256(data).hexdigest()
                self.blobs.write(f"thumbnails/{image}", thumbnail)
                self.blobs.write(f"images/{image}", data)

    def complete(self) -> None:
        """Check the rebuilt counts, and leave each item open or closed as it was."""
        project, counts = self.project, self.head.counts
        for name, count in zip(REBUILT, project.redis.hmget(project.key(), REBUILT), strict=True):
            if int(count or 0) != getattr(counts, name):
                raise backups.damaged(f"its log does not add up to its count of {name}")
        closed = _set_bits(project.redis.get(project.key("closed")) or b"")
        wanted = _set_bits(self.closed)
        wanted = wanted[wanted < counts.items]  # The rest belonged to an import under way.
        changes = {"close": np.setdiff1d(wanted, closed), "open": np.setdiff1d(closed, wanted)}
        for step, items in changes.items():
            for part in chunks(items.tolist(), CHUNK // 2):
                self.step(step, *part)

    def give_up(self) -> None:
        with suppress(*FAILURES):  # Then the lock runs out, and the sweep does it.
            projects.clear_remains(self.project, self.token)

    def _advance(self, what: str, count: int) -> int:
        self.written[what] += count
        return self.written[what] - count


def _set_bits(bitmap: bytes | bytearray) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(bitmap, np.uint8)))
