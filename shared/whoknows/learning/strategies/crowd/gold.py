"""How much gold each labeler gets, and which."""

from collections.abc import Sequence

import numpy as np

from whoknows.learning.arrays import NONE, Ints
from whoknows.learning.gold import DOUBTFUL, PROVEN, by_class, shared_gold
from whoknows.learning.plan import Demand, Gold, GoldLists, State
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.skills import Skills

# At an eighth, these outlast the longest queue, which is 200.
OWN_ITEMS = 32


def plan_gold(questions: Sequence[Skills], demands: Sequence[Demand], state: Ints) -> Gold | None:
    """The question that is known of the most gold items chooses them. None that is in review."""
    skills = max(questions, key=lambda skills: len(_gold(skills.snapshot)))
    items = _gold(snapshot := skills.snapshot)
    if not len(items := items[state[items] != State.REVIEW]):
        return None
    known = snapshot.kind.coarse(snapshot.known)
    gold = shared_gold(items, known, snapshot.settings.seed, snapshot.rng("gold"))
    drawn = np.concatenate(gold.shared.by_class)
    tested = (demand for demand in demands if not snapshot.team.trusted[demand.labeler])
    return gold._replace(own={d.labeler: _own_lists(skills, known, d, drawn) for d in tested})


def _gold(snapshot: Snapshot) -> Ints:
    return np.flatnonzero(snapshot.gold & (snapshot.known != NONE) & snapshot.kind.has_consensus)


def _own_lists(skills: Skills, known: Ints, demand: Demand, drawn: Ints) -> GoldLists:
    """Within a class, first where it is expected to be sure, as only a sure answer tests it."""
    labeler, snapshot, answers = demand.labeler, skills.snapshot, skills.snapshot.answers
    share = float(np.interp(skills.doubt[labeler], (0, 0.2), (PROVEN, DOUBTFUL)))
    items = np.setdiff1d(drawn, np.append(answers.item[answers.rows_of(labeler)], demand.avoid))
    if not len(items):
        return GoldLists(share, [])
    noise = snapshot.rng(f"gold {labeler}").uniform(0.5, 1, len(items))
    key = -skills.prospect(labeler, items).upper_bound * noise
    return GoldLists(share, by_class(items, known, key, OWN_ITEMS))
