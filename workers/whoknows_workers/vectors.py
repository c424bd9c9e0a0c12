"""The pool's feature matrix: from memory, else from the blob store, else computed."""

import io
from contextlib import suppress

import numpy as np

from whoknows.features import FeatureSpace, load_space
from whoknows.learning.arrays import Floats
from whoknows.store import models, pool, projects
from whoknows.store.connection import Project

BLOCK = 8192


class Vectors:
    """The rows of one feature space. `packed` is empty where items have nothing to read."""

    def __init__(self, project: Project, packed: bytes) -> None:
        self.project, self.blobs = project, projects.blobs(project)
        self.packed, self.version = packed, models.space_version(packed)
        self.space: FeatureSpace | None = load_space(packed) if packed else None
        self._rows = np.empty((0, self.space.dims if self.space else 0), np.float32)
        self._filled = 0

    @property
    def nbytes(self) -> int:
        return self._rows[: self._filled].nbytes

    def matrix(self, n_items: int) -> Floats:
        if n_items > len(self._rows):
            # Pages that are never written take no memory, and a space is refitted before the
            # pool has doubled, so this rarely copies.
            grown = np.empty((2 * n_items, self._rows.shape[1]), np.float32)
            grown[: self._filled] = self._rows[: self._filled]
            self._rows = grown
        if self.space is not None and self._filled < n_items:
            self._fill(self.space, n_items)
        rows = self._rows[:n_items]
        rows.flags.writeable = False
        return rows

    def forget_other_spaces(self) -> None:
        for version in set(self.blobs.names("features")) - {self.version}:
            self.blobs.remove(f"features/{version}")

    def _fill(self, space: FeatureSpace, n_items: int) -> None:
        folder = f"features/{self.version}"
        cached = [tuple(map(int, name.split("-"))) for name in self.blobs.names(folder)]
        while (start := self._filled) < n_items:
            covering = [(stop, first) for first, stop in cached if first <= start < stop]
            block = self._load(folder, *max(covering)[::-1], start) if covering else None
            if block is None:
                stop = min(start + BLOCK, n_items)
                items = pool.read(self.project, range(start, stop))
                block = space.transform(items, self.blobs.load_image)
                with self.blobs.create(f"{folder}/{start}-{stop}") as file:
                    np.lib.format.write_array(file, block, allow_pickle=False)
            block = block[: n_items - start]
            self._rows[start : start + len(block)] = block
            self._filled += len(block)

    def _load(self, folder: str, first: int, stop: int, start: int) -> Floats | None:
        """A cached block from `start` on, or None where it is gone or was cut short by a crash."""
        with (
            suppress(FileNotFoundError, ValueError, EOFError),
            self.blobs.open(f"{folder}/{first}-{stop}") as file,
        ):
            block: Floats = np.load(io.BytesIO(file.read()), allow_pickle=False)
            return block[start - first :]
        return None
