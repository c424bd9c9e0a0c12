"""Whether a Redis may be trusted with answers."""

import logging
from typing import Any

from redis import exceptions

from whoknows.domain.limits import OLDEST_REDIS
from whoknows.errors import InvalidInput
from whoknows.store import projects
from whoknows.store.connection import Store
from whoknows.store.redis import address
from whoknows.store.redis.servers import FAILURES

log = logging.getLogger(__name__)


def check_at_start(store: Store) -> None:
    """Refuse a store that is unfit, and warn of a weak one. One that is down raises as usual."""
    address.of_broker(store.settings)
    try:
        check(store)
    except FAILURES as error:
        if isinstance(error.__cause__ or error, exceptions.AuthenticationError):
            raise InvalidInput("Redis refuses the user or password in WHOKNOWS_REDIS_URL") from None
        raise
    for fsync in {_fsync(server) for server in store.servers.primaries()} - {"always"}:
        log.warning(
            "Redis's appendfsync is %s; a power cut can lose answers unless it is `always`",
            fsync or "hidden",
        )


def check(store: Store) -> None:
    """Goes by INFO, as hosted servers often forbid CONFIG."""
    for server in store.servers.primaries():
        try:
            info = server.info()
        except exceptions.NoPermissionError:
            raise InvalidInput("Redis forbids INFO; add `+info` to this user's ACL") from None
        if fault := fault_of(info, store.servers.address.kind == "cluster"):
            raise InvalidInput(fault)
    if store.stamp_format():
        list(projects.read_all(store))  # Reading a project migrates it.


def fault_of(info: dict[str, Any], as_cluster: bool) -> str | None:
    if int(str(version := info["redis_version"]).partition(".")[0]) < OLDEST_REDIS:
        return f"Redis {version} is too old; use Redis or Valkey {OLDEST_REDIS} or newer"
    if info.get("redis_mode", info.get("server_mode")) == "sentinel":
        return "this Redis is a Sentinel; start WHOKNOWS_REDIS_URL with redis+sentinel://"
    if info.get("cluster_enabled") and not as_cluster:
        return "this Redis is part of a cluster; start WHOKNOWS_REDIS_URL with redis+cluster://"
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        return f"Redis may evict answers ({policy}); set `maxmemory-policy noeviction`"
    if not info.get("aof_enabled"):
        return (
            "Redis would lose answers in a crash; while it runs, send it `CONFIG SET appendonly "
            "yes appendfsync always`, then `CONFIG REWRITE`, and do not restart it until `INFO "
            "persistence` shows no rewrite in progress or scheduled. If you just edit its file and "
            "restart, it loses all its data"
        )
    return None


def _fsync(server: Any) -> str | None:
    try:
        found: str | None = server.config_get("appendfsync").get("appendfsync")
    except exceptions.ResponseError:
        return None
    return found
