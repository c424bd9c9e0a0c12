"""Each question's last report and map. They hold indices, and get names only when they are read."""

from collections.abc import Sequence
from typing import Final, TypeVar

import msgspec
from msgspec import Struct
from msgspec.msgpack import decode, encode

from whoknows.reports.findings import Areas, AreaSummary, Findings, MapPoints, Projection
from whoknows.store import plans, pool
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState
from whoknows.store.work import Lock

# After a report or a map, no poll starts another for this many times as long as it took. So however
# often a dashboard asks, each takes at most a fifth of one worker.
REST = 4

COUNTERS: Final = {"report": "reported", "map": "mapped"}
"""The field with the version that each task last reflected."""

Fitted = TypeVar("Fitted", Areas, Projection)
KEYS: Final = {Areas: "atlas", Projection: "layout"}


class Stamp(Struct, frozen=True):
    version: int
    at: int
    classes: list[int]
    """The lasting index of each class that the findings speak of."""


class StoredReport(Struct, frozen=True):
    stamp: Stamp
    findings: Findings
    ids: dict[int, str]


class StoredMap(Struct, frozen=True):
    stamp: Stamp
    points: MapPoints = msgspec.field(name="chart")
    areas: list[AreaSummary]
    ids: list[str]
    layers_at: int = 0
    """Where its layers begin, among those of all questions."""


Stored = TypeVar("Stored", StoredReport, StoredMap)


def request(project: ProjectStore, task: str, awaited: int) -> tuple[int, bool]:
    """Ask for one on this version, or with 0 for one when the workers have rested.

    Returns the version of the stored one, and whether the last attempt failed.
    """
    made, failed = project.run("request_report", task=task, counter=COUNTERS[task], awaited=awaited)
    return made, bool(failed)


def put_off(lock: Lock, state: ProjectState) -> None:
    """Forget that this task was asked for."""
    _publish_aside(lock, state, {}, **{f"{lock.name}_wanted": 0})


def publish_report(
    lock: Lock, state: ProjectState, by_question: Sequence[Findings], started: int
) -> None:
    stored = []
    for place, findings in enumerate(by_question):
        suspects = [issue.item for issue in findings.suspects]
        ids = dict(zip(suspects, pool.read_ids(lock.project, suspects), strict=True))
        stored.append(StoredReport(_stamp(state, place), findings, ids))
    _publish(lock, state, {"report": encode(stored)}, started)


def publish_map(
    lock: Lock,
    state: ProjectState,
    by_question: Sequence[tuple[MapPoints, list[AreaSummary], bytes]],
    started: int,
) -> None:
    stored, layers = [], b""
    for place, (points, areas, own) in enumerate(by_question):
        ids = pool.read_ids(lock.project, points.items)
        stored.append(StoredMap(_stamp(state, place), points, areas, ids, len(layers)))
        layers += own
    _publish(lock, state, {"map": encode(stored), "layers": layers}, started)


def _stamp(state: ProjectState, place: int) -> Stamp:
    return Stamp(state.counts.labelled, state.now, state.questions[place].classes.live)


def _publish(lock: Lock, state: ProjectState, values: dict[str, bytes], started: int) -> None:
    """`started` is when the work that the next run will have to repeat began."""
    now = lock.project.store.now()
    rest = {f"{lock.name}_rested_at": now + REST * (now - started)}
    plans.publish(lock, COUNTERS[lock.name], state.counts.labelled, values, **rest)


def _publish_aside(
    lock: Lock, state: ProjectState, values: dict[str, bytes], /, **fields: int
) -> None:
    counter = COUNTERS[lock.name]
    plans.publish(lock, counter, getattr(state.counts, counter), values, **fields)


def remember(lock: Lock, state: ProjectState, fitted: Fitted, space: str) -> None:
    _publish_aside(lock, state, {KEYS[type(fitted)]: encode((space, fitted))})


def recall(project: ProjectStore, kind: type[Fitted], space: str) -> Fitted | None:
    """What was fitted for this feature space, if anything was."""
    if packed := project.redis.get(project.key(KEYS[kind])):
        fitted_for, fitted = decode(packed, type=tuple[str, msgspec.Raw])
        if fitted_for == space:
            return decode(fitted, type=kind)
    return None


def read_report(project: ProjectStore, place: int) -> StoredReport | None:
    return _read(project, "report", StoredReport, place)


def read_map(project: ProjectStore, place: int) -> StoredMap | None:
    return _read(project, "map", StoredMap, place)


def _read(project: ProjectStore, name: str, kind: type[Stored], place: int) -> Stored | None:
    if not (packed := project.redis.get(project.key(name))):
        return None
    # Format 1 had one question, and stored its record bare.
    stored = decode(packed, type=kind | list[msgspec.Raw])
    found: Stored = decode(stored[place], type=kind) if isinstance(stored, list) else stored
    return found


def read_layer(project: ProjectStore, stored: StoredMap, labeler: int) -> bytes:
    """The P(knows) of one of `layered` at each of the map's points, in per cent."""
    size = len(stored.points.items)
    start = stored.layers_at + stored.points.layered.index(labeler) * size
    layer: bytes = project.redis.getrange(project.key("layers"), start, start + size - 1)
    return layer
