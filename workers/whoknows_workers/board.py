"""What each pool process of a worker is doing, in memory that all of its processes share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
import psutil
from billiard.process import current_process
from billiard.sharedctypes import RawArray

from whoknows.store.work import Renewal

# An entry has at most two renewals, and the longest names one batch of guesses.
ENTRY_BYTES = 2048


class Entry(msgspec.Struct):
    pid: int
    project: str
    renewals: list[Renewal]


class Board:
    """Each process writes only its own row. There is no lock, as its holder might be killed."""

    def __init__(self, processes: int) -> None:
        self._rows = [RawArray("c", ENTRY_BYTES) for _ in range(processes)]
        self._closing = RawArray("b", 1)
        self._own: Entry | None = None

    def close(self) -> None:
        """The worker is stopping."""
        self._closing[0] = 1

    def has_room(self) -> bool:
        """Whether a process is free for whatever comes, and the worker is not stopping."""
        return not self._closing[0] and len(list(self.entries())) < len(self._rows)

    @contextmanager
    def working_on(self, project: str) -> Iterator[int]:
        """Gives the number of processes that work on this project, this one included."""
        self._post(Entry(os.getpid(), project, []))
        try:
            yield sum(entry.project == project for entry in self.entries())
        finally:
            self._post(None)

    @contextmanager
    def holding(self, renewal: Renewal) -> Iterator[None]:
        before = self._own
        assert before is not None
        self._post(Entry(before.pid, before.project, [*before.renewals, renewal]))
        try:
            yield
        finally:
            self._post(before)

    def entries(self) -> Iterator[Entry]:
        """Of the processes that run. A row that is empty or half written does not decode."""
        for row in self._rows:
            with suppress(msgspec.DecodeError, psutil.Error):
                entry = msgspec.json.decode(row.value, type=Entry)
                status = psutil.Process(entry.pid).status()
                if status not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
                    yield entry

    def _post(self, entry: Entry | None) -> None:
        self._own = entry
        row = self._rows[current_process().index]  # type: ignore[attr-defined]
        row.value = msgspec.json.encode(entry) if entry else b""
