"""Writing Parquet. A `json` column whose values share a type gets it, so pandas sees numbers."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from tempfile import TemporaryFile
from types import NoneType
from typing import Any, Final

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from whoknows.formats.table import Batch, Table, WideBatch, contents

Typed = tuple[str, Any]
"""The kind of some of a column's values, and their array."""

# A row group takes time for each column, so it gathers batches while these allow, about 20 MB.
_GROUP_BATCHES: Final = 16
_GROUP_CELLS: Final = 500_000
_TYPES: Final = {
    "text": pa.string(),
    "number": pa.float64(),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
    "list": pa.list_(pa.string()),
    "json": pa.json_(),
    "blank": pa.null(),
}
_KINDS: Final = {str: "text", float: "number", int: "integer", bool: "boolean"}


def write(table: Table) -> Iterator[bytes]:
    """The row groups wait on disk until the last one has shown what each column holds."""
    names = [column.name for column in table.columns]
    stated: list[str] = [column.kind for column in table.columns]
    seen = [{kind} - {"json"} for kind in stated]
    with TemporaryFile() as spool, TemporaryFile() as file:
        count = 0
        for group in _groups(table.batches):
            columns = _columns(group, stated)
            for found, (kind, _) in zip(seen, columns, strict=True):
                found |= {kind} - {"blank"}
            pickle.dump(columns, spool, pickle.HIGHEST_PROTOCOL)
            count += 1
        spool.seek(0)
        kinds = ["json" if len(found) > 1 else next(iter(found), "text") for found in seen]
        schema = pa.schema(zip(names, map(_TYPES.get, kinds), strict=True))
        # Measurements seldom repeat, and looking for repeats would double the time.
        repeating = [name for name, kind in zip(names, kinds, strict=True) if kind != "number"]
        with pq.ParquetWriter(file, schema, use_dictionary=repeating) as writer:
            for _ in range(count):
                arrays = [
                    array if kind == wanted else _array(wanted, array.to_pylist())
                    for wanted, (kind, array) in zip(kinds, pickle.load(spool), strict=True)
                ]
                writer.write_batch(pa.record_batch(arrays, schema))
        yield from contents(file)


def _groups(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    for _, alike in groupby(filter(None, batches), type):
        group, cells = [], 0
        for batch in alike:
            group.append(batch)
            rows = batch.rows if isinstance(batch, WideBatch) else batch
            cells += len(rows) * len(next(iter(rows)))
            if len(group) == _GROUP_BATCHES or cells > _GROUP_CELLS:
                yield group
                group, cells = [], 0
        if group:
            yield group


def _columns(group: list[Any], kinds: list[str]) -> list[Typed]:
    if not isinstance(first := group[0], WideBatch):
        columns = zip(*chain.from_iterable(group), strict=True)
        return [_typed(kind, values) for kind, values in zip(kinds, columns, strict=True)]
    numbers = np.empty((first.numbers.shape[1], sum(map(len, group))))
    np.concatenate([batch.numbers.T for batch in group], axis=1, out=numbers)
    before, after = kinds[: first.at], kinds[first.at + len(numbers) :]
    others = _columns([batch.rows for batch in group], before + after)
    return [*others[: first.at], *(("number", pa.array(c)) for c in numbers), *others[first.at :]]


def _typed(kind: str, values: Sequence[Any]) -> Typed:
    if kind == "json":
        found = {_KINDS.get(held, "json") for held in set(map(type, values)) - {NoneType}}
        kind = "json" if len(found) > 1 else next(iter(found), "blank")
        if kind == "integer" and any(value and abs(value) >= 1 << 63 for value in values):
            kind = "json"
    return kind, _array(kind, values)


def _array(kind: str, values: Sequence[Any]) -> Any:
    if kind == "json":
        values = [None if v is None else msgspec.json.encode(v).decode() for v in values]
    return pa.array(values, _TYPES[kind])
