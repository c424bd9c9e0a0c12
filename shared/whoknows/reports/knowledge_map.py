"""The knowledge map: a bounded sample of the pool, and who is thought to know each point."""

from dataclasses import replace

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints, highest, ranks, squared_distances
from whoknows.learning.knowledge import fit_knowledge
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Snapshot
from whoknows.reports.areas import areas_of, summarise_areas
from whoknows.reports.findings import Areas, AreaSummary, Caption, MapPoints, Projection
from whoknows.reports.profiles import taking_part
from whoknows.reports.projection import place, scatter
from whoknows.reports.rubrics import rubric_of

POINTS = 3000
# A layer is a byte for each point, so these take 6 MB.
MAX_LAYERS = 2000
# Until a labeler has about this many answers, it is taken to know what the crowd does.
NEWCOMER = 10


def build_map(
    snapshot: Snapshot,
    areas: Areas,
    projection: Projection,
    labels: Labels,
    flagged: Bools,
    most_layers: int = MAX_LAYERS,
) -> tuple[MapPoints, list[AreaSummary], bytes]:
    """The map, its areas, and its layers: for each of `layered`, P(knows) at each point, in %."""
    if not (part := taking_part(snapshot)).all():
        snapshot = replace(snapshot, answers=snapshot.answers[part])
    answers, items = snapshot.answers, _points(snapshot, projection)
    if not projection.items or not len(items):
        return MapPoints(), [], b""
    xy, landmark = place(projection, snapshot.features, items)
    area = np.array(areas.area)[landmark]

    shown, counts = np.unique(answers.labeler, return_counts=True)
    busiest = highest(most_layers, counts.astype(float))
    shown, counts = shown[busiest], counts[busiest]
    knows = np.empty((len(shown), len(items)), np.float32)
    for row, labeler in zip(knows, shown.tolist(), strict=True):
        row[:] = fit_knowledge(snapshot, labeler).knows(snapshot.features, items)
    # A check is not there to label the pool, and a model never says that it does not know.
    # Either would make every area seem known.
    crowd = ~flagged[shown] & (snapshot.team.quota[shown] == 0)
    crowd &= ~np.isin(shown, answers.labeler[answers.predicted])
    known = _anybody(knows[crowd], counts[crowd].astype(float))

    x, y = xy.T.round(4).tolist()
    points = MapPoints(
        items=items.tolist(),
        x=x,
        y=y,
        area=area.tolist(),
        label=labels.label[items].tolist(),
        state=labels.state[items].tolist(),
        answers=np.bincount(answers.item[~answers.predicted], minlength=snapshot.n_items)[
            items
        ].tolist(),
        known=known.round(2).tolist(),
        places=[
            _caption(projection, np.equal(areas.area, at), known[area == at])
            for at in range(len(areas.words))
        ],
        layered=shown.tolist(),
        bands=rubric_of(snapshot.kind).bands,
    )
    where = areas_of(areas, snapshot.features, answers.item)
    layers = np.rint(100 * knows).astype(np.uint8).tobytes()
    return points, summarise_areas(snapshot.coarse, areas, where, flagged), layers


def _points(snapshot: Snapshot, projection: Projection) -> Ints:
    """The landmarks, then answered items by turns from each labeler's B+ and B−, then others."""
    answers = snapshot.answers
    turn = np.full(snapshot.n_items, len(answers), float)
    rank = ranks(2 * answers.labeler + answers.sure, scatter(answers.item))
    np.minimum.at(turn, answers.item, rank.astype(float))
    turn[projection.items] = -1
    pool = np.flatnonzero(~snapshot.removed)
    return pool[highest(POINTS, -(turn[pool] + scatter(pool)))]


def _anybody(knows: Floats, answers: Floats) -> Floats:
    """The best labeler's chance. Treating labelers as independent would make any crowd know all."""
    if not len(knows):
        return np.full(knows.shape[1], 0.5)
    crowd, own = answers @ knows / answers.sum(), (answers / (answers + NEWCOMER))[:, None]
    best: Floats = (own * knows + (1 - own) * crowd).max(axis=0)
    return best


def _caption(projection: Projection, within: Bools, known: Floats) -> Caption:
    """An area's name goes on its most central landmark."""
    xy = np.c_[projection.x, projection.y][within]
    x, y = xy[np.sqrt(squared_distances(xy, xy)).sum(axis=1).argmin()].tolist()
    return Caption(x, y, round(float(known.mean()), 2) if len(known) else 0.5)
