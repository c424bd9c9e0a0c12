"""The map task: lay the pool out, and show who knows what on it."""

import numpy as np

from whoknows.app.tasks.survey import survey
from whoknows.reports.findings import Projection
from whoknows.reports.knowledge_map import MAX_LAYERS, build_map
from whoknows.reports.projection import fit_projection
from whoknows.store import reports, summary
from whoknows.store.work import Lock


def run(lock: Lock) -> None:
    if (found := survey(lock)) is None:
        return
    state, _, _, snapshots, labels, _, areas, space = found
    projection = reports.recall(lock.project, Projection, space)
    if projection is None or projection.items != areas.items:
        projection = fit_projection(snapshots[0], areas)
        reports.remember(lock, state, projection, space)

    started = lock.project.store.now()
    flagged = np.isin(np.arange(snapshots[0].n_labelers), summary.of(state).flagged)
    maps = [
        build_map(snapshot, areas, projection, own, flagged, MAX_LAYERS // len(snapshots))
        for snapshot, own in zip(snapshots, labels, strict=True)
    ]
    reports.publish_map(lock, state, maps, started)
