"""How likely an item is to get a sure answer, going by the answers that it has had.

Where labelers know different things, one "I don't know" says little of the next. Where some
items cannot be labelled at all, it says a lot. The answers so far tell which it is.
"""

from typing import NamedTuple

import numpy as np

from whoknows.learning.arrays import Bools, Floats, Ints, stable_order
from whoknows.learning.snapshot import Answers, Snapshot

# An item's doubt rises by 2 with each unsure answer and falls by 1 with each sure one, up to this.
MAX_DOUBT = 6


class Answerability(NamedTuple):
    doubt: Ints
    """For each item."""
    rates: Floats
    """For each level of doubt, the chance that the next answer is sure."""
    own_rates: Floats
    """For each labeler, that chance on an item of which two others were unsure."""

    def at(self, doubt: Ints) -> Floats:
        """That chance, against a fresh item's."""
        chance: Floats = (self.rates / self.rates[0])[doubt.clip(0, MAX_DOUBT)]
        return chance

    def promise(self, snapshot: Snapshot, team: Bools) -> Floats:
        """The same for each item, by the records of those who are left to ask."""
        answers, rates = snapshot.answers, self.own_rates * team / self.rates[0]
        used = np.bincount(answers.item, rates[answers.labeler], snapshot.n_items)
        chance: Floats = ((rates.sum() - used) / np.maximum(snapshot.left(team), 1)).clip(0, 1)
        return chance


def doubt_step(sure: Bools) -> Ints:
    return np.where(sure, -1, 2)


def fit_answerability(snapshot: Snapshot, answers: Answers) -> Answerability:
    order = stable_order(answers.item)
    item, sure, step = answers.item[order], answers.sure[order], doubt_step(answers.sure[order])
    doubt = np.bincount(item, step, snapshot.n_items).astype(int)
    before = (np.cumsum(step) - step - (np.cumsum(doubt) - doubt)[item]).clip(0, MAX_DOUBT)
    asked, knew = np.bincount(before, None, MAX_DOUBT + 1), np.bincount(before, sure, MAX_DOUBT + 1)

    rates = [(knew[0] + 1) / (asked[0] + 1)]
    for level in range(1, MAX_DOUBT + 1):
        # Until ten answers show otherwise, each step of doubt costs a twentieth.
        rates.append(min(rates[-1], (knew[level] + 9.5 * rates[-1]) / (asked[level] + 10)))

    labeler, sure = answers.labeler[order[before > 2]], sure[before > 2]
    asked, knew = (np.bincount(labeler, counted, snapshot.n_labelers) for counted in (None, sure))
    # The more labelers have been tried on such items, the less is hoped of the next.
    hope = np.where(snapshot.team.trusted, 1, 1 / (np.count_nonzero(asked) + 2))
    return Answerability(doubt, np.array(rates, np.float32), (knew + 10 * hope) / (asked + 10))
