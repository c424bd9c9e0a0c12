"""The labels and the report that collected answers come to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from whoknows.aggregation.collected import Pool
from whoknows.aggregation.indexing import Indexed
from whoknows.formats import Column, Table
from whoknows.learning.arrays import NONE
from whoknows.learning.consensus import Consensus
from whoknows.learning.plan import Labels, Source, State
from whoknows.learning.snapshot import Snapshot, Team, Verdict
from whoknows.learning.strategies.crowd import CROWD
from whoknows.learning.strategies.crowd.assessment import assess
from whoknows.schemas.reports import Report

COLUMNS: Final = (
    Column("item", "text"),
    Column("label", "text"),
    Column("confidence", "number"),
    Column("source", "text"),
    Column("settled", "boolean"),
    Column("answers", "integer"),
)
# Guesses are verified this many at a time, which shares the fits and bounds the memory.
GUESSES = 256
BATCH = 10_000


@dataclass(frozen=True)
class Outcome:
    indexed: Indexed
    pool: Pool
    consensus: Consensus
    labels: Labels
    notes: Sequence[str]
    """What was assumed or left out."""

    def columns(self) -> dict[str, NDArray[Any]]:
        """An entry for each item. One that nothing speaks for has no label and no confidence."""
        indexed, labels = self.indexed, self.labels
        sources = [source.name.lower() if source else None for source in Source]
        values = (
            np.array(indexed.items, object),
            np.array([*indexed.classes, None], object)[labels.label],
            labels.confidence.astype(float).round(4),
            np.array(sources, object)[labels.source],
            labels.state == State.SETTLED,
            np.bincount(indexed.snapshot.answers.item, minlength=len(indexed.items)),
        )
        columns = {column.name: value for column, value in zip(COLUMNS, values, strict=True)}
        # Ids that derive from the content would not tell a reader which item is which.
        for field in ("text", "image", "audio") if self.pool.content_ids else ():
            shown = [getattr(item, field) for item in self.pool.items]
            if field == "image" and any(shown):
                shown = [(item.meta or {}).get("file", item.image) for item in self.pool.items]
            if any(shown):
                columns[field] = np.array([value and str(value) for value in shown], object)
        return columns

    def table(self) -> Table:
        columns = self.columns()
        columns["confidence"] = np.where(
            self.labels.label == NONE, np.array(None), columns["confidence"]
        )
        batches = (
            list(zip(*(c[start : start + BATCH].tolist() for c in columns.values()), strict=True))
            for start in range(0, len(self.indexed.items), BATCH)
        )
        shown = [Column(name, "text") for name in list(columns)[len(COLUMNS) :]]
        return Table([*COLUMNS, *shown], batches)

    @cached_property
    def report(self) -> Report:
        from whoknows.reports.areas import fit_areas
        from whoknows.reports.build import build_findings
        from whoknows.schemas.naming import Names, named

        indexed, pool = self.indexed, self.pool
        areas = fit_areas(indexed.snapshot, lambda at: [pool.items[i] for i in at], pool.columns)
        findings = build_findings(
            indexed.snapshot.with_predictions(), self.consensus, self.labels, areas
        )
        labelers = {at: (name, name) for at, name in enumerate(indexed.labelers)}
        items = {issue.item: indexed.items[issue.item] for issue in findings.suspects}
        report = named(findings, Names(indexed.classes, labelers, items))
        report.computed_at = datetime.now(UTC)
        return report


def work_out(indexed: Indexed, pool: Pool, notes: Sequence[str]) -> Outcome:
    if indexed.snapshot.features.shape[1]:
        _judge_guesses(indexed.snapshot)
    snapshot = indexed.snapshot.with_predictions()
    # As in a project whose answers were imported, and that has no labeler yet.
    nobody = np.zeros(snapshot.n_labelers, bool)
    found = assess(replace(snapshot, working=nobody, team=Team.present(len(nobody), NONE)))
    return Outcome(indexed, pool, found.consensus, found.labels, [*notes, *indexed.notes])


def _judge_guesses(snapshot: Snapshot) -> None:
    """Fill in the verdicts that did not come with the answers."""
    answers = snapshot.answers
    rows = np.flatnonzero(
        ~answers.sure & (answers.label != NONE) & (answers.verdict == Verdict.NONE)
    )
    for start in range(0, len(rows), GUESSES):
        batch = rows[start : start + GUESSES]
        answers.verdict[batch] = [judgement.verdict for judgement in CROWD.judge(snapshot, batch)]
