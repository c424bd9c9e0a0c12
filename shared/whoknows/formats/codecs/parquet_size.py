"""How large a Parquet file's table is, found without building it."""

from typing import Any, Final

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from whoknows.domain.limits import MIB
from whoknows.formats.expansion import ROW_BYTES
from whoknows.formats.source import InputFile

_ENTRY_BYTES: Final = 8
"""An entry of a list, all of which is in memory at once. A plain cell counts as its separator."""
BATCH_BYTES: Final = 16 * MIB


def checked_size(source: InputFile, opened: Any) -> int:
    """The footer has the pages' sizes and the count of values, but not how often a text recurs."""
    metadata, schema = opened.metadata, opened.schema_arrow
    for at in range(metadata.num_row_groups):
        # Arrow raises here on a damaged column's footer, on which `column` would end the process.
        next(opened.reader.iter_batches(0, [at], None, use_threads=False), None)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    unpacked = (ROW_BYTES + _cells(pa.struct(schema))) * sum(group.num_rows for group in groups)
    texts, coded, longest_row = [], [], 1
    for at, column in enumerate(metadata.schema):
        chunks = [group.column(at) for group in groups]
        each = max(column.length or 0, _ENTRY_BYTES * column.max_repetition_level)
        unpacked += sum(chunk.total_uncompressed_size + each * chunk.num_values for chunk in chunks)
        if column.physical_type == "BYTE_ARRAY":
            texts.append(at)
            # Arrow cannot read these as codes, so each counts as the longest that it could be.
            delta = any("DELTA" in encoding for chunk in chunks for encoding in chunk.encodings)
            if delta or column.logical_type.type == "JSON":
                longest_row += max(
                    chunk.total_uncompressed_size * chunk.num_values // max(group.num_rows, 1)
                    for group, chunk in zip(groups, chunks, strict=True)
                )
            else:
                coded.append(at)
    source.check_expansion(max(unpacked, longest_row))
    rows = min(
        1 + BATCH_BYTES * metadata.num_rows // max(unpacked, 1), source.allowed // longest_row
    )
    with source.opener() as file:
        reader = pq.ParquetFile(file, buffer_size=1 << 16, read_dictionary=coded).reader
        for at in range(len(groups) if texts else 0):
            for batch in reader.iter_batches(rows, [at], texts, use_threads=False):
                unpacked += sum(map(_text_bytes, batch.columns))
                source.check_expansion(unpacked)
    return int(unpacked)


def _cells(kind: Any) -> int:
    """The fewest that a value has. A blank list of a fixed size takes as much as a full one."""
    kind = getattr(kind, "storage_type", kind)
    inner = sum(_cells(kind.field(at).type) for at in range(kind.num_fields))
    return int(getattr(kind, "list_size", 1)) * max(inner, 1)


def _text_bytes(array: Any) -> int:
    if isinstance(array, pa.ExtensionArray):
        return _text_bytes(array.storage)
    if pa.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    if pa.types.is_nested(array.type):
        return _text_bytes(array.values)
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return int(array.nbytes)
