"""Each item's label, as the last plan left it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whoknows.domain.questions import Codes
from whoknows.domain.questions.base import SCALE as SCALE
from whoknows.learning.arrays import NONE, Bools, Ints
from whoknows.learning.plan import Labels, Source, State
from whoknows.store import pool
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

# Confidence is in ten-thousandths. The label is a lone choice's lasting class. In any other
# project it is 0 for an item with any value, and details.py has the values.
LAYOUT = np.dtype(
    [("label", "<i2"), ("confidence", "<u2"), ("source", "u1"), ("state", "u1"), ("answers", "<u2")]
)
INDEX = np.dtype("<i4")

Packed = NDArray[np.void]


def pack(labels: Labels, live_classes: list[int], answered: Ints) -> Packed:
    """`answered` holds the item of each answer."""
    packed = np.zeros(len(labels.label), LAYOUT)
    packed["label"] = np.array([*live_classes, NONE])[labels.label]
    packed["confidence"] = np.rint(np.nan_to_num(labels.confidence) * SCALE)
    packed["source"], packed["state"] = labels.source, labels.state
    packed["answers"] = np.minimum(np.bincount(answered, minlength=len(packed)), 2**16 - 1)
    return packed


def pack_review(labels: Labels) -> bytes:
    """The items in review, the most valuable first."""
    items = np.flatnonzero(labels.state == State.REVIEW)
    if labels.stake is not None:
        items = items[np.argsort(-labels.stake[items], kind="stable")]
    return items.astype(INDEX).tobytes()


def review_order(project: ProjectStore, packed: Packed) -> Ints:
    """The last plan's order, with those decided since, and then any in review that it lacks."""
    ranked = np.frombuffer(project.redis.get(project.key("review")) or b"", INDEX)
    ranked = ranked[ranked < len(packed)]
    return np.append(ranked, np.setdiff1d(np.flatnonzero(packed["state"] == State.REVIEW), ranked))


def read(project: ProjectStore, state: ProjectState, span: range | None = None) -> Packed:
    """The labels of these items, or of all. Imports and decisions show before any plan."""
    key, size = project.key("labels"), LAYOUT.itemsize
    if span is None:  # GETRANGE would copy what GET sends as it is.
        span, stored = range(state.counts.items), project.redis.get(key) or b""
    else:
        stored = project.redis.getrange(key, span.start * size, span.stop * size - 1)
    # Copied as bytes, since numpy copies records field by field.
    labels = np.frombuffer(bytearray(stored).ljust(len(span) * size, b"\0"), LAYOUT, len(span))
    planned = len(stored) // size
    newer = labels[planned:]
    newer["label"], _ = unpack_known(pool.read_known(project, span.start + planned, span.stop))
    _settle(newer, newer["label"] != NONE, Source.GIVEN)

    if state.counts.labelled < state.counts.version:
        since = f"({state.counts.labelled}"
        again = map(int, project.redis.zrangebyscore(project.key("reopened"), since, "inf"))
        _reopen(labels, np.array([item - span.start for item in again if item in span], int))
        decided = {item - span.start: c for item, c in reviewed(project).items() if item in span}
        labels["label"][list(decided)] = [int(c) if c.isdigit() else 0 for c in decided.values()]
        _settle(labels, np.array(list(decided), int), Source.REVIEW)
        gone = [item - span.start for item in removed(project) if item in span]
        labels["state"][gone] = State.REMOVED
    if state.questions.lone_choice:
        labels["label"] = np.array([*state.classes.current, NONE], np.int16).take(labels["label"])
    return labels


def removed(project: ProjectStore) -> set[int]:
    return set(map(int, project.redis.sscan_iter(project.key("removed"), count=1000)))


def reviewed(project: ProjectStore) -> dict[int, bytes]:
    """The values that were decided on, by item."""
    decisions = project.redis.hscan_iter(project.key("reviewed"), count=1000)
    return {int(item): values for item, values in decisions}


def read_reviewed(
    project: ProjectStore, state: ProjectState, items: Sequence[int]
) -> dict[int, Codes]:
    """Of those among these items that a reviewer has decided."""
    found = zip(items, project.fields("reviewed", items), strict=True)
    return {item: state.questions.unpack(values.decode()) for item, values in found if values}


def read_given(
    project: ProjectStore, state: ProjectState, start: int, stop: int
) -> dict[int, Codes]:
    """Of those among these items that came with a value."""
    known, _ = unpack_known(pool.read_known(project, start, stop))
    return given_at(project, state, (np.flatnonzero(known != NONE) + start).tolist())


def given_at(project: ProjectStore, state: ProjectState, items: Sequence[int]) -> dict[int, Codes]:
    stored = (item for part in pool.read_records(project, items) for item in pool.decode(part))
    found = zip(items, stored, strict=True)
    return {at: state.questions.unpack(item.label) for at, item in found if item.label}


def unpack_known(packed: bytes) -> tuple[Ints, Bools]:
    """Each item's given class or NONE, and whether it is gold."""
    known = np.frombuffer(packed, "<i2")
    return np.abs(known) - 1, known < 0


def _settle(labels: Packed, which: Ints | Bools, source: Source) -> None:
    labels["confidence"][which] = SCALE
    labels["source"][which] = source
    labels["state"][which] = State.SETTLED


def _reopen(labels: Packed, which: Ints) -> None:
    """A reviewer's label is gone with its decision, and only a plan can give the next."""
    labels["state"][which] = State.OPEN
    dropped = which[labels["source"][which] == Source.REVIEW]
    labels["label"][dropped], labels["source"][dropped] = NONE, Source.NONE
    labels["confidence"][dropped] = 0
