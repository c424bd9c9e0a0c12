"""JSON and JSON Lines: a list of objects, or one object a line."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from types import SimpleNamespace
from typing import Any, Final

import msgspec

from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.source import Row, Sheet, Source
from whoknows.formats.table import Table
from whoknows.limits import COLUMNS

Records = Callable[[], Iterator[tuple[int, dict[str, Any]]]]

_WRAPPERS: Final = ("items", "data", "records", "rows", "tasks", "examples", "results")
"""The keys under which an object holds its list. The first is the REST body's."""
_HEAD: Final = 1 << 16


def read_records(source: Source) -> tuple[str, Records]:
    """The file's format, which its content decides, and its objects."""
    with source.open_text() as text:
        head = text.read(_HEAD).lstrip()
    if not head:
        raise InvalidInput(f"{source.name} is empty.")
    if head.startswith("["):
        return "json", lambda: _in_document(source, "item")
    if wrapper := _wrapper(head):
        return "json", lambda: _in_document(source, f"{wrapper}.item")
    if head.partition("\n")[0].strip() == "{":
        return "json", lambda: _in_document(source, "")
    return "jsonl", lambda: _in_lines(source)


def _wrapper(head: str) -> str | None:
    """The key that holds the records, if the file is one object around a list of them."""
    import ijson

    found = None
    try:
        for path, event, _ in ijson.parse(head.encode(), multiple_values=True):
            if path == "" and event == "start_map" and found is not None:
                return None
            if path == "" and event == "start_map":
                found = ""
            name, _, rest = path.partition(".")
            if not found and name in _WRAPPERS and rest == "item" and event != "number":
                found = name
    except ijson.JSONError:
        pass  # The head ends anywhere. A real fault is reported when the file is read.
    return found or None


def _as_record(number: int, value: Any) -> tuple[int, dict[str, Any]]:
    if isinstance(value, dict):
        return number, value
    if isinstance(value, str):
        return number, {"text": value}
    raise InvalidInput(f"Row {number} should be a JSON object, not {value!r:.60}.")


def _in_lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(source.lines(), 1):
        try:
            yield number, decode(line)
        except (msgspec.DecodeError, RecursionError):
            if not line.isspace():
                yield _as_record(number, _lenient(number, line))


def _lenient(number: int, line: str) -> Any:
    """Python writes NaN, which is not JSON. Reading it lets the error name its column."""
    try:
        return json.loads(line.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except (RecursionError, ValueError):
        cause = "it is nested too deeply or holds too long a number"
    raise InvalidInput(f"Row {number} is not valid JSON: {cause}.")


def _in_document(source: Source, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    import ijson

    number = 0
    with source.open_text() as text:
        utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
        try:
            values = ijson.items(utf8, path, use_float=True, multiple_values=True)
            for number, value in enumerate(values, 1):
                yield _as_record(number, value)
        except ijson.JSONError as error:
            detail = error.args[0]
            detail = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
            cause = " ".join(" ".join(detail.splitlines()[:2]).split())
            raise InvalidInput(f"Row {number + 1} is not valid JSON: {cause}") from None


def first_records(records: Records, count: int = 100) -> list[dict[str, Any]]:
    return [record for _, record in islice(records(), count)]


def as_sheet(format: str, records: Records) -> Sheet:
    """Objects as a table. Any of them may bring a new key, so this reads them all once."""
    seen: dict[str, Any] = {}
    for number, record in records():
        seen.update(record)
        if len(seen) > COLUMNS:
            raise TooLarge(f"By row {number} the file has over {COLUMNS:,} different keys.")
    names = list(seen)

    def rows() -> Iterator[Row]:
        return ((number, list(map(record.get, names))) for number, record in records() if record)

    return Sheet(format, names, rows)


def write_lines(table: Table) -> Iterator[bytes]:
    names = [column.name for column in table.columns]
    encode = msgspec.json.Encoder().encode_lines
    for batch in table.batches:
        yield encode([dict(zip(names, row, strict=True)) for row in batch])
