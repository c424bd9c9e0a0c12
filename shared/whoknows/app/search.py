"""Searching items for a phrase, in any letter case and with any spacing.

Redis takes seconds to hand out a million items. So each full block of them also has a file in the
blob folder, with a line of plain text for each item. A missing file is made again.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import IO, Final

import msgspec
import numpy as np

from whoknows.app.blobs import blobs_of
from whoknows.domain.items import Item
from whoknows.learning.arrays import Bools, Ints
from whoknows.store import pool, projects
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

BLOCK = 4096  # Items. Those after the last full block are read from Redis, in about 20 ms.
WIDEST: Final = 64  # Columns. The lines of a wider table would be a second copy of its numbers.
FIRST_STEP, LONGEST_STEP = 64, 1 << 16

# A number in a cell must match whole, as any few digits are somewhere in a long row. So numbers
# are spelled in capitals, which no phrase has once it is plain.
_CAPITALS: Final = bytes.maketrans(b"0123456789.-+e[,]", b"ABCDEFGHIJKLMNZZZ")


def find(
    project: ProjectStore, state: ProjectState, indices: Ints, phrase: str, limit: int
) -> list[int]:
    """The places in `indices` of the first items that hold the phrase."""
    needles = [_plain(phrase).encode()]
    with suppress(ValueError):
        needles.append(_spelled([float(phrase)]))
    files, start, step = _Files(project, state), 0, FIRST_STEP
    holds, searched = np.zeros(state.counts.items, bool), set[int]()
    found: list[int] = []
    while start < len(indices) and len(found) < limit:
        part = indices[start : start + step]
        blocks, is_filed = part // BLOCK, part < files.count * BLOCK
        for block in set(np.flatnonzero(np.bincount(blocks[is_filed])).tolist()) - searched:
            holds[block * BLOCK :][:BLOCK] = files.holds(block, needles)
            searched.add(block)
        rest = part[~is_filed].tolist()
        lines = _lines(project, rest, numbers=len(needles) > 1)
        holds[rest] = [held for some in lines for held in _holds(BytesIO(some), needles)]
        found += (start + np.flatnonzero(holds[part])[:limit]).tolist()
        start, step = start + step, min(2 * step, LONGEST_STEP)
    return found[:limit]


def prepare(project: ProjectStore, before: ProjectState) -> None:
    """Write the files for what has been added or changed since, so that no search waits for it."""
    state = projects.read(project)
    files, is_edited = _Files(project, state), state.counts.edits != before.counts.edits
    with suppress(OSError):  # The items are in, even if the disk is full.
        if is_edited:
            files.blobs.remove("search")
        for block in range(0 if is_edited else before.counts.items // BLOCK, files.count):
            files.write(block)


class _Files:
    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        self.project, self.blobs, self._edits = project, blobs_of(project), state.counts.edits
        is_wide = len(state.item_schema.columns) > WIDEST
        self.count = 0 if is_wide else state.counts.items // BLOCK

    def holds(self, block: int, needles: list[bytes]) -> Bools:
        with suppress(FileNotFoundError), self.blobs.open(self._name(block)) as file:
            if len(held := _holds(file, needles)) == BLOCK:  # A crash can cut a file short.
                return held
        self.write(block)
        with self.blobs.open(self._name(block)) as file:
            return _holds(file, needles)

    def write(self, block: int) -> None:
        with self.blobs.create(self._name(block)) as file:
            for lines in _lines(self.project, range(block * BLOCK, (block + 1) * BLOCK)):
                file.write(lines)

    def _name(self, block: int) -> str:
        """The checksum tells if the store has since gone back to an older pool."""
        checksum = pool.checksum(self.project, (block + 1) * BLOCK - 1)
        return f"search/{self._edits}-{block}-{checksum}"


def _holds(file: IO[bytes], needles: list[bytes]) -> Bools:
    """Whether each whole line holds a needle."""
    parts = [np.zeros(0, bool)]
    while text := file.read(pool.READ_BYTES) + file.readline():
        held = np.zeros(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")), bool)
        for needle in needles:
            if needle in text:
                held |= np.array([needle in line for line in text.split(b"\n")[:-1]], bool)
        parts.append(held)
    return np.concatenate(parts)


def _lines(project: ProjectStore, indices: Sequence[int], numbers: bool = True) -> Iterator[bytes]:
    for records in pool.read_records(project, indices):
        items = pool.decode(records) if numbers else pool.decode_apart(records)[0]
        yield b"".join(_line(item, numbers) for item in items)


def _line(item: Item, numbers: bool) -> bytes:
    """Its texts have tabs between them, so no phrase runs from one into the next."""
    texts, spelled = [item.id, item.text or ""], b""
    if item.fields:
        texts += item.fields.values()
    if item.meta:
        texts += _values(item.meta)
    if item.features:
        texts += [cell for cell in item.features if isinstance(cell, str)]
        if numbers:
            spelled = _spelled([cell for cell in item.features if isinstance(cell, float)])
    return b"%s\t%s\n" % ("\t".join(map(_plain, texts)).encode(), spelled)


def _spelled(numbers: list[float]) -> bytes:
    return msgspec.json.encode([number or 0.0 for number in numbers]).translate(_CAPITALS)


def _values(meta: object) -> Iterator[str]:
    if isinstance(meta, dict | list):
        for part in meta.values() if isinstance(meta, dict) else meta:
            yield from _values(part)
    elif meta is not None:
        yield str(meta)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
