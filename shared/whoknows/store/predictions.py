"""What models say of the items: for each model, one packed array over the pool."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from whoknows.domain import limits
from whoknows.domain.questions import Questions
from whoknows.learning.arrays import NONE, Ints
from whoknows.learning.history import Predictions
from whoknows.store import projects
from whoknows.store.connection import ProjectStore, chunks
from whoknows.store.pool import READ_BYTES
from whoknows.store.projects import ModelRecord, ProjectState
from whoknows.store.work import Lock

# An item's record holds a code and a confidence for each question that has a consensus.
# The code is stored + 1, so that the zeros which Redis pads with mean none.
# Confidence is a float, as a language model's differ in the sixth decimal. NaN is none.


def layout(questions: Questions) -> np.dtype[np.void]:
    def own(size: int) -> list[tuple[str, str]]:
        return [("code", "<u2" if size == 2 else f"V{size}"), ("confidence", "<f4")]

    return np.dtype(
        [(str(at), own(q.code_bytes)) for at, q in enumerate(questions) if q.code_bytes]
    )


def read(project: ProjectStore, state: ProjectState, model: int) -> dict[int, Predictions]:
    """Over the whole pool, by the question's place."""
    return _unpack(state, _read(project, state, model, range(state.counts.items)))


def read_at(
    project: ProjectStore, state: ProjectState, model: int, items: Sequence[int]
) -> dict[int, Predictions]:
    """Of a few items, such as those of one page."""
    key, record = project.key("predicted", model), layout(state.questions)
    reads, size = project.redis.pipeline(transaction=False), record.itemsize
    for item in items:
        reads.getrange(key, item * size, (item + 1) * size - 1)
    stored = b"".join(found.ljust(size, b"\0") for found in reads.execute())
    return _unpack(state, np.frombuffer(stored, record))


def read_span(
    project: ProjectStore, state: ProjectState, model: int, items: Ints
) -> dict[int, Predictions]:
    """Of many items, which may be staged ones."""
    span = range(items.min(), items.max() + 1)
    return _unpack(state, _read(project, state, model, span)[items - span.start])


def write(lock: Lock, model: int, question: int, items: Ints, said: Predictions) -> None:
    """The items are distinct. As many as one REST call may bring go in by one script."""
    order, state = np.argsort(items), projects.read(lock.project)
    models, size = dict(state.models), layout(state.questions).itemsize
    for start in range(0, len(items), limits.ITEMS_PER_CALL):
        part = order[start : start + limits.ITEMS_PER_CALL]
        at = items[part]
        packed = _read(lock.project, state, model, range(at[0], at[-1] + 1))[at - at[0]]
        own, (count, stamp) = packed[str(question)], models.get(model, ModelRecord(0, 0))
        count += int((_codes(own["code"]) == NONE).sum())
        codes, width = said.label[part].tolist(), own["code"].itemsize
        stored = b"".join((code + 1).to_bytes(width, "little") for code in codes)
        own["code"] = np.frombuffer(stored, own["code"].dtype)
        own["confidence"] = said.confidence[part]
        models[model] = ModelRecord(count, crc32(at.tobytes() + packed.tobytes(), stamp))

        edges = [0, *(np.flatnonzero(np.diff(at) > 1) + 1).tolist(), len(at)]
        runs = [(int(at[a]) * size, packed[a:b].tobytes()) for a, b in pairwise(edges)]
        lock.run("put_predictions", model=model, runs=runs, models=msgspec.json.encode(models))


def _read(project: ProjectStore, state: ProjectState, model: int, span: range) -> NDArray[np.void]:
    key, record = project.key("predicted", model), layout(state.questions)
    size = record.itemsize
    stored = b"".join(
        project.redis.getrange(key, part[0] * size, (part[-1] + 1) * size - 1).ljust(
            len(part) * size, b"\0"
        )
        for part in chunks(span, READ_BYTES // size)
    )
    return np.frombuffer(stored, record)


def _codes(stored: NDArray[Any]) -> Ints:
    """Codes that may pass 64 bits come as Python's own numbers."""
    if stored.dtype.kind == "u":
        return stored.astype(np.int32) - 1
    distinct, which = np.unique(stored, return_inverse=True)
    return np.array([int.from_bytes(code, "little") - 1 for code in distinct.tolist()], object)[
        which
    ]


def _unpack(state: ProjectState, packed: NDArray[np.void]) -> dict[int, Predictions]:
    found = {}
    for at in map(int, packed.dtype.names or ()):
        codes, own = _codes(packed[str(at)]["code"]), packed[str(at)]
        codes[codes >= state.questions[at].n_codes] = NONE  # Its class is newer than `state`.
        found[at] = Predictions(codes, np.where(codes == NONE, np.nan, own["confidence"]))
    return found
