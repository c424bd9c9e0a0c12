"""Background work: the locks that keep runs apart, and the claims on guesses."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from whoknows.domain.tasks import TASKS
from whoknows.errors import Unavailable
from whoknows.store import keys, scripts
from whoknows.store.connection import ProjectStore, Store

if TYPE_CHECKING:
    from whoknows.learning.verification import Judgement

log = logging.getLogger(__name__)

# A dead worker's lock or claim is free again after this long. A live one renews it in a fifth.
HOLD_MS = 10_000
RENEW_SECONDS = HOLD_MS / 5000
# A message that no worker has taken is sent again after this long: soon where its queue is empty,
# and seldom where it may just be waiting its turn.
MESSAGE_LOST_MS, MESSAGE_LATE_MS = 3_000, 60_000
# Labels that no plan has replaced for this long are put into the append-only file.
QUIET_MS = 30_000
INACTIVE_MS = 15 * 60_000


@dataclass(frozen=True)
class Lock:
    """Scripts that write under a lock check its token, so a stalled holder can do no harm."""

    project: ProjectStore
    name: str
    token: str

    @classmethod
    def new(cls, project: ProjectStore, name: str) -> "Lock":
        return cls(project, name, secrets.token_hex(8))

    def run(self, script: str, /, **args: object) -> Any:
        return self.project.run(script, lock=self.name, token=self.token, **args)

    @property
    def exclusive(self) -> bool:
        """False for a task that many run at once, whose lock is never taken."""
        return self.name not in TASKS or TASKS[self.name].exclusive

    def take(self) -> bool:
        return bool(self.run("lock", life_ms=HOLD_MS))

    @property
    def renewal(self) -> "Renewal":
        args = {"lock": self.name, "token": self.token, "life_ms": HOLD_MS, "renewing": True}
        return Renewal(self.project.id, "lock", args)

    def finish(self, error: str = "", *, lasting: bool = True) -> None:
        """An error that is not `lasting`, such as an outage, does not lengthen the pause."""
        self.run("finish", exclusive=self.exclusive, error=error, lasting=lasting)


class Renewal(NamedTuple):
    """What keeps a lock or a claim, as plain data, so that another process can run it too."""

    project: str
    script: str
    args: dict[str, Any]

    def run(self, store: Store) -> None:
        store.project(self.project).run(self.script, **self.args)


@contextmanager
def keeping(store: Store, renewal: Renewal) -> Iterator[None]:
    """Keep a lock or a claim for as long as the block runs."""
    with store.deputy(renewal), renewing(partial(renewal.run, store)):
        yield


@contextmanager
def renewing(renew: Callable[[], object]) -> Iterator[None]:
    """Call this from a thread, often enough to keep a lock, for as long as the block runs."""
    ended = threading.Event()

    def keep() -> None:
        while not ended.wait(RENEW_SECONDS):
            try:
                renew()
            except Exception as error:  # The block itself meets the same fault, and reports it.
                log.warning("could not renew a lock: %s", error)

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def items_lock(project: ProjectStore, patience: float) -> Iterator[Lock]:
    """Items are added by one import at a time, as each stages them past the end of the pool."""
    lock, deadline = Lock.new(project, "items"), time.monotonic() + patience
    while not lock.take():
        if time.monotonic() > deadline:
            raise Unavailable("another import into this project is still running")
        time.sleep(0.02)
    try:
        with keeping(project.store, lock.renewal):
            yield lock
    finally:
        lock.finish()


def note_fault(project: ProjectStore, tasks: Sequence[str], error: str) -> None:
    project.run("note_fault", tasks=tasks, error=error)


def claim_guesses(project: ProjectStore, count: int) -> list[int]:
    """The ordinals of the oldest guesses that no other worker is verifying."""
    return [int(ordinal) for ordinal in project.run("claim_guesses", count=count, life_ms=HOLD_MS)]


def claim_renewal(project: ProjectStore, ordinals: Sequence[int]) -> Renewal:
    return Renewal(project.id, "claim_guesses", {"ordinals": ordinals, "life_ms": HOLD_MS})


def record_verdicts(project: ProjectStore, verdicts: "dict[int, Judgement]") -> None:
    project.run("judge", verdicts=[(ordinal, *map(int, j)) for ordinal, j in verdicts.items()])


def begin_sweep(store: Store, seconds: float) -> bool:
    """Give a sign of life. False where another worker has swept in the last half of the seconds."""
    args = scripts.pack({"rest_ms": round(seconds * 500)})
    return bool(store.redis.eval(scripts.load("begin_sweep").source, 1, keys.SWEPT_AT, args)[1])


def sweep(project: ProjectStore, waiting: Mapping[str, int], quiet_ms: int = QUIET_MS) -> None:
    """`waiting` holds the length of each task's queue."""
    patience = {task: MESSAGE_LATE_MS if n else MESSAGE_LOST_MS for task, n in waiting.items()}
    project.run("sweep", inactive_ms=INACTIVE_MS, lost_ms=patience, quiet_ms=quiet_ms)
