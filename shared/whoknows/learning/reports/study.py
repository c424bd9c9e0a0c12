"""Putting a report together."""

import numpy as np

from whoknows.learning.arrays import NONE, Ints
from whoknows.learning.consensus import Consensus
from whoknows.learning.plan import Labels
from whoknows.learning.reports.accuracy import check
from whoknows.learning.reports.agreement import Ratings, agreement, krippendorffs_alpha, pairs
from whoknows.learning.reports.atlas import areas_of
from whoknows.learning.reports.findings import Area, Atlas, Findings
from whoknows.learning.reports.profiles import profiles
from whoknows.learning.reports.suspects import suspects
from whoknows.learning.snapshot import Snapshot


def study(snapshot: Snapshot, consensus: Consensus, labels: Labels, atlas: Atlas) -> Findings:
    """`labels` are the project's own, under whatever strategy it has."""
    answers, checks = snapshot.answers, check(snapshot, consensus)
    sure = answers.sure
    ratings = Ratings(answers.item[sure], answers.labeler[sure], answers.label[sure])
    agreeing = agreement(ratings)
    overlap = agreeing[~np.isnan(agreeing)]

    if atlas.items:
        answered, slot = np.unique(answers.item, return_inverse=True)
        areas = _mapped_areas(atlas, labels.label)
        area = areas_of(atlas, snapshot.features, answered)[slot]
    else:
        # With nothing to tell items apart by, each class is an area.
        sizes = np.bincount(labels.label[labels.label != NONE], minlength=snapshot.n_classes)
        areas = [Area(k, [], size / snapshot.n_items) for k, size in enumerate(sizes.tolist())]
        area = np.where(answers.label == NONE, labels.label[answers.item], checks.truth)

    return Findings(
        answers=len(answers),
        agreement=float(overlap.mean()) if len(overlap) else None,
        alpha=krippendorffs_alpha(ratings.label, agreeing),
        profiles=profiles(snapshot, checks, agreeing, area),
        pairs=pairs(ratings),
        suspects=suspects(snapshot, consensus, labels),
        areas=areas,
    )


def _mapped_areas(atlas: Atlas, label: Ints) -> list[Area]:
    """An area's typical class is the one that most of its landmarks have."""
    areas, area, label = [], np.array(atlas.area), label[atlas.items]
    for number, words in enumerate(atlas.words):
        counts = np.bincount(label[area == number] - NONE)
        typical = int(counts.argmax()) + NONE if 2 * counts.max() > counts.sum() else NONE
        areas.append(Area(typical, words, int(counts.sum()) / len(area)))
    return areas
