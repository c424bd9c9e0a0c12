"""The way in to Redis, for everything but the labelers' loop (see serving.py)."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from redis import exceptions

from whoknows.domain import tokens
from whoknows.errors import InvalidInput
from whoknows.settings import Settings
from whoknows.store import keys, scripts
from whoknows.store.redis import address
from whoknows.store.redis.replication import Exchange, Replicas, WatchedReplicas, evaluating
from whoknows.store.redis.servers import Servers, is_outage
from whoknows.store.scripts import Arg

T = TypeVar("T")
Notify = Callable[[str, str], None]
"""Sends the named task for a project."""
Deputy = Callable[[Any], AbstractContextManager[object]]
"""Has another process run a `work.Renewal` too, for as long as the block runs."""

# How many records one command or script touches, which keeps it to a few milliseconds.
CHUNK = 1000


class Store:
    def __init__(self, settings: Settings, notify: Notify, deputy: Deputy = nullcontext) -> None:
        self.settings, self.notify, self.deputy = settings, notify, deputy
        where = address.of_store(settings)
        self.servers = Servers(where)
        self.replicas = Replicas(settings.replicas)
        if where.kind == "sentinel" and settings.replicas != 0:
            self.replicas = WatchedReplicas(settings.replicas or 1, self.servers.vouch)

    @property
    def redis(self) -> Any:
        """For reads, and for writes that a failover may lose."""
        return self.servers.client

    def read(self, command: str, key: str, *args: Arg) -> Any:
        """One command's reply as it comes. redis-py takes longer to tidy a stream's."""

        def exchange() -> Exchange:
            return (yield [(command, key, *args)])

        return self.carry(exchange(), key)

    def write(self, command: str, key: str, *args: Arg) -> Any:
        """One command whose effect, like a script's, has reached the replicas when it returns."""
        return self.carry(self.replicas.confirming([(command, key, *args)], key), key)

    def carry(self, exchange: Exchange, key: str) -> Any:
        """Hold an exchange with this key's primary, and return its one reply."""
        pool = self.servers.primary(key).connection_pool
        try:
            (reply,) = _carry(exchange, pool)
            if isinstance(reply, Exception):
                raise reply
        except exceptions.RedisError as error:
            if is_outage(error):  # The idle connections lead to the same server.
                pool.disconnect(inuse_connections=False)
                self.servers.rediscover()
            raise
        return reply

    def project(self, id: str) -> "ProjectStore":
        if not re.fullmatch(tokens.PROJECT_ID, id):
            raise scripts.refusal("no_project")
        return ProjectStore(self, id)

    def projects(self) -> list["ProjectStore"]:
        return [ProjectStore(self, id.decode()) for id in self.redis.sscan_iter(keys.PROJECTS)]

    def now(self) -> int:
        """Redis's time in ms, the one clock that every process goes by."""
        seconds, microseconds = self.redis.time()
        return int(seconds * 1000 + microseconds // 1000)

    def probe(self) -> None:
        """Raise unless every server takes a write just now, and passes it on to its replicas."""
        for key in self.servers.one_key_each():
            self.write("SET", key, "", "PX", 1)

    def stamp_format(self) -> bool:
        """Refuse a newer format. Stamp an older one, and say so: no older release may start."""
        if (found := int(self.redis.get(keys.FORMAT) or 0)) < keys.FORMAT_VERSION:
            self.redis.set(keys.FORMAT, keys.FORMAT_VERSION)
        elif found > keys.FORMAT_VERSION:
            raise InvalidInput(
                f"the data has format {found}, and this whoknows reads up to "
                f"{keys.FORMAT_VERSION}; upgrade whoknows"
            )
        return found < keys.FORMAT_VERSION


@dataclass(frozen=True)
class ProjectStore:
    """One project's part of the store. It may not exist: its scripts say so."""

    store: Store
    id: str

    @property
    def redis(self) -> Any:
        return self.store.redis

    def key(self, *suffix: str | int) -> str:
        return ":".join([keys.project_hash(self.id), *map(str, suffix)])

    def run(self, name: str, /, **args: object) -> Any:
        script = scripts.load(name)
        replicas = self.store.replicas if script.writes else None
        with scripts.refusals():
            exchange = evaluating([(script, (self.key(), scripts.pack(args)))], replicas)
            tasks, result = self.store.carry(exchange, self.key())
        for task in tasks:
            self.store.notify(task.decode(), self.id)
        return result

    def fields(self, suffix: str, names: Sequence[Arg]) -> list[bytes | None]:
        """Many fields of one hash, read a chunk at a time."""
        key = self.key(suffix)
        return [value for part in chunks(names) for value in self.redis.hmget(key, part)]


def _carry(exchange: Exchange, pool: Any) -> list[Any]:
    connection = pool.get_connection()
    try:
        step = next(exchange)
        while True:
            if callable(step):
                step((connection.host, connection.port))
                step = next(exchange)
                continue
            connection.send_packed_command(connection.pack_commands(step))
            step = exchange.send([_reply(connection) for _ in step])
    except StopIteration as end:
        return list(end.value)
    except BaseException:
        connection.disconnect()  # Replies may be left unread.
        raise
    finally:
        pool.release(connection)


def _reply(connection: Any) -> Any:
    try:
        return connection.read_response()
    except exceptions.ResponseError as error:
        return error


def chunks(values: Sequence[T], size: int = CHUNK) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def as_text(fields: Mapping[str, object]) -> dict[str, str]:
    """For a script to store as it is. Lua holds only 53 bits of a number."""
    return {name: str(value) for name, value in fields.items()}


def as_dict(pairs: Sequence[bytes]) -> dict[str, str]:
    """A hash as a script returns it."""
    return {k.decode(): v.decode() for k, v in zip(pairs[::2], pairs[1::2], strict=True)}
