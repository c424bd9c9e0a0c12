"""What the report and the map both start from: the pool's areas, and the last plan's labels."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from whoknows.app import spaces
from whoknows.app.mirror import Mirror, mirror_of
from whoknows.app.vectors import BLOCK, Vectors
from whoknows.learning.arrays import NONE
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.plan import Labels
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.assessment import assess_all
from whoknows.reports.areas import fit_areas
from whoknows.reports.findings import Areas
from whoknows.store import labels, pool, projects, reports, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState
from whoknows.store.work import Lock

# As many new items as a pretrained model encodes in a quarter of a second.
FEW = 100


class Survey(NamedTuple):
    state: ProjectState
    mirror: Mirror
    vectors: Vectors
    snapshots: list[Snapshot]
    labels: list[Labels]
    fits: Sequence[Fitted]
    """There are none, unless they were at hand."""
    areas: Areas
    space: str
    """Names the feature space, for as long as which the areas and their layout hold."""


def survey(lock: Lock) -> Survey | None:
    """None where the next plan has the pool to encode. Whoever still waits then asks again."""
    project = lock.project
    state = projects.read(project)
    planned, new = summary.of(state), state.counts.items - state.counts.featured
    outgrown = new > (FEW if state.fields.get("encoder") else BLOCK)
    if state.plan_due and (outgrown or planned.space_recipe != spaces.recipe(state)):
        reports.put_off(lock, state)
        return None
    mirror = mirror_of(project, state)
    vectors = mirror.published_vectors(planned.space)
    snapshots = [snapshot.with_predictions() for snapshot in mirror.snapshots(state, vectors)]
    fits = mirror.planned_fits(state)
    if state.questions.lone_choice:
        current = [_labels(project, state)]
    elif fits and mirror.last_plan:
        current = [part.labels for part in mirror.last_plan[1].questions]
    else:  # Such a project has the default strategy, so these are the labels of its plan.
        assessed = assess_all(snapshots)
        current, fits = [each.labels for each in assessed], [each.fitted for each in assessed]

    space = f"{vectors.version} {planned.fitted_on}"
    if (areas := reports.recall(project, Areas, space)) is None:
        areas = fit_areas(snapshots[0], partial(pool.read, project), state.item_schema.columns)
        reports.remember(lock, state, areas, space)
    return Survey(state, mirror, vectors, snapshots, current, fits, areas, space)


def _labels(project: ProjectStore, state: ProjectState) -> Labels:
    """With classes numbered as a snapshot numbers them."""
    packed = labels.read(project, state)
    label = np.where(
        packed["label"] == NONE, NONE, np.searchsorted(state.classes.live, packed["label"])
    )
    return Labels(label, packed["confidence"] / labels.SCALE, packed["source"], packed["state"])
