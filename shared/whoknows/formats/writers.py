"""The formats in which a table can be written."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Final

from whoknows.errors import InvalidInput
from whoknows.formats.table import Table

WRITERS: Final = {
    "csv": "csv_writer",
    "jsonl": "json_rows",
    "parquet": "parquet_writer",
    "xlsx": "excel_writer",
}
"""From a format to the codec whose `write` makes it."""
WITH_LISTS: Final = ("jsonl", "parquet")
MEDIA_TYPES: Final = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xml": "application/xml",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write(format: str, table: Table) -> Iterator[bytes]:
    """The table as a stream. A table that the format cannot hold fails before the first bytes."""
    if format not in WRITERS:
        raise InvalidInput(f"There is no format {format!r:.40}. Use one of {', '.join(WRITERS)}.")
    function = resolve_name(f"whoknows.formats.codecs.{WRITERS[format]}:write")
    chunks: Iterator[bytes] = function(table)
    return chunks
