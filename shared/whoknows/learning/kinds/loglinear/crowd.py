"""What a kind supplies: how its labelers err, and what its scores mean."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.kinds.base import Kind

# By chance, a vote is what its labeler would say of another item, which gives no lift where nothing
# is known of this one. But it is never less likely than this share of a blind vote's chance.
BLIND = 0.1


class Hearing(NamedTuple):
    votes: Votes
    others: Floats
    """For each vote, its item's scores without it."""
    peers: Floats
    """The part of those that other sure votes or a known label give, and not the prior."""
    evidence: Floats
    """What each vote was last taken to add to them."""
    informed: Floats
    base: Floats
    """The scores of an item of which nothing is known, as a column."""
    habit: Floats
    """For each vote, how much its labeler's habit adds to the log of its chance."""


class Prior(NamedTuple):
    """a and b, each as a column."""

    fixed: Floats
    slope: Floats
    parameters: Floats | None = None
    """Whatever else the next calibration starts from."""

    def __call__(self, predicted: Floats) -> Floats:
        return self.fixed + self.slope * predicted


class Crowd(Protocol):
    """What a kind says of its scores, and what the votes have shown of how each channel errs."""

    @property
    def kind(self) -> Kind: ...

    @property
    def right(self) -> float:
        """The chance that an informed vote is right."""

    def reading(self, kind: Any) -> Self:
        """The same crowd, for the labels of a later snapshot."""

    def calibrate(self, last: Prior | None, heard: Floats, predicted: Floats) -> Prior:
        """The likeliest a and b, given what was `heard` of these items and `predicted` of them."""

    def targets(self, scores: Floats) -> Floats:
        """What the learner is taught: a row for each score, or one for all."""

    def certain(self, labels: Ints) -> Floats:
        """The evidence of labels that are beyond doubt."""

    def first_evidence(self, votes: Votes) -> Floats: ...

    def hear(self, hearing: Hearing) -> tuple[Self, Floats, Floats]:
        """What these votes teach of their channels, and each vote's lift and evidence."""

    def concluded(self, prior: Floats, heard: Floats, base: Floats) -> Floats:
        """What all of an item's votes add to its prior, in the end."""

    def worth(self, scores: Floats, reliability: float) -> tuple[Floats, Floats]:
        """The labels that are fixed by an answer that tells, and by an expert's."""

    def after(self, scores: Floats, reliability: float, rng: np.random.Generator) -> Floats: ...

    def traits(self) -> Mapping[str, Floats]:
        """With an entry for each channel."""
