"""Putting the report on one question together."""

import numpy as np
from msgspec.structs import replace

from whoknows.learning.arrays import NONE, Bools, Ints
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.agreement import Ratings, agreement, pairs
from whoknows.reports.areas import areas_of, summarise_areas
from whoknows.reports.findings import Areas, AreaSummary, Findings
from whoknows.reports.label_issues import find_label_issues
from whoknows.reports.profiles import counted, measured, taking_part
from whoknows.reports.rubrics import rubric_of
from whoknows.reports.rubrics.base import Support
from whoknows.reports.support import measure_support


def build_findings(
    snapshot: Snapshot, fitted: Fitted, labels: Labels, areas: Areas, flagged: Bools
) -> Findings:
    """`labels` are the project's own, under whatever strategy it has."""
    answers, rubric = snapshot.answers, rubric_of(snapshot.kind)
    n_answers = int((taking_part(snapshot) & ~answers.predicted).sum())
    profiles = counted(snapshot, flagged)
    findings = Findings(n_answers, None, None, profiles, [], [], [], rubric.metric, rubric.bands)
    if rubric.metric is None:
        return findings

    sure, nominal = answers.sure, rubric.metric == "nominal"
    ratings = Ratings(
        answers.item[sure], answers.labeler[sure], rubric.comparable(answers.label[sure])
    )
    agreeing, people = agreement(ratings, rubric.tolerance), ~answers.predicted[sure]
    theirs = Ratings(*(column[people] for column in ratings))
    if not people.all():  # A model agrees with people, but is no part of their agreement.
        agreeing[people] = agreement(theirs, rubric.tolerance)
    overlap = agreeing[people & ~np.isnan(agreeing)]

    support = measure_support(snapshot, fitted, rubric)
    summaries, area = _areas(snapshot, support, labels, areas, flagged)
    return replace(
        findings,
        agreement=float(overlap.mean()) if len(overlap) else None,
        alpha=rubric.alpha(theirs, agreeing[people]),
        profiles=measured(profiles, snapshot, fitted, support, agreeing, area, nominal=nominal),
        pairs=pairs(ratings, rubric.tolerance, nominal=nominal),
        suspects=find_label_issues(snapshot, fitted, rubric, labels, flagged),
        areas=summaries,
    )


def _areas(
    snapshot: Snapshot, support: Support, labels: Labels, areas: Areas, flagged: Bools
) -> tuple[list[AreaSummary], Ints]:
    """With each answer's area."""
    answers = snapshot.answers
    if areas.items:
        area = areas_of(areas, snapshot.features, answers.item)
        return summarise_areas(snapshot.coarse, areas, area, flagged), area
    # With nothing to tell items apart by, each class is an area.
    sizes = np.bincount(labels.label[labels.label != NONE], minlength=snapshot.n_classes).tolist()
    summaries = [AreaSummary([k], [], size / snapshot.n_items) for k, size in enumerate(sizes)]
    return summaries, np.where(answers.label == NONE, labels.label[answers.item], support.truth)
