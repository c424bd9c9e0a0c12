"""The answers that name a class, arranged by item."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.consensus.columns import sum_by
from whoknows.learning.consensus.regions import Regions
from whoknows.learning.snapshot import Answers, Snapshot, Verdict

# Stated confidence is read in three bands. A fourth, the first, is "none stated".
BAND_EDGES = (0, 0.6, 0.85)
# Each band has sure answers, and guesses by their verdict.
KINDS = (1 + len(Verdict), len(BAND_EDGES) + 1)
# A model's confidence has a scale of its own, so its predictions are ranked into this many kinds.
RANKS = 6
# What a vote on trial counts in its record where no person has spoken. At 0 the record would hold
# only disputed items, and at 1 a learner that knows nothing yet would decide it.
UNHEARD = 0.2


@dataclass(frozen=True)
class Votes:
    items: Ints
    """The items voted on, or known, in rising order."""
    known: Ints
    """For each of `items`, its known label or NONE."""
    checked: Bools
    """For each of `items`, whether a check drew it. The other fields have an entry per vote."""
    slot: Ints
    """The item's position in `items`."""
    row: Ints
    """The vote's row in the snapshot's answers."""
    channel: Ints
    """2j for labeler j's sure answers, and 2j + 1 for its guesses."""
    label: Ints
    kind: Ints
    """A flat index into KINDS, or past those a prediction's rank."""
    weight: Floats
    """How much it counts in its channel's record."""
    on_trial: Bools
    """Whether it is a prediction, or of an import that would outnumber all who were asked."""
    region: Ints
    kernel: Floats
    """That of the regions."""

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, votes: Ints | slice) -> "Votes":
        """Some of the votes, on the same items."""
        names = ("slot", "row", "channel", "label", "kind", "weight", "on_trial", "region")
        return replace(self, **{name: getattr(self, name)[votes] for name in names})

    def known_of(self, n_items: int) -> Ints:
        """For each item of the pool."""
        known = np.full(n_items, NONE)
        known[self.items] = self.known
        return known

    @property
    def is_guess(self) -> Bools:
        guess: Bools = self.channel & 1 == 1
        return guess

    @cached_property
    def pair(self) -> Ints:
        """A dense number for each channel and label that occur together."""
        code = self.channel * (self.label.max(initial=0) + 1) + self.label
        pair: Ints = (np.cumsum(np.bincount(code) > 0) - 1)[code]
        return pair

    @cached_property
    def independence(self) -> float:
        """The chance that two random votes are of different labelers, and never quite 0."""
        return float(1.001 - ((np.bincount(self.channel // 2) / max(len(self), 1)) ** 2).sum())

    @cached_property
    def outline(self) -> tuple[Ints, ...]:
        """The classes that were named, and the checks. One more of either can change much."""
        named = np.flatnonzero(np.bincount(np.append(self.label, self.known[self.known != NONE])))
        return named, self.items[self.checked], self.known[self.checked]

    def pooled(self, likelihood: Floats) -> Floats:
        """For each class and item, the log likelihood of all its votes."""
        return sum_by(self.slot, np.log(likelihood), len(self.items))

    def any_of(self, chance: Floats) -> Floats:
        """For each item, the chance that at least one vote has what each has with this chance."""
        some: Floats = -np.expm1(np.bincount(self.slot, np.log1p(-chance), len(self.items)))
        return some.astype(np.float32)

    def with_known(self, kept: Bools) -> "Votes":
        """As if only these items' labels were known."""
        return replace(self, known=np.where(kept, self.known, NONE), checked=self.checked & kept)

    def on(self, chosen: Bools) -> "Votes":
        """The votes on some of the items."""
        kept = self[np.flatnonzero(chosen[self.slot])]
        changed = {name: getattr(self, name)[chosen] for name in ("items", "known", "checked")}
        return replace(kept, slot=(np.cumsum(chosen) - 1)[kept.slot], **changed)


def gather_votes(snapshot: Snapshot, regions: Regions) -> Votes:
    """A trusted labeler's sure answer is no vote, but a known label."""
    answers = snapshot.answers
    row = np.flatnonzero((answers.label != NONE) & ~snapshot.is_judgement)
    item, sure = answers.item[row], answers.sure[row]
    present = snapshot.known != NONE
    present[item] = True

    sort = np.where(sure, 0, 2 + answers.verdict[row])
    band = sum(answers.confidence[row] >= edge for edge in BAND_EDGES)
    kind = (sort * KINDS[1] + band).astype(np.intp)
    # Whoever looks through the labels corrects the wrong ones, and passes the right ones by.
    weight = np.where(snapshot.reviewed[item] != NONE, 0.3, 1).astype(np.float32)
    predicted, labeler = answers.predicted[row], answers.labeler[row]
    kind[predicted] = _ranked(answers[row[predicted]])
    given, asked = (
        np.bincount(labeler, w, snapshot.n_labelers) for w in (None, answers.asked[row])
    )
    on_trial = predicted | ((2 * given > len(row)) & (asked == 0) & asked.any())[labeler]
    if on_trial.any():
        heard = (snapshot.known != NONE) | np.isin(np.arange(snapshot.n_items), item[~on_trial])
        weight[on_trial] *= np.where(heard[item[on_trial]], 1, UNHEARD)
    return Votes(
        items=np.flatnonzero(present),
        known=snapshot.known[present],
        checked=snapshot.checked[present],
        slot=(np.cumsum(present) - 1)[item],
        row=row,
        channel=2 * answers.labeler[row].astype(np.intp) + ~sure,
        label=answers.label[row].astype(np.intp),
        kind=kind,
        weight=weight,
        on_trial=on_trial,
        region=regions.of(snapshot.features, item),
        kernel=regions.kernel,
    )


def _ranked(predictions: Answers) -> Ints:
    """A model's most confident predictions are plain sure answers, as are those that state none."""
    kind = np.zeros(len(predictions), np.intp)
    for model in np.unique(predictions.labeler):
        own = np.flatnonzero((predictions.labeler == model) & ~np.isnan(predictions.confidence))
        stated = predictions.confidence[own]
        above = len(own) - np.searchsorted(np.sort(stated), stated, "right")
        rank = above * RANKS // max(len(own), 1)
        kind[own] = np.where(rank, np.prod(KINDS) + rank, 0)
    return kind
