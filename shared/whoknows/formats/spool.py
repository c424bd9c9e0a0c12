"""Values put aside on disk, for a format that must know its whole table before it starts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

import msgspec


@contextmanager
def spooled(values: Iterable[Any]) -> Iterator[Iterator[Any]]:
    """Use up `values` now, and give them back one by one."""
    with TemporaryFile() as file:
        for value in values:
            file.write(msgspec.json.encode(value) + b"\n")
        file.seek(0)
        yield map(msgspec.json.decode, file)
