"""How many more answers the project needs, if the crowd and the learner stay as they are."""

import numpy as np

from whoknows.learning.arrays import Floats
from whoknows.learning.consensus import Consensus
from whoknows.learning.plan import Labels, State
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.audit import Z_95, Audit
from whoknows.learning.strategies.crowd.beliefs import Beliefs
from whoknows.learning.strategies.crowd.settling import MAX_ANSWERS


def forecast(
    snapshot: Snapshot, consensus: Consensus, labels: Labels, beliefs: Beliefs, audit: Audit
) -> tuple[int | None, int | None]:
    """The answers needed if the learner settles nothing alone, and if it does."""
    answers, settings = snapshot.answers, snapshot.settings
    if not answers.sure.any():
        return None, None
    target, chance = settings.target_confidence, 1 / snapshot.n_classes
    items = np.flatnonzero(
        (labels.state == State.OPEN) | (beliefs.model_would_settle & ~snapshot.removed)
    )

    # An item's log odds walk toward the target, by a step that points the right way on average.
    right = min(chance + (1 - chance) * float(consensus.informed[answers.sure].mean()), 0.999)
    wrong = (1 - right) / max(snapshot.n_classes - 1, 1)
    step = max(np.log(right / wrong), 1e-3)
    confidence = np.nan_to_num(beliefs.confidence[items], nan=chance)
    steps = np.maximum(np.ceil((_log_odds(np.array(target)) - _log_odds(confidence)) / step), 1)
    needed = steps / max(right - wrong, 1e-3) / answers.sure.mean()
    asked = np.bincount(answers.item, minlength=snapshot.n_items)[items]
    needed = np.minimum(needed, np.maximum(min(MAX_ANSWERS, snapshot.working.sum()) - asked, 1))

    without = needed.sum() / (1 - settings.audit_share)
    with_model = needed[~beliefs.model_would_settle[items]].sum() / (1 - settings.audit_share)
    if not audit.trusts_model:
        # The least that the audit needs: a flawless sample whose interval clears the target.
        sample = audit.model_accuracy.sample if audit.model_accuracy else 0
        with_model += max(Z_95**2 * target / (1 - target) - sample, 1)
        if not settings.audit_share or (
            audit.model_accuracy and audit.model_accuracy.high < target
        ):
            with_model = without
    return round(without), round(min(with_model, without))


def _log_odds(chance: Floats) -> Floats:
    chance = chance.clip(1e-6, 1 - 1e-6)
    odds: Floats = np.log(chance / (1 - chance))
    return odds
