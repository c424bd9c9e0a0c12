"""The labels that are most likely to be wrong."""

from dataclasses import fields, replace

import numpy as np

from whoknows.learning.arrays import NONE, Ints, highest
from whoknows.learning.consensus import Consensus, fit_consensus
from whoknows.learning.plan import Labels, Source
from whoknows.learning.reports.findings import Suspect
from whoknows.learning.snapshot import Answers, Purpose, Snapshot, Verdict

MOST, LEAST_DOUBT = 100, 0.1


def suspects(snapshot: Snapshot, consensus: Consensus, labels: Labels) -> list[Suspect]:
    """Among the crowd's labels and the given ones. A reviewer's decision is final."""
    counts = np.bincount(snapshot.answers.item, minlength=snapshot.n_items)
    crowd = np.flatnonzero((labels.source == Source.CROWD) & (snapshot.known == NONE))
    found = _doubted(consensus, crowd, labels.label, counts, known=False)
    given = np.flatnonzero((snapshot.known != NONE) & (snapshot.reviewed == NONE))
    if len(given):
        sceptic = fit_consensus(_as_answers(snapshot, given))
        found += _doubted(sceptic, given, snapshot.known, counts, known=True)
    return sorted(found, key=lambda suspect: -suspect.doubt)[:MOST]


def _doubted(
    consensus: Consensus, items: Ints, label: Ints, counts: Ints, *, known: bool
) -> list[Suspect]:
    items, _, slots = np.intersect1d(items, consensus.items, True, return_indices=True)
    doubt = 1 - consensus.posterior[slots, label[items]]
    found = []
    for at in highest(MOST, doubt):
        if doubt[at] >= LEAST_DOUBT:
            item, own = int(items[at]), int(label[items[at]])
            other = next(int(k) for k in np.argsort(-consensus.posterior[slots[at]]) if k != own)
            chance = round(float(doubt[at]), 4)
            found.append(Suspect(item, own, known, chance, other, int(counts[item])))
    return found


def _as_answers(snapshot: Snapshot, given: Ints) -> Snapshot:
    """The project as if these given labels were only the answers of one more labeler."""
    n = len(given)
    added = Answers(
        ordinal=snapshot.ordinal + np.arange(n),
        item=given,
        labeler=np.full(n, snapshot.n_labelers),
        label=snapshot.known[given],
        sure=np.ones(n, bool),
        confidence=np.full(n, np.nan),
        verdict=np.full(n, Verdict.NONE),
        purpose=np.full(n, Purpose.SHARED),
        seconds=np.full(n, np.nan),
    )
    both = (np.r_[getattr(snapshot.answers, f.name), getattr(added, f.name)] for f in fields(added))
    return replace(
        snapshot,
        answers=Answers(*both),
        given=np.full(snapshot.n_items, NONE),
        gold=np.zeros(snapshot.n_items, bool),
        prices=np.append(snapshot.prices, 0),
        working=np.append(snapshot.working, False),
    )
