"""Building a project from a backup's frames, out of sight until it is exposed."""

import secrets
from collections import Counter
from typing import Any

import numpy as np

from whoknows.learning.arrays import Ints
from whoknows.store import events, frames, pool, projects, work
from whoknows.store.connection import CHUNK, ProjectStore, chunks
from whoknows.store.projects import ProjectState

# Replaying the log counts these anew, and must arrive where the backup says.
REBUILT = ("position", "sure", "guesses", "dont_know", "accepted", "rejected", "spent", "removed")


class Rebuild:
    """One project on its way back. Should this process die, the sweep clears it away."""

    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        self.project, self.state, self.token = project, state, secrets.token_hex(8)
        self.written: Counter[str] = Counter()
        self.closed, self.fields = bytearray(), state.fields
        sizes = {"members": state.counts.members, "items": state.counts.items}
        self.step("begin", life_ms=work.HOLD_MS, secret=state.fields.get("secret"), **sizes)
        projects.register(project)

    def step(self, step: str, /, **args: object) -> Any:
        return self.project.run("restore", token=self.token, step=step, **args)

    def add(self, frame: frames.Frame) -> None:
        match frame:
            case frames.ProjectFrame(_, fields):
                self.fields = fields  # Those of an earlier format are migrated once they are read.
            case frames.ValueFrame("closed", data):
                self.closed += data
            case frames.ValueFrame(name, data):
                self.step("piece", name=name, offset=self._advance(name, len(data)), piece=data)
            case frames.PredictionsFrame(model, data):
                key = f"predicted:{model}"
                self.step("piece", name=key, offset=self._advance(key, len(data)), piece=data)
            case frames.MembersFrame(rows):
                first = self._advance("members", len(rows))
                self.step("members", first=first, rows=rows)
            case frames.ItemsFrame(rows):
                first = self._advance("items", len(rows))
                self.step("fields", hash="items", fields=dict(enumerate(rows, first)))
                ids = {item.id: index for index, item in enumerate(pool.decode(rows), first)}
                self.step("fields", hash="ids", fields=ids)
            case frames.EventsFrame(rows):
                for part in chunks(rows, events.EVENTS_PER_SCRIPT):
                    self.step("events", position=self._advance("events", len(part)), entries=part)
            case frames.QueriesFrame(rows):
                for some in chunks(rows, events.EVENTS_PER_SCRIPT):
                    self.step("queries", rows=some)
            case frames.TableFrame(rows, name):
                self.step("fields", hash=name, fields=dict(rows))
            case frames.AuditFrame(rows):
                self.step("audit", rows=rows)

    def complete(self) -> None:
        """Check the rebuilt counts, and leave each item open or closed as it was."""
        project, counts = self.project, self.state.counts
        for name, count in zip(REBUILT, project.redis.hmget(project.key(), REBUILT), strict=True):
            if int(count or 0) != getattr(counts, name):
                raise frames.damaged(f"its log does not add up to its count of {name}")
        closed = _set_bits(project.redis.get(project.key("closed")) or b"")
        wanted = _set_bits(self.closed)
        wanted = wanted[wanted < counts.items]  # The rest belonged to an import under way.
        changes = {"close": np.setdiff1d(wanted, closed), "open": np.setdiff1d(closed, wanted)}
        for step, items in changes.items():
            for part in chunks(items.tolist(), CHUNK // 2):
                self.step(step, items=part)

    def renew(self) -> None:
        self.step("renew", life_ms=work.HOLD_MS)

    def expose(self) -> None:
        self.step("expose", fields=self.fields)

    def _advance(self, what: str, count: int) -> int:
        self.written[what] += count
        return self.written[what] - count


def _set_bits(bitmap: bytes | bytearray) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(bitmap, np.uint8)))
