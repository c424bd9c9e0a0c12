"""The map task: lay the pool out, and show who knows what on it."""

import numpy as np

from whoknows.app.tasks.survey import survey
from whoknows.reports.findings import Projection
from whoknows.reports.knowledge_map import build_map
from whoknows.reports.projection import fit_projection
from whoknows.store import reports, summary
from whoknows.store.work import Lock


def run(lock: Lock) -> None:
    if (found := survey(lock)) is None:
        return
    state, _, _, snapshot, labels, areas, space = found
    projection = reports.recall(lock.project, Projection, space)
    if projection is None or projection.items != areas.items:
        projection = fit_projection(snapshot, areas)
        reports.remember(lock, state, projection, space)

    started = lock.project.store.now()
    flagged = np.isin(np.arange(snapshot.n_labelers), summary.of(state).flagged)
    reports.publish_map(
        lock, state, *build_map(snapshot, areas, projection, labels, flagged), started
    )
