"""Programs that the tests take from conda-forge."""

import asyncio

import rattler
from filelock import FileLock
from platformdirs import user_cache_path


def conda_tool(name, version=""):
    """It is installed once into the user's cache."""
    prefix = user_cache_path("whoknows", ensure_exists=True) / f"{name}{version}"
    wanted = f"{name} =={version}" if version else name

    async def install():
        platform = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [wanted], virtual_packages=platform)
        await rattler.install(records, prefix, show_progress=False)

    with FileLock(f"{prefix}.lock"):
        if not (prefix / "bin" / name).exists():
            asyncio.run(install())
    return prefix / "bin" / name
