"""The answers that name a class, arranged by item."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.snapshot import Answers, Snapshot, Verdict

# Stated confidence is read in three bands. The fourth is "none stated".
BANDS = (0.6, 0.85)
N_BANDS = len(BANDS) + 2
# Each band holds a sure answer, a sure answer where others were not, and a guess by its verdict.
SURE, SURE_ALONE, ACCEPTED = 0, 1, 3 + Verdict.ACCEPTED
N_KINDS = 5 * N_BANDS


@dataclass(frozen=True)
class Votes:
    items: Ints
    """The items voted on, or known, in rising order. The other fields have an entry per vote."""
    slot: Ints
    """The item's position in `items`."""
    row: Ints
    """The vote's row in the snapshot's answers."""
    voice: Ints
    """Each labeler has two voices, learned apart: 2j when sure, and 2j + 1 when guessing."""
    label: Ints
    kind: Ints
    """What else is known of the vote. See `kinds`."""
    region: Ints

    def __len__(self) -> int:
        return len(self.row)

    @property
    def is_guess(self) -> Bools:
        guess: Bools = self.voice & 1 == 1
        return guess

    def pooled(self, likelihood: Floats) -> Floats:
        """For each class and item, the log likelihood of all its votes."""
        return sum_by(self.slot, np.log(likelihood), len(self.items))

    def on(self, chosen: Bools) -> "Votes":
        """The votes on some of the items."""
        kept = np.flatnonzero(chosen[self.slot])
        slot = (np.cumsum(chosen) - 1)[self.slot[kept]]
        return self._part(self.items[chosen], slot, kept)

    def blocks(self, size: int) -> Iterator[tuple[slice, slice, "Votes"]]:
        """The votes on `size` items at a time, after the spans of those items and votes."""
        for first in range(0, len(self.items), size):
            items = slice(first, first + size)
            span = slice(*np.searchsorted(self.slot, [items.start, items.stop]))
            yield items, span, self._part(self.items[items], self.slot[span] - first, span)

    def _part(self, items: Ints, slot: Ints, kept: Ints | slice) -> "Votes":
        columns = self.row, self.voice, self.label, self.kind, self.region
        return Votes(items, slot, *(column[kept] for column in columns))


def gather_votes(snapshot: Snapshot, regions: Regions) -> Votes:
    answers = snapshot.answers
    row = np.flatnonzero(answers.label != NONE)
    row = row[np.argsort(answers.item[row].astype(np.int64) * len(answers) + row)]
    item = answers.item[row]
    present = snapshot.known != NONE
    present[item] = True
    items, slot = np.flatnonzero(present), (np.cumsum(present) - 1)[item]
    return Votes(
        items=items,
        slot=slot,
        row=row,
        voice=2 * answers.labeler[row].astype(np.intp) + ~answers.sure[row],
        label=answers.label[row].astype(np.intp),
        kind=kinds(answers, snapshot.n_items)[row],
        region=regions.of(snapshot.features, items)[slot],
    )


def kinds(answers: Answers, n_items: int) -> Ints:
    """Sort answers by verdict and stated confidence. Kind 0 is a plain sure answer."""
    balance = np.bincount(answers.item, np.where(answers.sure, 1, -1), n_items)
    sure = np.where(balance[answers.item] > 0, SURE, SURE_ALONE)
    band = sum(answers.confidence >= edge for edge in (0, *BANDS))
    kind: Ints = np.where(answers.sure, sure, 3 + answers.verdict) * N_BANDS + band
    return kind
