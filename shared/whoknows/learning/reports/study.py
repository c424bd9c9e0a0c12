"""Putting a report together."""

from collections import Counter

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
        areas = [Area([k], [], size / snapshot.n_items) for k, size in enumerate(sizes.tolist())]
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
    areas, area, label = [], np.array(atlas.area), label[atlas.items]
    for number, words in enumerate(atlas.words):
        within = label[area == number]
        leading = Counter(within[within != NONE].tolist()).most_common(2)
        for first in (leading[:1], leading, []):
            if 2 * sum(count for _, count in first) > len(within):
                break
        areas.append(Area([k for k, _ in first], words, len(within) / len(area)))
    return areas
