"""Parquet, read a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import Any, Final

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from whoknows.domain.limits import COLUMNS
from whoknows.errors import TooLarge
from whoknows.formats.codecs.parquet_size import BATCH_BYTES, checked_size
from whoknows.formats.source import InputFile, Row, Sheet, reporting_damage

_BATCH_CELLS: Final = 100_000


@contextmanager
def _opened(source: InputFile) -> Iterator[Any]:
    with source.opener() as file, reporting_damage(source, "Parquet"):
        yield pq.ParquetFile(file, buffer_size=1 << 16, arrow_extensions_enabled=True)


def read(source: InputFile) -> Sheet:
    with _opened(source) as file:
        schema, total = file.schema_arrow, file.metadata.num_rows
        row_bytes = 1 + checked_size(source, file) // max(total, 1)
    names, classes = schema.names, _class_names(schema)
    if len(names) > COLUMNS:
        raise TooLarge(f"The file has {len(names):,} columns; the limit is {COLUMNS:,}.")
    # Hugging Face's data sets hold an image as its bytes and its path.
    images = [
        at
        for at, kind in enumerate(schema.types)
        if pa.types.is_struct(kind) and kind.names == ["bytes", "path"]
    ]

    def cells(at: int, column: Any) -> list[Any]:
        if at in images:
            return [value and _image(source, value) for value in column.to_pylist()]
        if names[at] in classes:
            return [_class_name(value, classes[names[at]]) for value in column.to_pylist()]
        return _values(column)

    def rows() -> Iterator[Row]:
        done = 0
        source.meter = lambda: done / max(total, 1)
        size = 1 + min(2_000, _BATCH_CELLS // max(len(names), 1), BATCH_BYTES // row_bytes)
        with _opened(source) as file:
            for batch in file.iter_batches(size, use_threads=False):
                columns = [cells(at, column) for at, column in enumerate(batch.columns)]
                yield from enumerate(zip(*columns, strict=True), done + 1)
                done += batch.num_rows

    return Sheet("parquet", names, rows, images=images)


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Hugging Face stores a class as its number, and the names in the file's metadata."""
    try:
        features = msgspec.json.decode(schema.metadata[b"huggingface"])["info"]["features"]
        inner = {
            name: kind.get("feature", kind) for name, kind in features.items() if "_type" in kind
        }
        return {name: kind["names"] for name, kind in inner.items() if "names" in kind}
    except (TypeError, KeyError, AttributeError, msgspec.DecodeError):
        return {}


def _class_name(value: Any, names: Sequence[str]) -> Any:
    if isinstance(value, list):
        return [_class_name(entry, names) for entry in value]
    if not isinstance(value, int):
        return value
    return None if value < 0 else names[value]


def _image(source: InputFile, value: dict[str, Any]) -> Any:
    return source.images.embedded(value["bytes"]) if value["bytes"] else value["path"]


def _values(column: Any) -> list[Any]:
    """A column as JSON values."""
    kind = column.type
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return _nanosecond_times(column)
    values: list[Any] = column.cast(_plain_type(kind), safe=False).to_pylist()
    if pa.types.is_decimal(kind):
        return [None if value is None else _exact(value) for value in values]
    if pa.types.is_floating(kind):
        return [value if value == value else None for value in values]  # NaN is pandas's blank.
    if isinstance(kind, pa.JsonType):
        return [value and msgspec.json.decode(value) for value in values]
    if pa.types.is_temporal(kind):
        return [v if v is None else getattr(v, "isoformat", v.__str__)() for v in values]
    return list(msgspec.to_builtins(values, str_keys=True, enc_hook=str))


def _exact(value: Decimal) -> int | float | str:
    if value == int(value):
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else str(value)


def _nanosecond_times(column: Any) -> list[str | None]:
    """Python's own times end at microseconds, so the last three digits are put in by hand."""
    counts = column.cast(pa.int64()).to_pylist()
    coarse = pa.array([n and n // 1000 for n in counts], pa.timestamp("us", column.type.tz))

    def written(moment: datetime, rest: int) -> str:
        text = moment.isoformat(timespec="microseconds" if rest else "auto")
        return f"{text[:26]}{rest:03}{text[26:]}" if rest else text

    return [at and written(at, n % 1000) for at, n in zip(coarse.to_pylist(), counts, strict=True)]


def _plain_type(kind: Any) -> Any:
    """The type without nanoseconds, which only pandas can turn into Python values."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_plain_type(kind.value_type))
    if getattr(kind, "unit", None) != "ns":
        return kind
    return pa.duration("us") if pa.types.is_duration(kind) else pa.string()
