"""Putting a report together."""

import numpy as np

from whoknows.learning.arrays import NONE
from whoknows.learning.consensus import Consensus
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.accuracy import measure_support
from whoknows.reports.agreement import Ratings, agreement, krippendorffs_alpha, pairs
from whoknows.reports.areas import areas_of, summarise_areas
from whoknows.reports.findings import Areas, AreaSummary, Findings
from whoknows.reports.label_issues import find_label_issues
from whoknows.reports.profiles import profiles


def build_findings(
    snapshot: Snapshot, consensus: Consensus, labels: Labels, areas: Areas
) -> Findings:
    """`labels` are the project's own, under whatever strategy it has."""
    answers, support = snapshot.answers, measure_support(snapshot, consensus)
    sure = answers.sure
    ratings = Ratings(answers.item[sure], answers.labeler[sure], answers.label[sure])
    agreeing, people = agreement(ratings), ~answers.predicted[sure]
    if not people.all():  # A model agrees with people, but is no part of their agreement.
        agreeing[people] = agreement(Ratings(*(column[people] for column in ratings)))
    overlap = agreeing[people & ~np.isnan(agreeing)]

    if areas.items:
        area = areas_of(areas, snapshot.features, answers.item)
        summaries = summarise_areas(snapshot, areas, area, consensus.flagged)
    else:
        # With nothing to tell items apart by, each class is an area.
        sizes = np.bincount(labels.label[labels.label != NONE], minlength=snapshot.n_classes)
        summaries = [
            AreaSummary([k], [], size / snapshot.n_items) for k, size in enumerate(sizes.tolist())
        ]
        area = np.where(answers.label == NONE, labels.label[answers.item], support.truth)

    return Findings(
        answers=int((~answers.predicted).sum()),
        agreement=float(overlap.mean()) if len(overlap) else None,
        alpha=krippendorffs_alpha(ratings.label[people], agreeing[people]),
        profiles=profiles(snapshot, support, agreeing, area, consensus.flagged),
        pairs=pairs(ratings),
        suspects=find_label_issues(snapshot, consensus, labels),
        areas=summaries,
    )
