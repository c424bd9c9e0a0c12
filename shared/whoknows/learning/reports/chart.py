"""The knowledge map: a bounded sample of the pool, and who is thought to know each point."""

from collections.abc import Sequence

import numpy as np

from whoknows.learning.arrays import Floats, Ints, highest, squared_distances
from whoknows.learning.knowledge import fit_knowledge
from whoknows.learning.plan import Labels
from whoknows.learning.reports.atlas import place, scatter
from whoknows.learning.reports.findings import Atlas, Chart, Place, Profile
from whoknows.learning.reports.profiles import ranks
from whoknows.learning.snapshot import Snapshot

POINTS = 3000
# A layer is a byte for each point, so these take 6 MB.
MAX_LAYERS = 2000
# Until a labeler has about this many answers, it is taken to know what the crowd does.
NEWCOMER = 10


def draw_chart(
    snapshot: Snapshot, atlas: Atlas, labels: Labels, profiles: Sequence[Profile]
) -> tuple[Chart, bytes]:
    """The map, and its layers: for each of `layered`, P(knows) at each point, in per cent."""
    items = _points(snapshot, atlas)
    if not atlas.items or not len(items):
        return Chart(), b""
    xy, area = place(atlas, snapshot.features, items)

    counts = np.array([profile.answers for profile in profiles], float)
    busiest = highest(MAX_LAYERS, counts)
    shown = [profiles[at] for at in busiest]
    knows = np.empty((len(shown), len(items)), np.float32)
    for row, profile in zip(knows, shown, strict=True):
        row[:] = fit_knowledge(snapshot, profile.labeler).knows(snapshot.features, items)
    trusted = np.array([not profile.flagged for profile in shown], bool)
    known = _anybody(knows[trusted], counts[busiest][trusted])

    x, y = xy.T.round(4).tolist()
    chart = Chart(
        items=items.tolist(),
        x=x,
        y=y,
        area=area.tolist(),
        label=labels.label[items].tolist(),
        state=labels.state[items].tolist(),
        answers=np.bincount(snapshot.answers.item, minlength=snapshot.n_items)[items].tolist(),
        known=known.round(2).tolist(),
        places=[_place(atlas, at, known[area == at]) for at in range(len(atlas.words))],
        layered=[profile.labeler for profile in shown],
    )
    return chart, np.rint(100 * knows).astype(np.uint8).tobytes()


def _points(snapshot: Snapshot, atlas: Atlas) -> Ints:
    """The landmarks, then answered items by turns from each labeler's B+ and B−, then others."""
    answers = snapshot.answers
    turn = np.full(snapshot.n_items, len(answers), float)
    rank = ranks(2 * answers.labeler + answers.sure, scatter(answers.item))
    np.minimum.at(turn, answers.item, rank.astype(float))
    turn[atlas.items] = -1
    pool = np.flatnonzero(~snapshot.removed)
    return pool[highest(POINTS, -(turn[pool] + scatter(pool)))]


def _anybody(knows: Floats, answers: Floats) -> Floats:
    """The best labeler's chance. Treating labelers as independent would make any crowd know all."""
    if not len(knows):
        return np.full(knows.shape[1], 0.5)
    crowd, own = answers @ knows / answers.sum(), (answers / (answers + NEWCOMER))[:, None]
    best: Floats = (own * knows + (1 - own) * crowd).max(axis=0)
    return best


def _place(atlas: Atlas, area: int, known: Floats) -> Place:
    """An area's name goes on its most central landmark."""
    xy = np.c_[atlas.x, atlas.y][np.array(atlas.area) == area]
    x, y = xy[np.sqrt(squared_distances(xy, xy)).sum(axis=1).argmin()].tolist()
    return Place(x, y, round(float(known.mean()), 2) if len(known) else 0.5)
