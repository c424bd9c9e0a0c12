"""Aggregating data frames, whose columns are recognised as a file's are."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from whoknows import formats
from whoknows.aggregation.collected import Coded, Collected, Pool
from whoknows.aggregation.files import (
    Answered,
    Asking,
    Bodies,
    index_with,
    notes_of,
    read_answers,
    split,
)
from whoknows.aggregation.outcome import Outcome, work_out
from whoknows.domain.encoder import AUTO
from whoknows.formats import Layout, Ledger, ReadOptions
from whoknows.formats.cells import as_name, as_text
from whoknows.formats.columns.labels import BLANKS
from whoknows.formats.names import ID, key
from whoknows.formats.source import SAMPLE_ROWS
from whoknows.schemas.common import validated
from whoknows.schemas.reports import Report

if TYPE_CHECKING:
    from pandas import DataFrame


class Aggregation:
    def __init__(self, outcome: Outcome, labels: "DataFrame") -> None:
        self._outcome = outcome
        self.labels = labels
        """A row for each item. Of one choice: item, label, confidence, source, settled, answers."""
        self.notes: Sequence[str] = outcome.notes
        """What was assumed or left out."""

    @property
    def report(self) -> Report:
        """The labelers, their agreement and the doubtful labels. It is made on first use."""
        return self._outcome.report

    @property
    def reports(self) -> Mapping[str, Report]:
        """By question. `report` is that of the first that has a consensus."""
        return self._outcome.reports


def aggregate(
    answers: "DataFrame",
    items: "DataFrame | None" = None,
    *,
    questions: Bodies | None = None,
    kind: str | None = None,
    scale: tuple[int, int] | None = None,
    seed: int = 0,
    encoder: str | None = AUTO,
    **options: Any,
) -> Aggregation:
    """Label every item from its answers. The frames are left as they are.

    `answers` has a row for each answer (item, labeler, label) or a column for each labeler.
    `items` adds texts or features, by an id column or else by its index. `options` are
    `ReadOptions`, such as `labeler="worker_no"`. `questions` are as in the REST call. Without
    them they are worked out from the answers, and a `kind` or a `scale` holds for every one.
    """
    import pandas

    stated, asking = validated(ReadOptions, options), Asking.of(kind, scale, questions)
    own, answers = stated if items is None else split(stated)[0], _with_index(answers, anyway=False)
    with TemporaryDirectory() as folder:
        scratch, found, of_items = Path(folder), None, None
        path = _save(answers.head(SAMPLE_ROWS), scratch / "answers.parquet")
        try:
            reading = formats.read(path, path.name, own, expect_answers=True)
            roles = {column.role for column in reading.layout.columns}
        except formats.Unclear:  # It has several questions, or else the next reading says why.
            pass
        else:
            if not {"id", "labeler"} & roles:
                answers = _with_index(answers, anyway=True)
            elif not (any(asking) or own.question):
                layout, notes = reading.layout, notes_of(reading, Ledger())
                plain = _plain_answers(answers, layout, stated)
                found = plain and Answered(None, plain, Pool(), layout, notes)
        if not found:
            path = _save(answers, path)
            found = read_answers(path, stated, asking, scratch, with_items=items is None)
        if items is not None:
            named = any(key(name) in ID for name in items.columns)
            of_items = _save(_with_index(items, anyway=not named), scratch / "items.parquet")
        outcome = work_out(index_with(found, of_items, stated, scratch, seed, encoder))

    labels = pandas.DataFrame(outcome.columns())
    _restore_numbers(labels, answers.rename(columns=str), found)
    return Aggregation(outcome, labels)


def _with_index(frame: "DataFrame", *, anyway: bool) -> "DataFrame":
    """An index that has a name is a column like any other. One without may stand for the ids."""
    if anyway and frame.index.nlevels == 1:
        return frame.rename_axis("item").reset_index()
    named = all(name is not None and name not in frame.columns for name in frame.index.names)
    return frame.reset_index() if named else frame


def _save(frame: "DataFrame", path: Path) -> Path:
    from pandas.api.types import infer_dtype

    frame = frame.rename(columns=str)
    # Parquet cannot hold a column of both numbers and text. Lists are "mixed" too, and stay.
    mixed = [name for name, cells in frame.items() if infer_dtype(cells).startswith("mixed")]
    texts = [name for name in mixed if any(isinstance(cell, str) for cell in frame[name])]
    frame.astype(dict.fromkeys(texts, "string")).to_parquet(path, index=False)
    return path


def _plain_answers(frame: "DataFrame", layout: Layout, options: ReadOptions) -> Collected | None:
    """Three plain columns are read whole, many times faster than by the row. Others give None."""
    used = {at: c.role for at, c in enumerate(layout.columns) if c.role not in ("unused", "meta")}
    plain = layout.format.endswith("(answers)") and not options.labeler_prefix
    if not plain or sorted(used.values()) != ["answer", "id", "labeler"]:
        return None
    at = {role: position for position, role in used.items()}
    try:
        item, labeler = _coded(frame, at["id"], as_text), _coded(frame, at["labeler"], as_name)
        label = _coded(frame, at["answer"], as_name)
    except TypeError:  # Cells that are lists.
        return None
    odd = any(name in BLANKS or re.search(r"[\[{|;#,/+&\n]", name) for name in label.names)
    if odd or "" in item.names or "" in labeler.names:
        return None  # The reader by rows knows what these mean, or names the row at fault.
    return Collected(np.arange(1, len(frame) + 1), item, labeler, label)


def _coded(frame: "DataFrame", at: int, name_of: Callable[[Any, str], str | None]) -> Coded:
    codes, values = frame.iloc[:, at].factorize()
    column = str(frame.columns[at])
    names = [name_of(value, column) or "" for value in values.tolist()]
    if (codes < 0).any():
        names.append("")  # A blank's code is -1, which as an index is this one.
    elif len(set(names)) == len(names):
        return Coded(codes, names)
    distinct = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return Coded(np.array([distinct[name] for name in names])[codes], list(distinct))


def _restore_numbers(labels: "DataFrame", answers: "DataFrame", found: Answered) -> None:
    """Ids and labels that came as numbers go back as numbers, so that the frames can be joined."""
    first: dict[str, str] = {column.role: column.name for column in found.layout.columns[::-1]}
    for column, role in [("item", "id"), *([] if found.questions else [("label", "answer")])]:
        if role in first and first[role] in answers and answers[first[role]].dtype.kind in "iuf":
            with suppress(ValueError, OverflowError):
                texts = labels[column]
                labels[column] = texts.astype("Int64") if texts.hasnans else texts.astype("int64")
