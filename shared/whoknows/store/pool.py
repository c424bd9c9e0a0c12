"""Reading the pool, and how an item is stored."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import msgspec
import numpy as np
from msgspec.structs import replace

from whoknows.domain.items import Item
from whoknows.errors import NotFound
from whoknows.store import packed_numbers
from whoknows.store.connection import ProjectStore, chunks
from whoknows.store.packed_numbers import Numbers
from whoknows.store.projects import ProjectState
from whoknows.store.scripts import refusal


class _Named(msgspec.Struct, gc=False):
    id: str


_encode = msgspec.json.Encoder().encode
_decoder = msgspec.json.Decoder(list[Item])
_id_decoder = msgspec.json.Decoder(list[_Named])

# A read is sized to about this many bytes, as items range from a word to a long vector.
READ_BYTES = 1 << 20


def to_record(item: Item) -> bytes:
    """JSON, with its only newline after the part that labelers may see.

    So serving cuts the record and never parses it. `label` holds the class's index.
    A long row of numbers is left out of the JSON, and follows it, packed, after a zero byte.
    """
    if numbers := packed_numbers.pack(item.features):
        return to_record(replace(item, features=None)) + b"\0" + numbers
    if item.label is None and item.meta is None:
        return _encode(item)[:-1] + b"\n}"
    shown = _encode(replace(item, label=None, gold=False, meta=None))[:-1]
    return shown + b"\n" + _encode(item)[len(shown) :]


def decode(records: Sequence[bytes]) -> list[Item]:
    texts, numbers = _split(records)
    items = _decoder.decode(texts)
    for at, packed in numbers.items():
        items[at] = replace(items[at], features=packed_numbers.unpack(packed).tolist())
    return items


def decode_apart(records: Sequence[bytes]) -> tuple[list[Item], Numbers | None]:
    """Where every item's features are packed, they come as one array and not in the items."""
    texts, numbers = _split(records)
    if not numbers or len(numbers) < len(records):
        return decode(records), None
    return _decoder.decode(texts), np.stack(list(map(packed_numbers.unpack, numbers.values())))


def can_be_cut(record: bytes) -> bool:
    return b"\n" in record.partition(b"\0")[0]


def as_json(shown: bytes) -> bytes:
    """The part of a record that serving has cut out, with its packed numbers written out."""
    text, _, packed = shown.partition(b"\0")
    if not packed:
        return text
    return b'%s,"features":%s}' % (text[:-1], _encode(packed_numbers.unpack(packed).tolist()))


def _split(records: Sequence[bytes]) -> tuple[bytes, dict[int, bytes]]:
    """The records as a JSON list, and the packed numbers of those that have any."""
    if b"\0" not in (joined := b",".join(records)):
        return b"[%s]" % joined, {}
    parts = [record.partition(b"\0") for record in records]
    numbers = {at: packed for at, (_, zero, packed) in enumerate(parts) if zero}
    return b"[%s]" % b",".join(text for text, _, _ in parts), numbers


def read_records(project: ProjectStore, indices: Sequence[int]) -> Iterator[list[bytes]]:
    """The records at these indices, in order, a chunk at a time."""
    start, size = 0, 50
    while start < len(indices):
        fields = [b"%d" % index for index in indices[start : start + size]]  # Faster than redis-py.
        records = project.redis.hmget(project.key("items"), fields)
        if None in records:
            raise refusal("no_project")
        yield records
        start += size
        size = min(max(READ_BYTES * len(records) // sum(map(len, records)), 1), 2000)


def read(project: ProjectStore, indices: Sequence[int]) -> list[Item]:
    return [item for records in read_records(project, indices) for item in decode(records)]


def read_ids(project: ProjectStore, indices: Sequence[int]) -> list[str]:
    distinct = list(set(indices))
    parts = (_id_decoder.decode(_split(records)[0]) for records in read_records(project, distinct))
    found = [item.id for part in parts for item in part]
    ids = dict(zip(distinct, found, strict=True))
    return [ids[index] for index in indices]


def find(project: ProjectStore, state: ProjectState, ids: Sequence[str]) -> list[int]:
    """The indices of the items with these ids."""
    indices = indices_of(project, ids)
    for id in ids:
        if not 0 <= indices.get(id, -1) < state.counts.items:
            raise NotFound(f"there is no item {id!r:.80}")
    return [indices[id] for id in ids]


def indices_of(project: ProjectStore, ids: Sequence[str]) -> dict[str, int]:
    """Of those ids that have an item, be it only staged."""
    found = zip(ids, project.fields("ids", ids), strict=True)
    return {id: int(index) for id, index in found if index is not None}


def checksum(project: ProjectStore, index: int) -> int:
    return crc32(project.fields("items", [index])[0] or b"")


def read_known(project: ProjectStore, start: int, stop: int) -> bytes:
    """The packed known labels of these items. keys.py has the layout."""
    return b"".join(
        project.redis.getrange(project.key("known"), 2 * part[0], 2 * part[-1] + 1)
        for part in chunks(range(start, stop), READ_BYTES)
    )
