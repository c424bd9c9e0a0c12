"""Weighing the votes of a large project: a group of labelers at a time, and only where needed.

Given the items' posteriors, one labeler's votes tell of another only through what is common to
the crowd, and a sample has already shown that.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.learning.consensus import labelers
from whoknows.learning.consensus.labelers import LabelerParams
from whoknows.learning.consensus.votes import Votes
from whoknows.learning.snapshot import Snapshot

# A group has at least this many of both, so that it stands for the crowd as the sample does.
GROUP_VOTES, GROUP_LABELERS = 60_000, 50
BY_VOTE = ("informed", "proved", "if_informed", "likelihood")


class Changes(NamedTuple):
    """How some votes differ from those of an earlier fit."""

    same: int
    """So many votes, from the first on, are in both."""
    others: int
    """The other votes of both, and the known labels that differ."""
    labelers: Bools
    """Those with a vote on an item that any of this concerns."""


def changes(snapshot: Snapshot, old: Votes, new: Votes) -> Changes:
    differs = np.zeros(n := min(len(old), len(new)), bool)
    for name in ("channel", "label", "on_trial"):
        differs |= getattr(old, name)[:n] != getattr(new, name)[:n]
    was, now = old.items[old.slot], new.items[new.slot]
    same = int(np.append(differs | (was[:n] != now[:n]), True).argmax())

    touched = snapshot.known != old.known_of(snapshot.n_items)
    count = len(old) + len(new) - 2 * same + int(touched.sum())
    touched[was[same:]] = touched[now[same:]] = True
    touched[now[:same][old.kind[:same] != new.kind[:same]]] = True
    concerned = np.zeros(snapshot.n_labelers, bool)
    concerned[new.channel[touched[now]] // 2] = concerned[old.channel[same:] // 2] = True
    return Changes(same, count, concerned)


def carry_over(snapshot: Snapshot, old: LabelerParams, votes: Votes, same: int) -> LabelerParams:
    """The first `same` votes keep their weights, and the rest go by their labelers' records."""
    levels = np.tile(old.crowd, snapshot.n_labelers)
    heard = np.flatnonzero(np.bincount(votes.channel[:same]))
    levels[:, heard] = old.levels[:, heard]
    old = replace(old, levels=levels)
    new = labelers.start(snapshot, votes[same:], old)
    joined = (np.hstack([getattr(old, n)[..., :same], getattr(new, n)]) for n in BY_VOTE)
    return replace(old, **dict(zip(BY_VOTE, joined, strict=True)))


def groups_of(snapshot: Snapshot, votes: Votes, due: Bools) -> list[Ints]:
    """The votes of those who are due, and of others to fill a group. A small crowd has none."""
    given = np.bincount(votes.channel // 2, minlength=len(due))
    order = snapshot.rng("groups").permutation(np.flatnonzero(given))
    order = order[np.argsort(~due[order], kind="stable")]
    total = given[order].cumsum()
    size = max(GROUP_LABELERS, int(np.searchsorted(total, GROUP_VOTES)) + 1)
    if 2 * size > len(order):
        return []
    order = order[: max(size, due[order].sum())]
    group = np.full(len(due), n_groups := len(order) // size, np.int16)
    group[order] = np.arange(len(order)) % n_groups
    of_vote = group[votes.channel // 2]
    return [np.flatnonzero(of_vote == number) for number in range(n_groups)]


def update_groups(
    params: LabelerParams, votes: Votes, groups: list[Ints], posterior: Floats, base: Floats
) -> LabelerParams:
    """One step for each group. It overwrites the votes' weights, which are too large to copy."""
    params = replace(params, levels=params.levels.copy(), proved=params.proved.copy())
    for rows in groups:
        own = replace(params, **{n: getattr(params, n).take(rows, axis=-1) for n in BY_VOTE})
        own = labelers.update(own, some := votes[rows], posterior, base)
        for name in BY_VOTE:
            getattr(params, name)[..., rows] = getattr(own, name)
        heard = np.flatnonzero(np.bincount(some.channel))
        params.levels[:, heard] = own.levels[:, heard]
    return params
