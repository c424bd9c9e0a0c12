"""Installs a package from conda-forge. It is run as a script, with py-rattler on its path."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def install_package(wanted: str, prefix: str) -> None:
    records = await solve(["conda-forge"], [wanted], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_package(*sys.argv[1:]))
