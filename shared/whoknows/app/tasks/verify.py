"""The verify task: give verdicts on a batch of guesses."""

import numpy as np

from whoknows.app.mirror import mirror_of
from whoknows.learning.snapshot import Verdict
from whoknows.learning.strategies import get_strategy
from whoknows.learning.strategies.crowd import CROWD
from whoknows.learning.verification import Judgement
from whoknows.store import projects, summary, work
from whoknows.store.work import Lock

# A batch shares the fits without the guess. Past this size they are a small part of its cost.
BATCH = 32


def run(lock: Lock) -> bool:
    """Returns whether there was a guess to claim."""
    project = lock.project
    ordinals = work.claim_guesses(project, BATCH)
    if not ordinals:
        return False
    with work.keeping(project.store, work.claim_renewal(project, ordinals)):
        state = projects.read(project)
        mirror = mirror_of(project, state)
        snapshots = mirror.snapshots(state, mirror.published_vectors(summary.of(state).space))
        snapshot, strategy = snapshots[0], get_strategy(state.config.strategy)

        # A guess that no longer counts, as its labeler is excluded say, gets no verdict.
        verdicts = dict.fromkeys(ordinals, Judgement(Verdict.NONE))
        rows = np.flatnonzero(np.isin(snapshot.answers.ordinal, ordinals))
        if len(rows):
            if strategy is CROWD:
                judgements = CROWD.judge_all(snapshots, rows)
            else:
                judgements = strategy.judge(snapshot, rows)
            verdicts.update(zip(snapshot.answers.ordinal[rows].tolist(), judgements, strict=True))
        work.record_verdicts(project, verdicts)
    return True
