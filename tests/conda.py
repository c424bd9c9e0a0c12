"""Programs that the tests take from conda-forge."""

import asyncio

from filelock import FileLock
from platformdirs import user_cache_path

from whoknows_services.local.conda_forge import install_package


def conda_tool(name, version=""):
    """It is installed once into the user's cache."""
    prefix = user_cache_path("whoknows", ensure_exists=True) / f"{name}{version}"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "bin" / name).exists():
            asyncio.run(install_package(f"{name} =={version}" if version else name, str(prefix)))
    return prefix / "bin" / name
