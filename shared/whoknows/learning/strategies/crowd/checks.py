"""Gold and audit queries, mixed into the queues.

A queue may be replaced after one answer or used to its end. So what is owed is worked out from
the answers so far, and the shares come out right either way.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from whoknows.learning.arrays import Ints, at_most
from whoknows.learning.plan import Choice, Demand, Labels, State
from whoknows.learning.snapshot import Purpose, Snapshot
from whoknows.learning.strategies.crowd.audit import Audit, next_to_audit
from whoknows.learning.strategies.crowd.beliefs import Beliefs
from whoknows.learning.strategies.crowd.skills import Skills

# Gold's share of a labeler's queries runs from the first, for one who has proved itself, to the
# second, for one who is as likely to be careless as not.
LEAST_GOLD = 0.02
MOST_GOLD = 0.125
GOLD_CANDIDATES = 256
# However much is owed, no more than this many checks of a kind come in a row.
MAX_OWED = 2
# The audit's reserve, for labelers who have answered its next items already.
SPARE_AUDITS = 256
# A sample this large that has not shown the learner good enough is not hurried any further.
HURRIED_SAMPLE = 400


def mix_in_checks(
    snapshot: Snapshot,
    demands: Sequence[Demand],
    queues: dict[int, list[Choice]],
    labels: Labels,
    beliefs: Beliefs,
    skills: Skills,
    audit: Audit,
) -> dict[int, list[Choice]]:
    """A labeler with no real work gets no checks either, so that the project ends."""
    answers, share = snapshot.answers, snapshot.settings.audit_share
    owed = _owed(answers.purpose, Purpose.AUDIT, share)
    if share and _only_the_audit_is_missing(snapshot, labels, beliefs, audit):
        share, owed = 1, 0
    wanted = SPARE_AUDITS + int(sum(MAX_OWED + 1 + share * demand.size for demand in demands))
    to_audit = dict.fromkeys(next_to_audit(snapshot, audit, wanted).tolist() if share else [])
    for choice in chain.from_iterable(queue[:1] for queue in queues.values()):
        to_audit.pop(choice.item, None)

    # A flagged labeler cannot judge, so the others take its part. Their turns are staggered, or
    # every queue would round the same fraction of an audit the same way.
    judges = [demand.labeler for demand in demands if demand.labeler not in skills.flagged]
    turns = dict(zip(judges, snapshot.rng("checks").permutation(len(judges)), strict=True))
    streams = []
    for demand in demands:
        rows = answers.rows_of(demand.labeler)
        barred = np.concatenate([answers.item[rows], demand.avoid])
        checks = [_gold(snapshot, skills, demand.labeler, rows, barred)]
        if (turn := turns.get(demand.labeler)) is not None:
            audits, rate = _audits(to_audit, set(barred.tolist())), share * len(demands)
            checks.append(_Due((owed + turn) / len(judges), rate / len(judges), audits))
        streams.append(islice(_merge(queues[demand.labeler], checks), demand.size))

    # Place by place, so that the audit's most pressing items go to the heads of the queues.
    places = list(zip_longest(*streams))
    audited = {c.item for c in chain(*places) if c and c.purpose == Purpose.AUDIT}
    return {
        demand.labeler: [
            choice
            for place in places
            if (choice := place[at])
            and (choice.purpose == Purpose.AUDIT or choice.item not in audited)
        ]
        for at, demand in enumerate(demands)
    }


def _owed(purposes: Ints, check: Purpose, share: float) -> float:
    """How far these answers are behind. Imported ones owe nothing."""
    return float(share * np.sum(purposes != Purpose.IMPORTED) - np.sum(purposes == check))


class _Due:
    """One kind of check, which falls due at a steady rate."""

    def __init__(self, owed: float, share: float, choices: Iterator[Choice]) -> None:
        self.owed, self.share, self.choices = min(owed, MAX_OWED), share, choices

    def take(self) -> Choice | None:
        if self.owed < 1 or (choice := next(self.choices, None)) is None:
            return None
        self.owed -= 1
        return choice


def _merge(work: list[Choice], checks: Sequence[_Due]) -> Iterator[Choice]:
    def next_check() -> Choice | None:
        for due in checks:
            due.owed += due.share
        return next(filter(None, (due.take() for due in checks)), None)

    for choice in work:
        yield from iter(next_check, None)
        yield choice


def _audits(to_audit: dict[int, None], barred: set[int]) -> Iterator[Choice]:
    """Take the audit's next items that this labeler may have."""
    while (item := next((item for item in to_audit if item not in barred), None)) is not None:
        del to_audit[item]
        yield Choice(item, Purpose.AUDIT)


def _gold(snapshot: Snapshot, skills: Skills, labeler: int, rows: Ints, barred: Ints) -> _Due:
    def choices() -> Iterator[Choice]:
        """First where the labeler is expected to be sure, as only a sure answer tests it."""
        rng = snapshot.rng(f"gold {labeler}")
        items = at_most(GOLD_CANDIDATES, np.setdiff1d(skills.gold, barred), rng)
        if len(items):
            prospect = skills.prospect(labeler, items)
            for at in np.argsort(-prospect.hoped * rng.uniform(0.5, 1, len(items))):
                reasons = float(prospect.knows[at]), float(prospect.reliability[at])
                yield Choice(int(items[at]), Purpose.GOLD, 0.0, *reasons)

    share = LEAST_GOLD + (MOST_GOLD - LEAST_GOLD) * _open_question(skills.doubt(labeler))
    # Drawn afresh for each plan, so that no labeler can count its way to the next gold item.
    phase = snapshot.rng(f"gold phase {labeler}").random() * min(2 * share, 1) + 0.5
    return _Due(
        _owed(snapshot.answers.purpose[rows], Purpose.GOLD, share) + phase, share, choices()
    )


def _open_question(doubt: float) -> float:
    """From 0 for a labeler who is known to be careful, to 1 for a new or doubtful one."""
    return min(1.0, 5 * doubt)


def _only_the_audit_is_missing(
    snapshot: Snapshot, labels: Labels, beliefs: Beliefs, audit: Audit
) -> bool:
    """Whether the learner could settle all that is open, and a larger sample may let it."""
    settings, seen = snapshot.settings, audit.model_accuracy
    hopeful = not seen or (seen.high > settings.target_confidence and seen.sample < HURRIED_SAMPLE)
    left = beliefs.model_would_settle[labels.state == State.OPEN]
    return settings.model_settles and hopeful and len(left) > HURRIED_SAMPLE and bool(left.all())
