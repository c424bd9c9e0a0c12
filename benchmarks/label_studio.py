"""Running Label Studio, from a venv of its own, offline and on loopback."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path

import httpx

OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def label_studio(
    venv: Path, folder: Path, variables: Mapping[str, str] | None = None
) -> Iterator[httpx.Client]:
    """A client with the owner's token, which stays the same for a second start on the folder."""
    port, token = free_port(), sha1(str(folder).encode()).hexdigest()
    command = [
        *(str(venv / "bin/label-studio"), "start", "--no-browser", "--data-dir", str(folder)),
        *("--internal-host", "127.0.0.1", "--port", str(port), "--enable-legacy-api-token"),
        *("--username", "owner@example.org", "--password", token, "--user-token", token),
    ]
    environment = os.environ | OFFLINE | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    log = folder / "label-studio.log"
    with (
        log.open("w") as out,
        subprocess.Popen(
            command, env=environment | dict(variables or {}), stdout=out, stderr=out
        ) as server,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Token {token}"},
            timeout=900,
            trust_env=False,
        ) as client,
    ):
        try:
            deadline = time.monotonic() + 600
            while not _answers(client):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Label Studio did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.05)
            yield client
        finally:
            server.terminate()


def _answers(client: httpx.Client) -> bool:
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False
