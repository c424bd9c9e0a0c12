"""What a pretrained model makes of a pool's items, kept in blocks so that it reads each once.

A space is fitted again as the pool grows, and is then applied to these rows.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from whoknows.app.blobs import blobs_of
from whoknows.features.encoders import load_encoder
from whoknows.features.pretrained import Encoded, require_same_model
from whoknows.features.space import Matrix, Readable
from whoknows.learning.arrays import Ints
from whoknows.store import pool
from whoknows.store.connection import ProjectStore

BLOCK = 1024  # Items. The last block is written anew as it grows, so it is kept to 1.5 MB.
# Its number of items, a checksum of the last, and a vector's length. The model's probe follows,
# and then the items' rows, each of as many vectors as the most texts that one of them has.
HEADER = struct.Struct("<III")


class Block(NamedTuple):
    probe: Matrix
    rows: Matrix


class Embeddings:
    """Blocks fill in order. Processes that write one at once write the same rows."""

    def __init__(self, project: ProjectStore, encoder: str, reads: Readable, rewrites: int) -> None:
        self.project, self.encoder, self.reads = project, encoder, reads
        self.blobs = blobs_of(project)
        self.name = f"{sha256(encoder.encode()).hexdigest()[:16]}-{rewrites}"

    def count(self, n_items: int) -> int:
        """How many of the first items have their row."""
        starts = range(0, n_items, BLOCK)
        start = BLOCK * bisect_left(starts, True, key=lambda at: self._length(at) < BLOCK)
        return min(start + self._length(start), n_items)

    def probe(self) -> Matrix | None:
        """Of the model that made the rows."""
        return None if (block := self._read(0)) is None else block.probe

    def rows(self, indices: Ints) -> Matrix:
        """Of items in ascending order. Those that are missing are made, and kept."""
        return _stacked(list(self._parts(indices)))

    def encoded(self, indices: Ints) -> Encoded:
        rows = self.rows(indices)
        return Encoded(self.reads, self.encoder, self._extended(0, 1).probe, rows)

    def _parts(self, indices: Ints) -> Iterator[Matrix]:
        for part in np.split(indices, np.flatnonzero(np.diff(indices // BLOCK)) + 1):
            start = int(part[0]) // BLOCK * BLOCK
            yield self._extended(start, int(part[-1]) + 1).rows[part - start]

    def _extended(self, start: int, stop: int) -> Block:
        block = self._read(start)
        if block is not None and start + len(block.rows) >= stop:
            return block
        model = load_encoder(self.encoder, self.reads)
        if (probe := self.probe()) is not None:
            require_same_model(self.encoder, model.probe, probe)
        probe, rows = block or (model.probe, model.probe[None][:0])
        items = pool.read(self.project, range(start + len(rows), stop))
        rows = _stacked([rows, model.encode(items, self.blobs.image_to_learn_from)])
        header = HEADER.pack(stop - start, pool.checksum(self.project, stop - 1), len(probe))
        self.blobs.write(self._path(start), header + probe.tobytes() + rows.tobytes())
        return Block(probe, rows)

    def _length(self, start: int) -> int:
        with suppress(FileNotFoundError, struct.error), self.blobs.open(self._path(start)) as file:
            return self._valid_length(start, file.read(HEADER.size))
        return 0

    def _read(self, start: int) -> Block | None:
        """None too where a crash has cut the file short."""
        with (
            suppress(FileNotFoundError, struct.error, ValueError),
            self.blobs.open(self._path(start)) as file,
        ):
            if length := self._valid_length(start, header := file.read(HEADER.size)):
                vectors = np.frombuffer(file.read(), np.float32).reshape(
                    -1, HEADER.unpack(header)[2]
                )
                if len(vectors) > 1 and (len(vectors) - 1) % length == 0:
                    return Block(vectors[0], vectors[1:].reshape(length, -1))
        return None

    def _valid_length(self, start: int, header: bytes) -> int:
        """0 if the store has since gone back to an older pool."""
        length, checksum, _ = HEADER.unpack(header)
        return int(length) if checksum == pool.checksum(self.project, start + length - 1) else 0

    def _path(self, start: int) -> str:
        return f"embeddings/{self.name}/{start}"


def _stacked(parts: Sequence[Matrix]) -> Matrix:
    """Rows with fewer texts are filled up with zeros."""
    width = max(part.shape[1] for part in parts)
    return np.concatenate([np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in parts])
