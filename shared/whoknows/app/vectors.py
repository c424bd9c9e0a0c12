"""The pool's feature matrix: one file, which every worker process on a machine maps and extends."""

import os
import struct
import weakref
from contextlib import suppress
from tempfile import TemporaryFile

import numpy as np

from whoknows.app.blobs import blobs_of
from whoknows.app.embeddings import Embeddings
from whoknows.features import FeatureSpace, load_space
from whoknows.features.pretrained import PretrainedSpace, is_same_model
from whoknows.features.table import TableSpace, rows_at_once
from whoknows.learning.arrays import Floats
from whoknows.store import models, pool
from whoknows.store.connection import ProjectStore

BLOCK = 8192
# The file starts with its number of rows and a checksum of the last one's item, alone on a page.
HEADER, ROWS_AT = struct.Struct("<QI"), 4096


class Vectors:
    """The rows of one feature space. `packed` is empty where items have nothing to read.

    Rows are kept apart for each count of `rewrites`, after which an item may read differently.
    """

    def __init__(self, project: ProjectStore, packed: bytes, rewrites: int = 0) -> None:
        self.project, self.blobs = project, blobs_of(project)
        self.packed, self.version = packed, models.space_version(packed)
        self.space: FeatureSpace | None = load_space(packed) if packed else None
        self._rows: Floats = np.empty((0, 0), np.float32)
        self._rewrites = rewrites
        self._name = f"{self.version}-{rewrites}" if rewrites else self.version
        self._folder = f"features/{self._name}"
        shared = self.blobs.open_in_place(f"{self._folder}/matrix")
        self._shared, self._file = shared is not None, shared or TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    @property
    def nbytes(self) -> int:
        return self._rows.nbytes

    @property
    def filled(self) -> int:
        """How many rows can be had with no work."""
        return len(self._rows) or self._filled()

    def matrix(self, n_items: int) -> Floats:
        if self.space is None:
            return np.empty((n_items, 0), np.float32)
        if len(self._rows) < n_items:
            self._fill(self.space, n_items)
            shape = n_items, self.space.dims
            self._rows = np.asarray(np.memmap(self._file, np.float32, "r", ROWS_AT, shape))
        return self._rows[:n_items]

    def forget_other_spaces(self) -> None:
        for version in set(self.blobs.names("features")) - {self._name}:
            self.blobs.remove(f"features/{version}")

    def _fill(self, space: FeatureSpace, n_items: int) -> None:
        """Processes that do this at once write the same rows, so they need no lock."""
        block = min(BLOCK, rows_at_once(space.width)) if isinstance(space, TableSpace) else BLOCK
        while (start := self._filled()) < n_items:
            stop = min((start // block + 1) * block, n_items)
            rows = np.ascontiguousarray(self._block(space, start, stop))
            self._file.seek(ROWS_AT + start * rows[0].nbytes)
            self._file.write(rows.data)
            self._file.flush()
            os.fsync(self._file.fileno())  # The header never promises rows that a crash can lose.
            os.pwrite(
                self._file.fileno(), HEADER.pack(stop, pool.checksum(self.project, stop - 1)), 0
            )

    def _filled(self) -> int:
        """The rows that are there. None are, if the store has since gone back to an older pool."""
        count, checksum = HEADER.unpack(
            os.pread(self._file.fileno(), HEADER.size, 0).ljust(HEADER.size, b"\0")
        )
        return int(count) if count and checksum == pool.checksum(self.project, count - 1) else 0

    def _block(self, space: FeatureSpace, start: int, stop: int) -> Floats:
        """An object store cannot be mapped, so there processes share their work block by block."""
        name = f"{self._folder}/{start}-{stop}-{pool.checksum(self.project, stop - 1)}"
        if not self._shared:
            with suppress(FileNotFoundError), self.blobs.open(name) as file:
                return np.frombuffer(file.read(), np.float32).reshape(stop - start, space.dims)
        rows = self._transform(space, start, stop)
        if not self._shared:
            self.blobs.write(name, rows.tobytes())
        return rows

    def _transform(self, space: FeatureSpace, start: int, stop: int) -> Floats:
        items = pool.read(self.project, range(start, stop))
        if isinstance(space, PretrainedSpace):
            embeddings = Embeddings(self.project, space.encoder, space.reads, self._rewrites)
            if (probe := embeddings.probe()) is not None and is_same_model(probe, space.probe):
                return space.project(items, embeddings.rows(np.arange(start, stop)))
        return space.transform(items, self.blobs.image_to_learn_from)
