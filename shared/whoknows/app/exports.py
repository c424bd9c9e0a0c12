"""A project's labels and answers as tables and records, read a chunk at a time."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from whoknows import formats
from whoknows.app import answers
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.formats import (
    ANSWERS_COLUMNS,
    MEDIA_TYPES,
    TOOL_EXPORTS,
    WRITERS,
    ForeignAnswer,
    ItemRecord,
    Results,
    Table,
    labels_columns,
)
from whoknows.formats.table import WideBatch
from whoknows.learning.plan import State
from whoknows.schemas.common import SOURCE_NAMES, STATE_NAMES
from whoknows.store import events, labels, members, pool
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import SCALE, Packed
from whoknows.store.packed_numbers import Numbers
from whoknows.store.projects import ProjectState

FORMATS = [*WRITERS, *TOOL_EXPORTS]


class Export(NamedTuple):
    chunks: Iterator[bytes]
    media_type: str
    filename: str


def export(
    project: ProjectStore,
    state: ProjectState,
    what: Literal["labels", "answers"],
    format: str,
    *,
    excel: bool = False,
) -> Export:
    """Another tool's file holds both labels and answers, whichever is asked for."""
    name: str = what
    if format in WRITERS:
        table = (labels_table if what == "labels" else answers_table)(project, state)
        chunks = formats.write(format, table)
    elif format in TOOL_EXPORTS:
        labelers = [member.id for member in members.read(project, range(state.counts.members))]
        results = Results(labelers, state.item_schema.columns, item_records(project, state))
        chunks = formats.write_for_tool(format, results)
        name, format = format.removesuffix("-parquet"), TOOL_EXPORTS[format][1]
    else:
        raise InvalidInput(f"format: {format!r:.40} is not one of {', '.join(FORMATS)}")
    return as_file(project, state, name, format, chunks, excel=excel)


def as_file(
    project: ProjectStore,
    state: ProjectState,
    name: str,
    format: str,
    chunks: Iterator[bytes],
    *,
    excel: bool = False,
) -> Export:
    if excel and format == "csv":  # Without the mark, Excel takes the file for a local encoding.
        chunks = chain([BOM_UTF8 + next(chunks)], chunks)
    title = re.sub(r"[\W_]+", "-", state.config.name).strip("-")[:60] or project.id
    return Export(chunks, MEDIA_TYPES[format], f"{title}-{name}.{format}")


def labels_table(project: ProjectStore, state: ProjectState) -> Table:
    schema = state.item_schema
    names = _class_names(state)

    def rows(items: list[Item], packed: Packed) -> list[Sequence[Any]]:
        return [
            (
                item.id,
                names[label],
                None if label < 0 else confidence / SCALE,
                SOURCE_NAMES[source] or None,
                item_state == State.SETTLED,
                STATE_NAMES[item_state],
                count,
                item.gold,
                *[getattr(item, field) for field in schema.shown],
                *(item.features or ()),
                *(map((item.meta or {}).get, schema.meta) if schema.meta else ()),
            )
            for item, (label, confidence, source, item_state, count) in zip(
                items, packed.tolist(), strict=True
            )
        ]

    columns = labels_columns(schema.shown, schema.columns, schema.meta)
    features_at = len(columns) - len(schema.columns) - len(schema.meta)
    batches = (
        rows(items, packed)
        if numbers is None
        else WideBatch(rows(items, packed), features_at, numbers)
        for _, items, packed, numbers in _labelled(project, state, apart=True)
    )
    return Table(columns, batches)


def answers_table(project: ProjectStore, state: ProjectState) -> Table:
    row = itemgetter(*(column.name for column in ANSWERS_COLUMNS))
    parts = answers.read_standing(project, state)
    return Table(ANSWERS_COLUMNS, (list(zip(*row(columns), strict=True)) for columns in parts))


def item_records(project: ProjectStore, state: ProjectState) -> Iterator[ItemRecord]:
    """Each item with its label and its answers, for other tools' files."""
    serializer, names = answers.AnswerSerializer(project, state), _class_names(state)
    for indices, items, packed, _ in _labelled(project, state):
        given = defaultdict(list)
        for answer in serializer.serialize(events.about(project, indices)):
            if not answer["undone"]:
                given[answer["item"]].append(msgspec.convert(answer, ForeignAnswer))
        for item, (label, confidence, source, *_) in zip(items, packed.tolist(), strict=True):
            yield ItemRecord(
                item if item.label is None else replace(item, label=names[int(item.label)]),
                names[label],
                None if label < 0 else confidence / SCALE,
                SOURCE_NAMES[source] or None,
                given[item.id],
            )


def _class_names(state: ProjectState) -> list[str | None]:
    """By class index, and None last, where NONE points."""
    return [*map(state.classes.name, range(len(state.classes.entries))), None]


def _labelled(
    project: ProjectStore, state: ProjectState, *, apart: bool = False
) -> Iterator[tuple[list[int], list[Item], Packed, Numbers | None]]:
    """With `apart`, long rows of numbers come as one array, and not in the items."""
    packed, start = labels.read(project, state), 0
    for records in pool.read_records(project, range(len(packed))):
        part = packed[start : start + len(records)]
        kept = np.flatnonzero(part["state"] != State.REMOVED)
        shown = [records[at] for at in kept.tolist()]
        items, numbers = pool.decode_apart(shown) if apart else (pool.decode(shown), None)
        yield (kept + start).tolist(), items, part[kept], numbers
        start += len(records)
