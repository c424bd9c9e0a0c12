"""A scale's points need not be evenly spaced in labelers' minds.

Where most items get 0, the step from 0 to 20 may say more than that from 60 to 100. So votes are
moved from their numbers toward their ranks, as far as the ranks foretell the other votes better.
"""

import numpy as np

from whoknows.learning.arrays import Floats, Ints

TINY = 1e-9


def respace(label: Ints, others: Floats, weight: Floats, most: float) -> Floats:
    """`others` is what is believed of each vote's item without it.

    The votes keep their mean and their spread, and on average move no further than `most`.
    """
    mass, total = np.bincount(label, weight), weight.sum() + TINY
    rank = (np.cumsum(mass) - mass / 2)[label]
    number, rank, others = (t - weight @ t / total for t in (label, rank, others))
    spread = weight @ number**2 + TINY

    def as_wide(values: Floats) -> Floats:
        scaled: Floats = values * np.sqrt(spread / (weight @ values**2 + TINY))
        return scaled

    # The part of the ranks that no straight line gives.
    bend = as_wide(rank) - number
    along = weight @ (bend * number) / spread
    bend = bend - along * number
    slope = max(weight @ (others * number) / spread, TINY)
    left = others - slope * number
    doubt = weight @ left**2 / total / slope**2 + TINY
    share = np.clip(weight @ (left * bend) / slope / (weight @ bend**2 + doubt), 0, 1)
    share = min(share, most * np.sqrt(total / (weight @ bend**2 + TINY)))
    moved: Floats = label - number + as_wide((1 + share * along) * number + share * bend)
    return moved.astype(np.float32)
