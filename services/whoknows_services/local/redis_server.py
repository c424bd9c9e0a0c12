"""Finding a Redis server, or installing one, and how to run it so that it loses nothing."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from whoknows.domain.limits import MIB, OLDEST_REDIS
from whoknows.errors import Unavailable

# More than the largest script appends, so that Redis does not exit again at once.
ROOM = 4 * MIB


def find(announce: Callable[[str], None]) -> str:
    """A server on PATH, or else conda-forge's, which is installed once into the user's cache."""
    for name in ("redis-server", "valkey-server"):
        if (path := shutil.which(name)) and _is_recent(path):
            return path
    prefix = user_cache_path("whoknows", ensure_exists=True) / "redis"
    installed = str(prefix / "bin" / "redis-server")
    with FileLock(prefix.with_suffix(".lock")):
        if not _is_recent(installed):
            announce(f"Installing Redis from conda-forge into {prefix}")
            try:
                asyncio.run(_install(prefix))
            except Exception as error:
                raise Unavailable(
                    f"found no Redis {OLDEST_REDIS} or newer, and could not install one "
                    f"({str(error).partition(chr(10))[0]}); run `brew install redis` or "
                    "`apt install redis-server`, or set WHOKNOWS_REDIS_URL"
                ) from None
    return installed


def command(server: str, folder: Path, socket: Path) -> list[str]:
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 700,
        "dir": folder,
        "logfile": "redis.log",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
    }
    return [
        server,
        *(part for name, value in options.items() for part in (f"--{name}", str(value))),
    ]


def disk_trouble(folder: Path) -> str | None:
    """Redis exits when it cannot write an answer, and its own log lies on the same disk."""
    probe = folder / "probe"
    try:
        probe.write_bytes(os.urandom(ROOM))  # Zeros would take no room on a disk that compresses.
    except OSError as error:
        return f"the disk of {folder} takes no writes ({error.strerror}); make room on it"
    finally:
        with suppress(OSError):
            probe.unlink()
    return None


def _is_recent(server: str) -> bool:
    try:
        banner = subprocess.run([server, "--version"], capture_output=True, text=True).stdout
    except OSError:
        return False
    version = re.search(r"v=(\d+)\.", banner)
    return version is not None and int(version[1]) >= OLDEST_REDIS


async def _install(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    wanted = [f"redis-server >={OLDEST_REDIS}"]
    records = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)
