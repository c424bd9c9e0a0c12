"""Writing items past the end of the pool, where nothing reads them until they are committed."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.store import pool, projects
from whoknows.store.connection import chunks
from whoknows.store.work import Lock

_EDITS_PER_SCRIPT = 100


class Edit(NamedTuple):
    """A new version of an item in the pool."""

    at: int
    item: Item
    rewritten: bool
    """Whether the learner reads something else in it."""


def stage(lock: Lock, first: int, items: Sequence[Item], records: Sequence[bytes]) -> None:
    """`records` are the items as `pool.to_record` gives them."""
    ids = [item.id for item in items]
    known = struct.pack(f"<{len(items)}h", *map(_known, items))
    lock.run("stage_items", first=first, ids=ids, records=records, known=known)


def commit(lock: Lock, size: int, given: int, schema: ItemSchema) -> None:
    """`size` counts the pool's items with the staged ones, and `given` those with a label."""
    lock.run("commit_items", size=size, given=given, schema=msgspec.json.encode(schema))


def update(lock: Lock, edits: Sequence[Edit], schema: ItemSchema) -> None:
    for part in chunks(edits, _EDITS_PER_SCRIPT):
        items = [
            {
                "index": index,
                "record": pool.to_record(item),
                "known": struct.pack("<h", _known(item)),
                "rewritten": rewritten,
            }
            for index, item, rewritten in part
        ]
        lock.run("update_items", items=items, schema=msgspec.json.encode(schema))


def discard(lock: Lock) -> None:
    counts = projects.read(lock.project).counts
    for part in reversed([*chunks(range(counts.items, counts.staged))]):
        lock.run("unstage_items", first=part[0], ids=pool.read_ids(lock.project, part))


def _known(item: Item) -> int:
    if item.label is None:
        return 0
    return (int(item.label) + 1 if item.label.isdigit() else 1) * (-1 if item.gold else 1)
