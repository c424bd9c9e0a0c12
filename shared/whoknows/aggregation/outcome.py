"""The labels and the reports that collected answers come to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from numpy.typing import NDArray

from whoknows.aggregation.indexing import Indexed
from whoknows.domain.item_schema import SHOWN, ItemSchema
from whoknows.domain.questions.text import joined
from whoknows.formats import Column, Table, labels_columns
from whoknows.formats.export_columns import label_parts
from whoknows.formats.writers import WITH_LISTS
from whoknows.learning.arrays import NONE
from whoknows.learning.kinds import records
from whoknows.learning.plan import Labels, Source, State, together
from whoknows.learning.snapshot import Snapshot, Team, Verdict
from whoknows.learning.strategies.crowd import CROWD
from whoknows.learning.strategies.crowd.assessment import Assessment, assess_all
from whoknows.schemas.common import SOURCE_NAMES, STATE_NAMES
from whoknows.schemas.reports import Report

if TYPE_CHECKING:
    from whoknows.reports.findings import Areas

# What the export has, and the labels of one choice never had.
NOT_OF_ONE_CHOICE: Final = ("state", "gold")
# Guesses are verified this many at a time, which shares the fits and bounds the memory.
GUESSES = 256
BATCH = 10_000

Cells = NDArray[Any]
_SOURCES: Final = np.array([SOURCE_NAMES[source] or None for source in Source], object)
_STATES: Final = np.array([STATE_NAMES[state] for state in State], object)


@dataclass(frozen=True)
class Outcome:
    indexed: Indexed
    assessments: Sequence[Assessment]
    """One for each question."""

    @property
    def notes(self) -> Sequence[str]:
        """What was assumed or left out."""
        return self.indexed.notes

    def columns(self) -> dict[str, Cells]:
        """An entry for each item. One that nothing speaks for has no label and no confidence."""
        return {column.name: cells for column, cells in self._filled(with_lists=True)}

    def table(self, format: str = "csv") -> Table:
        columns, filled = zip(*self._filled(with_lists=format in WITH_LISTS), strict=True)
        cells = [np.where(c != c, np.array(None), c) if c.dtype == float else c for c in filled]
        batches = (
            list(zip(*(c[start : start + BATCH].tolist() for c in cells), strict=True))
            for start in range(0, len(self.indexed.items), BATCH)
        )
        return Table(columns, batches)

    def _filled(self, *, with_lists: bool) -> list[tuple[Column, Cells]]:
        """In the order of the labels export."""
        questions, (fields, shown) = self.indexed.questions, self._content()
        labels, answers = self.assessments[0].labels, self.indexed.snapshots[0].answers
        if questions.lone_choice:
            names = np.array([*questions.lone_choice.classes.names, None], object)
            said = [names[labels.label], labels.confidence.astype(float).round(4)]
        else:
            said = [c for place in range(len(questions)) for c in self._parts(place, with_lists)]
            labels = together([each.labels for each in self.assessments])
        cells = [
            np.array(self.indexed.items, object),
            *said,
            _SOURCES[labels.source],
            labels.state == State.SETTLED,
            _STATES[labels.state],
            np.bincount(answers.item, minlength=len(labels.state)),
            *fields.values(),
            np.array(
                [item.gold for item in self.indexed.pool.items] or [False] * len(labels.state)
            ),
            *(() if questions.lone_choice else self._notes()),
            *shown.values(),
        ]
        columns = labels_columns(ItemSchema(shown=[*shown], fields=[*fields]), questions)
        return [
            (
                Column(column.name, "text") if column.kind == "list" and not with_lists else column,
                own,
            )
            for column, own in zip(columns, cells, strict=True)
            if not (questions.lone_choice and column.name in NOT_OF_ONE_CHOICE)
        ]

    def _parts(self, place: int, with_lists: bool) -> Iterator[Cells]:
        question, found = self.indexed.questions[place], self.assessments[place]
        labels = found.labels
        parts = question.summarise(records(question, found.snapshot.kind, labels))
        if not question.has_consensus:
            parts["value"] = self._texts(place, labels)
        elif not with_lists:
            parts["value"] = list(map(question.cell, parts["value"]))
        for name, kind in label_parts(question).items():
            if name in parts:
                cells = np.fromiter(parts[name], object)
                cells[labels.source == Source.NONE] = None
                yield cells.astype(float) if kind == "number" else cells
        yield from (_SOURCES[labels.source], _STATES[labels.state])

    def _texts(self, place: int, labels: Labels) -> list[str | None]:
        """The one that an item came with, or else all that were written."""
        indexed, written = self.indexed, defaultdict(list)
        for item, said in zip(indexed.snapshots[0].answers.item, indexed.responses, strict=True):
            written[item].append(said[place].code)
        written |= {item: [codes[place]] for item, codes in indexed.given.items() if codes[place]}
        return [joined(written[item]) for item in range(len(labels.label))]

    def _notes(self) -> tuple[Cells, Cells]:
        """Each item's comments, and whether anybody called it broken."""
        answers, items = self.indexed.snapshots[0].answers, range(len(self.indexed.items))
        comments = defaultdict(list)
        for item, at in zip(answers.item.tolist(), answers.ordinal.tolist(), strict=True):
            comments[item].append(self.indexed.collected.answer(at).comment)
        said = np.array([joined(comments[item]) for item in items], object)
        return said, np.isin(items, answers.item[answers.broken])

    def _content(self) -> tuple[dict[str, Cells], dict[str, Cells]]:
        """The fields and the rest, where ids that derive from them would tell a reader nothing."""
        items = self.indexed.pool.items if self.indexed.pool.content_ids else ()
        names = dict.fromkeys(name for item in items for name in item.fields or ())
        fields = {name: [(item.fields or {}).get(name) for item in items] for name in names}
        shown = {name: [getattr(item, name) for item in items] for name in SHOWN}
        if any(shown["image"]):
            shown["image"] = [(item.meta or {}).get("file", item.image) for item in items]
        first, second = (
            {name: np.array([v and str(v) for v in own], object) for name, own in some if any(own)}
            for some in (fields.items(), shown.items())
        )
        return first, second

    @cached_property
    def report(self) -> Report:
        return self._report(self.indexed.questions.first_with_consensus)

    @cached_property
    def reports(self) -> dict[str, Report]:
        """By question."""
        questions = self.indexed.questions
        return {
            question.name: self.report if at == questions.first_with_consensus else self._report(at)
            for at, question in enumerate(questions)
        }

    @cached_property
    def _areas(self) -> "Areas":
        from whoknows.reports.areas import fit_areas

        pool, snapshot = self.indexed.pool, self.indexed.snapshots[0]
        return fit_areas(snapshot, lambda at: [pool.items[i] for i in at], pool.columns)

    def _report(self, place: int) -> Report:
        from whoknows.reports.build import build_findings
        from whoknows.schemas.naming import Names, named

        indexed, found, question = (
            self.indexed,
            self.assessments[place],
            self.indexed.questions[place],
        )
        snapshot = indexed.snapshots[place].with_predictions()
        findings = build_findings(snapshot, found.fitted, found.labels, self._areas, found.flagged)
        labelers = {at: (name, name) for at, name in enumerate(indexed.labelers)}
        items = {issue.item: indexed.items[issue.item] for issue in findings.suspects}
        report = named(findings, Names(question, question.classes.names, labelers, items))
        report.computed_at = datetime.now(UTC)
        return report


def work_out(indexed: Indexed) -> Outcome:
    if indexed.snapshots[0].features.shape[1]:
        _judge_guesses(indexed.snapshots)
    # As in a project whose answers were imported, and that has no labeler yet.
    nobody = np.zeros(len(indexed.labelers), bool)
    team = Team.present(len(nobody), NONE)
    snapshots = [
        replace(s.with_predictions(), working=nobody, team=team) for s in indexed.snapshots
    ]
    return Outcome(indexed, assess_all(snapshots))


def _judge_guesses(snapshots: Sequence[Snapshot]) -> None:
    """Fill in the verdicts that did not come with the answers."""
    each = [snapshot.answers for snapshot in snapshots]
    guessed = np.any([~answers.sure & (answers.label != NONE) for answers in each], axis=0)
    rows = np.flatnonzero(guessed & (each[0].verdict == Verdict.NONE))
    for start in range(0, len(rows), GUESSES):
        batch = rows[start : start + GUESSES]
        verdicts = [judgement.verdict for judgement in CROWD.judge_all(snapshots, batch)]
        for answers in each:
            answers.verdict[batch] = verdicts
