"""The formats in which a table can be written."""

from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Final

from whoknows.errors import InvalidInput
from whoknows.formats.table import Table


@dataclass(frozen=True)
class Writer:
    media_type: str
    extension: str
    """Without the dot."""
    function: str
    """Named, not imported, so that nobody pays for a library that their format does not use."""


WRITERS: Final = {
    "csv": Writer("text/csv; charset=utf-8", "csv", "delimited:write"),
    "jsonl": Writer("application/x-ndjson", "jsonl", "records:write_lines"),
    "parquet": Writer("application/vnd.apache.parquet", "parquet", "parquet:write"),
    "xlsx": Writer(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx", "excel:write"
    ),
}


def write(format: str, table: Table) -> Iterator[bytes]:
    """The table as a stream. A table that the format cannot hold fails before the first bytes."""
    if format not in WRITERS:
        raise InvalidInput(f"There is no format {format!r:.40}. Use one of {', '.join(WRITERS)}.")
    chunks: Iterator[bytes] = resolve_name(f"whoknows.formats.{WRITERS[format].function}")(table)
    return chunks
