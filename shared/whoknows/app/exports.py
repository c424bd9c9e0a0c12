"""A project's labels and answers as tables and records, read a chunk at a time."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from whoknows import formats
from whoknows.app import answers, results
from whoknows.domain.items import Item
from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats import (
    MEDIA_TYPES,
    TOOL_EXPORTS,
    WRITERS,
    Column,
    ForeignAnswer,
    ItemRecord,
    Label,
    Results,
    Table,
    answers_columns,
    labels_columns,
)
from whoknows.formats.export_columns import answer_parts, label_parts, response_parts
from whoknows.formats.table import WideBatch
from whoknows.formats.writers import WITH_LISTS
from whoknows.learning.plan import State
from whoknows.schemas.common import SOURCE_NAMES, STATE_NAMES
from whoknows.store import events, labels, members, pool
from whoknows.store.connection import ProjectStore
from whoknows.store.labels import Packed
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
        table = (labels_table if what == "labels" else answers_table)(project, state, format)
        chunks = formats.write(format, table)
    elif format in TOOL_EXPORTS:
        labelers = [member.id for member in members.read(project, range(state.counts.members))]
        records = item_records(project, state)
        chunks = formats.write_for_tool(
            format, Results(state.questions, state.item_schema, labelers, records)
        )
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


def labels_table(project: ProjectStore, state: ProjectState, format: str) -> Table:
    schema, questions = state.item_schema, state.questions
    noted = bool(state.counts.noted) or not questions.lone_choice

    def rows(indices: list[int], items: list[Item], packed: Packed) -> list[Sequence[Any]]:
        found = results.read(project, state, indices, packed)
        if questions.lone_choice:
            parts = [found.by_question[0][part] for part in ("value", "confidence")]
        else:
            parts = [
                _cells(question, own[part], format) if part == "value" else own[part]
                for question, own in zip(questions, found.by_question, strict=True)
                for part in label_parts(question)
            ]
        notes = zip(found.comments, found.broken, strict=True) if noted else [()] * len(items)
        return [
            (
                item.id,
                *values,
                SOURCE_NAMES[source] or None,
                item_state == State.SETTLED,
                STATE_NAMES[item_state],
                count,
                *(map((item.fields or {}).get, schema.fields) if schema.fields else ()),
                item.gold,
                *note,
                *[getattr(item, field) for field in schema.shown],
                *(item.features or ()),
                *(map((item.meta or {}).get, schema.meta) if schema.meta else ()),
            )
            for item, values, note, (*_, source, item_state, count) in zip(
                items, zip(*parts, strict=True), notes, packed.tolist(), strict=True
            )
        ]

    columns = _for(format, labels_columns(schema, questions, noted=noted))
    features_at = len(columns) - len(schema.columns) - len(schema.meta)
    batches = (
        rows(*part) if numbers is None else WideBatch(rows(*part), features_at, numbers)
        for part, numbers in _labelled(project, state, apart=True)
    )
    return Table(columns, batches)


def answers_table(project: ProjectStore, state: ProjectState, format: str) -> Table:
    questions, noted = state.questions, bool(state.counts.noted)
    whole = [column.name for column in answer_parts(questions, noted=noted)]

    def rows(found: answers.Columns) -> list[Sequence[Any]]:
        asked = []
        for question in () if questions.lone_choice else questions:
            responses = [by_name[question.name] for by_name in found["answers"]]
            values, *rest = ([r[part] for r in responses] for part in response_parts(question))
            # A blank is "I don't know", so none of the classes must show.
            asked += [["[]" if v == "" else v for v in _cells(question, values, format)], *rest]
        item, labeler, *rest = (found[name] for name in whole)
        return list(zip(item, labeler, *asked, *rest, strict=True))

    columns = _for(format, answers_columns(questions, noted=noted))
    return Table(columns, map(rows, answers.read_standing(project, state)))


def _cells(question: Question, values: list[Any], format: str) -> list[Any]:
    return (
        values if format in WITH_LISTS else [v if v is None else question.cell(v) for v in values]
    )


def _for(format: str, columns: list[Column]) -> list[Column]:
    flat = format not in WITH_LISTS
    return [Column(c.name, "text") if flat and c.kind == "list" else c for c in columns]


def item_records(project: ProjectStore, state: ProjectState) -> Iterator[ItemRecord]:
    """Each item with its labels and its answers, for other tools' files."""
    serializer = answers.AnswerSerializer(project, state)
    for (indices, items, packed), _ in _labelled(project, state):
        given, history = defaultdict(list), events.about(project, indices)
        for answer in serializer.serialize(history):
            if not answer["undone"]:
                given[answer["item"]].append(msgspec.convert(answer, ForeignAnswer))
        labels = (
            map(Label, own["value"], own.get("confidence", repeat(None)), own["source"])
            for own in results.read(project, state, indices, packed, history).by_question
        )
        for item, own in zip(items, zip(*labels, strict=True), strict=True):
            yield ItemRecord(item, own, given[item.id])


def _labelled(
    project: ProjectStore, state: ProjectState, *, apart: bool = False
) -> Iterator[tuple[tuple[list[int], list[Item], Packed], Numbers | None]]:
    """With `apart`, long rows of numbers come as one array, and not in the items."""
    packed, start = labels.read(project, state), 0
    for records in pool.read_records(project, range(len(packed))):
        part = packed[start : start + len(records)]
        kept = np.flatnonzero(part["state"] != State.REMOVED)
        shown = [records[at] for at in kept.tolist()]
        items, numbers = pool.decode_apart(shown) if apart else (pool.decode(shown), None)
        yield ((kept + start).tolist(), items, part[kept]), numbers
        start += len(records)
