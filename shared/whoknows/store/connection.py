"""The way in to Redis, for everything but the labelers' loop (see serving.py)."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import redis
from redis import exceptions

from whoknows import tokens
from whoknows.errors import InvalidInput
from whoknows.settings import Settings
from whoknows.store import keys, scripts
from whoknows.store.scripts import Arg

T = TypeVar("T")
Notify = Callable[[str, str], None]
"""Sends the named task for a project."""

# Long enough for an fsync on a busy disk, short enough for a labeler to get a quick 503.
TIMEOUT = 3.0
# How many records one command or script touches, which keeps it to a few milliseconds.
CHUNK = 1000

# RESP2 gives every reply the same shape on every version of redis-py.
OPTIONS: dict[str, Any] = {
    "protocol": 2,
    "socket_timeout": TIMEOUT,
    "socket_connect_timeout": TIMEOUT,
}

OUTAGES = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.ClusterDownError,
    exceptions.TryAgainError,
)
# A failing disk, a script that runs too long, and too few replicas.
OUTAGE_CODES = ("MISCONF ", "BUSY ", "NOREPLICAS ")


class Store:
    def __init__(self, settings: Settings, notify: Notify) -> None:
        self.settings, self.notify = settings, notify
        try:
            self.redis: Any = redis.from_url(settings.require_redis_url(), **OPTIONS)
        except ValueError as error:
            raise InvalidInput(f"WHOKNOWS_REDIS_URL: {error}") from None

    def project(self, id: str) -> "Project":
        if not re.fullmatch(tokens.PROJECT_ID, id):
            raise scripts.refusal("no_project")
        return Project(self, id)

    def projects(self) -> list["Project"]:
        return [Project(self, id.decode()) for id in self.redis.sscan_iter(keys.PROJECTS)]

    def now(self) -> int:
        """Redis's time in ms, the one clock that every process goes by."""
        seconds, microseconds = self.redis.time()
        return int(seconds * 1000 + microseconds // 1000)

    def check_format(self) -> None:
        """Stamp an empty store with this version's format, and refuse a newer one."""
        self.redis.set(keys.FORMAT, keys.FORMAT_VERSION, nx=True)
        if (found := int(self.redis.get(keys.FORMAT))) > keys.FORMAT_VERSION:
            raise InvalidInput(
                f"the data has format {found}, and this whoknows reads up to "
                f"{keys.FORMAT_VERSION}; upgrade whoknows"
            )


@dataclass(frozen=True)
class Project:
    """One project's part of the store. It may not exist: its scripts say so."""

    store: Store
    id: str

    @property
    def redis(self) -> Any:
        return self.store.redis

    def key(self, *suffix: str | int) -> str:
        return ":".join([keys.project_hash(self.id), *map(str, suffix)])

    def run(self, name: str, *args: Arg) -> Any:
        script = scripts.load(name)
        with scripts.refusals():
            try:
                tasks, result = self.redis.evalsha(script.sha, 1, self.key(), *args)
            except exceptions.NoScriptError:
                tasks, result = self.redis.eval(script.source, 1, self.key(), *args)
        for task in tasks:
            self.store.notify(task.decode(), self.id)
        return result

    def fields(self, suffix: str, names: Sequence[Arg]) -> list[bytes | None]:
        """Many fields of one hash, read a chunk at a time."""
        key = self.key(suffix)
        return [value for part in chunks(names) for value in self.redis.hmget(key, part)]


def is_outage(error: exceptions.RedisError) -> bool:
    """Whether Redis cannot serve just now, as opposed to this program having asked wrongly."""
    return isinstance(error, OUTAGES) or any(code in str(error) for code in OUTAGE_CODES)


def chunks(values: Sequence[T], size: int = CHUNK) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def flat(groups: Iterable[Iterable[Arg]]) -> list[Arg]:
    return [value for group in groups for value in group]


def as_dict(pairs: Sequence[bytes]) -> dict[str, str]:
    """A hash as a script returns it."""
    return {k.decode(): v.decode() for k, v in zip(pairs[::2], pairs[1::2], strict=True)}


def to_millionths(money: float) -> int:
    return round(money * 1e6)


def from_millionths(count: int) -> float:
    return count / 1e6
