"""JSON and JSON Lines: a list of objects, or one object a line."""

import mmap
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import Any, Final

import msgspec
from msgspec import Raw

from whoknows.domain.limits import COLUMNS, MIB
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.names import listed
from whoknows.formats.reading import OpenOption, Unclear
from whoknows.formats.source import InputFile, Row, Sheet
from whoknows.formats.table import Table

Values = Callable[[], Iterator[tuple[int, Any]]]
"""Each row's number and its JSON, not yet decoded."""

_WRAPPERS: Final = ("items", "data", "records", "rows", "tasks", "examples", "results")
"""The keys under which an object holds its list. The first is the REST body's."""
_VALUE_BYTES: Final = 32
"""About the least that a value takes in memory, however short it is written."""
_NAN: Final = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN')
_decode: Final = msgspec.json.Decoder(dict[str, Any]).decode


class NoTable(InvalidInput):
    """Valid JSON that lists no objects."""


def read(source: InputFile) -> Sheet:
    with source.open_text() as text:
        head = text.read(MIB).lstrip()
    if not head:
        raise InvalidInput(f"{source.name} is empty.")
    values: Values
    if re.match(r"\{[^\r\n]*\}\s*[\r\n]\s*\{", head):
        format, values = "jsonl", lambda: enumerate(source.lines(), 1)
    else:
        format, values = "json", _document(source)

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in values():
            try:
                record = _decode(value)
            except (msgspec.DecodeError, RecursionError):
                record = _unusual(number, value)
            if record:
                yield number, record

    seen: dict[str, Any] = {}
    for number, record in records():  # Any object may bring a new key.
        seen.update(record)
        if len(seen) > COLUMNS:
            raise TooLarge(f"By row {number} the file has over {COLUMNS:,} different keys.")
    names = list(seen)

    def rows() -> Iterator[Row]:
        return ((number, list(map(record.get, names))) for number, record in records())

    return Sheet(format, names, rows)


def _unusual(number: int, value: Any) -> dict[str, Any]:
    """A blank line, a bare text, or a line with NaN or with the mark of a file that was joined."""
    json = value.encode().removeprefix(BOM_UTF8) if isinstance(value, str) else bytes(value)
    try:
        record = msgspec.json.decode(_without_nan(json.strip() or b"{}"))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"Row {number} is not valid JSON: {_cause(error)}.") from None
    if not isinstance(record, dict | str):
        raise InvalidInput(f"Row {number} should be a JSON object, not {record!r:.60}.")
    return {"text": record} if isinstance(record, str) else record


def _without_nan(json: Any) -> Any:
    """Python writes a blank of pandas as NaN, which is not JSON."""
    return json if json.find(b"NaN", 0) < 0 else _NAN.sub(lambda found: found[1] or b"null", json)


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    cause = str(error).removeprefix("JSON is malformed: ")
    return cause.replace("Input data was truncated", "it is cut short, or so is a character in it")


def _document(source: InputFile) -> Values:
    """The text goes to a mapped file, which is cut into rows without being decoded or copied."""
    with source.open_text() as text, TemporaryFile() as file:
        weight = 0
        for block in iter(partial(text.read, MIB), ""):
            file.write(block.encode())
            source.check_expansion(weight := weight + _VALUE_BYTES * sum(map(block.count, ",[{")))
        file.flush()
        json = _without_nan(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    try:
        entries = msgspec.json.Decoder(list[Raw] | dict[str, Raw]).decode_lines(json)
        if len(entries) == 1 and isinstance(entries[0], dict):
            entries = [_unwrapped(source, entries[0])]
    except msgspec.ValidationError:
        raise InvalidInput(f"{source.name} should hold a list of JSON objects.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        at = re.search(r"\(byte (\d+)\)", str(error))
        line = json[: int(at[1])].count(b"\n") + 1 if at else None
        where = f"Line {line}" if line else source.name
        raise InvalidInput(f"{where} is not valid JSON: {_cause(error)}.") from None
    rows = [
        row
        for entry in entries
        for row in (entry if isinstance(entry, list) else [msgspec.json.encode(entry)])
    ]

    def values() -> Iterator[tuple[int, Any]]:
        number = 0
        source.meter = lambda: number / max(len(rows), 1)
        for number, row in enumerate(rows, 1):
            yield number, row

    return values


def _unwrapped(source: InputFile, lone: dict[str, Raw]) -> list[Raw] | dict[str, Raw]:
    """The list that a lone object stands around, or else the object itself if it is one item."""
    starts = {key: re.sub(rb"\s", b"", memoryview(raw)[:200])[:2] for key, raw in lone.items()}
    is_task = any(starts.get(key, b"")[:1] == b"{" for key in ("data", "task", "fields"))
    shown = ("text", "image", "audio", *source.options.text, *source.options.field)
    is_item = any(starts.get(key, b"")[:1] == b'"' for key in shown)
    one_line = source.name.lower().endswith("jsonl") and lone.keys().isdisjoint(_WRAPPERS)
    keyed = all(start[:1] == b"{" for start in starts.values())
    if is_task or is_item or (one_line and not keyed):
        return lone
    lists = [k for k, s in starts.items() if s == b"[{" or (s == b'["' and k in _WRAPPERS)]
    lists = [key for key in lists if key == source.options.sheet] or lists
    if len(lists) > 1:
        message = f"{source.name} holds several lists ({listed(lists)}). Name one with `sheet`."
        raise Unclear(message, OpenOption(option="sheet", choices=lists))
    if lists:
        if lists[0] not in _WRAPPERS:
            source.note(f"The items are those in {listed(lists)}.")
        return msgspec.json.decode(lone[lists[0]], type=list[Raw])
    if b"[]" in starts.values() and not any(s[:1] == b'"' for s in starts.values()):
        return []
    if "features" not in lone and all(starts.get(k, b"{")[:1] in b"{[" for k in ("id", "item")):
        raise NoTable(
            f"{source.name} is one object, with the keys {listed(lone, 3)}. "
            'It should be a list of objects, such as [{"id": "1", "text": "…"}].'
        )
    return lone


def write(table: Table) -> Iterator[bytes]:
    names = [column.name for column in table.columns]
    encode = msgspec.json.Encoder().encode_lines
    for batch in table.batches:
        yield encode([dict(zip(names, row, strict=True)) for row in batch])
