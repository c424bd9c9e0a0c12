"""Writing CSV as RFC 4180 has it. Column by column, this is far faster than the `csv` module."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

import msgspec

from whoknows.formats.codecs.formulas import escape
from whoknows.formats.table import Table

_BOOLEANS: Final = {True: "true", False: "false", None: ""}
_SPECIAL: Final = ',"\r\n'
_needs_quotes: Final = re.compile(f"[{_SPECIAL}]").search


def write(table: Table) -> Iterator[bytes]:
    yield _lines([_cells("text", [column.name for column in table.columns])])
    for batch in filter(None, table.batches):
        columns = zip(table.columns, zip(*batch, strict=True), strict=True)
        yield _lines(zip(*(_cells(c.kind, values) for c, values in columns), strict=True))


def _cells(kind: str, values: Sequence[Any]) -> list[str]:
    if values[0] is None and values.count(None) == len(values):
        return [""] * len(values)
    if kind == "boolean":
        return list(map(_BOOLEANS.__getitem__, values))
    if kind == "text":
        # Most text starts with a letter or a digit, and that test is far cheaper than a call.
        texts = ["" if not v else v if v[0].isalnum() else escape(v) for v in values]
    elif kind == "json":
        texts = list(map(_json_cell, values))
    else:
        return ["" if value is None else str(value) for value in values]
    if not any(map("".join(texts).__contains__, _SPECIAL)):
        return texts
    return ['"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text for text in texts]


def _json_cell(value: Any) -> str:
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else msgspec.json.encode(value).decode()


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    """A lone blank cell is quoted, as readers pass over an empty line."""
    return "".join([(line or '""') + "\r\n" for line in map(",".join, rows)]).encode()
