"""When an item needs no more answers: it is settled, or only a reviewer can settle it."""

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats
from whoknows.learning.consensus import Consensus
from whoknows.learning.consensus.reliability import RELIABLE
from whoknows.learning.plan import Labels, Source, State
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.audit import Audit
from whoknows.learning.strategies.crowd.beliefs import Beliefs
from whoknows.learning.strategies.crowd.skills import Skills

# An item is split once the answers against its label are worth more than one reliable labeler's
# slip, and over half as much as those for it.
SPLIT_WEIGHT = 1.6
# Nobody knows an item after this many unsure answers, if no better-placed labeler is left...
FEW_UNSURE = 3
BETTER_PLACED = 0.2
# ...and after this many in any case.
MAX_UNSURE = 6
# A reviewer costs less than more answers than this.
MAX_ANSWERS = 10


def settle(
    snapshot: Snapshot, consensus: Consensus, beliefs: Beliefs, skills: Skills, audit: Audit
) -> Labels:
    answers, settings = snapshot.answers, snapshot.settings
    # What led to an item's reopening is not held against it again.
    recent = answers.ordinal >= snapshot.reopened[answers.item]
    agrees = answers.label == beliefs.label[answers.item]

    def total(counted: Bools, weights: Floats | None = None) -> Floats:
        kept = None if weights is None else weights[counted]
        return np.bincount(answers.item[counted], kept, snapshot.n_items).astype(np.float32)

    support = total(answers.sure & agrees, consensus.informed)
    dissent = total(answers.sure & ~agrees & recent, consensus.informed)
    split = (dissent >= SPLIT_WEIGHT) & (2 * dissent > support)
    confident = (support >= RELIABLE) & (beliefs.confidence >= settings.target_confidence)
    # Where the learner was made to give way, its objection is still worth a second opinion.
    confident[consensus.items] &= consensus.independent.max(axis=1) >= settings.target_confidence
    # A small team cannot always reach the target, and a reviewer would have nothing to decide.
    alone = snapshot.working.sum() == 1 and not skills.flagged
    unopposed = (alone | (support >= RELIABLE)) & (dissent == 0)
    unopposed[consensus.undisputed] = True
    unopposed &= (support > 0) & snapshot.nobody_left

    unsure = np.where(total(answers.sure) > 0, 0, total(~answers.sure & recent))
    unknown = (unsure >= MAX_UNSURE) | _best_placed_were_asked(skills, unsure >= FEW_UNSURE)

    state = np.full(snapshot.n_items, State.OPEN, np.int8)
    state[unknown | (total(recent) >= MAX_ANSWERS)] = State.REVIEW
    state[confident | unopposed] = State.SETTLED
    state[split] = State.REVIEW
    if settings.model_settles and audit.trusts_model:
        state[beliefs.model_would_settle] = State.SETTLED

    source = np.where(beliefs.label == NONE, Source.NONE, Source.MODEL)
    source[beliefs.voted] = Source.CROWD
    return Labels(beliefs.label, beliefs.confidence, source, state)


def _best_placed_were_asked(skills: Skills, among: Bools) -> Bools:
    """Which of these items went to a labeler about as likely to know them as any at work."""
    snapshot = skills.snapshot
    answers = snapshot.answers[among[snapshot.answers.item]]
    region = skills.region(answers.item)
    # One who was never asked there may well know. This item is left out of its labelers' records.
    best = ((skills.knew + 1) / (skills.asked + 1))[snapshot.working].max(axis=0, initial=0)
    placed = (skills.knew[answers.labeler, region] + 1) / skills.asked[answers.labeler, region]
    asked = np.zeros(snapshot.n_items, bool)
    asked[answers.item[placed + BETTER_PLACED >= best[region]]] = True
    return asked
