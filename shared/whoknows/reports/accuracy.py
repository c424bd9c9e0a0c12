"""How often a labeler is right, where the truth is mostly unknown.

Plain agreement with the consensus flatters a labeler by its own vote, and agreement with the
others blames it for their mistakes. So each answer gets a *support* t: the chance that it is
right, from even odds, going only by what else is known of its item. An accuracy a then has the
likelihood

    Π  a·t + (1 − a)·(1 − t).

A known label makes t 0 or 1, which is the binomial. An item of which nothing else is known makes
it ½, which says nothing. So the interval is as wide as the evidence is thin.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import expit

from whoknows.learning.arrays import Floats, Ints
from whoknows.learning.plan import Estimate

# Log odds of support are rounded to these, so a labeler's record is a short row of counts.
STEP, REACH = 0.25, 10
LOG_ODDS = np.arange(-REACH, REACH + STEP, STEP)
# The consensus may be too sure of itself or too shy, and may share some of a labeler's mistakes.
# The interval allows for each: a factor on the log odds, and the share of a careful labeler's
# mistakes that pass. A careless one's are its own.
MISGIVINGS = ((0.7, 0), (1.0, 0), (1.4, 0), (1.0, 0.3))
# Finest near 0 and 1, where a long record's interval is narrowest.
EDGES = np.sin(np.linspace(0, np.pi / 2, 401)) ** 2
BLOCK_CELLS = 200_000


def short_of_certain(log_odds: Floats) -> Floats:
    """The two ends are kept for known labels."""
    return log_odds.clip(STEP - REACH, REACH - STEP)


def accuracies(labeler: Ints, log_odds: Floats) -> dict[int, Estimate]:
    """From a flat prior, for each labeler whose answers say anything.

    `log_odds` has a row for each reading of the support, and the interval allows for all of them.
    """
    bins = np.rint((log_odds + REACH) / STEP).astype(np.intp)
    telling = bins[0] != len(LOG_ODDS) // 2
    labeler, bins = labeler[telling], bins[:, telling]
    heard = np.bincount(labeler) > 0
    labelers, row = np.flatnonzero(heard), (np.cumsum(heard) - 1)[labeler]
    shape = len(labelers), len(LOG_ODDS)
    readings = [np.bincount(row * shape[1] + b, None, np.prod(shape)).reshape(shape) for b in bins]

    size = BLOCK_CELLS // len(EDGES)
    blocks = ([counts[at : at + size] for counts in readings] for at in range(0, shape[0], size))
    found = (estimate for block in blocks for estimate in _estimates(block))
    return {j: e for j, e in zip(labelers.tolist(), found, strict=True) if e.sample}


def _estimates(readings: Sequence[Ints]) -> list[Estimate]:
    grid, belief = (EDGES[1:] + EDGES[:-1]) / 2, np.zeros((len(readings[0]), len(EDGES) - 1))
    for counts, (temper, shared) in product(readings, MISGIVINGS):
        support = expit(temper * LOG_ODDS[1:-1])
        if_right = np.r_[0, support, 1][:, None]
        if_wrong = 1 - if_right + shared * grid * np.r_[0, 2 * support - 1, 0][:, None]
        fit = counts @ np.log(grid * if_right + (1 - grid) * if_wrong)
        weights = np.exp(np.maximum(fit - fit.max(axis=1, keepdims=True), -60)) * np.diff(EDGES)
        belief += weights / weights.sum(axis=1, keepdims=True)
    counts, belief = readings[0], belief / (len(readings) * len(MISGIVINGS))

    mean, below = belief @ grid, belief.cumsum(axis=1)
    low, median, high = (grid[(below < share).sum(axis=1)] for share in (0.025, 0.5, 0.975))
    # A record without a fault leaves room for perfection, and one without a hit for nothing.
    low[~counts[:, len(LOG_ODDS) // 2 :].any(axis=1)] = 0
    high[~counts[:, : len(LOG_ODDS) // 2].any(axis=1)] = 1
    # n checks against the truth leave a variance of mean · (1 − mean) / (n + 3).
    worth = mean * (1 - mean) / np.maximum(belief @ grid**2 - mean**2, 1e-12) - 3
    sample = np.rint(worth).clip(counts[:, 0] + counts[:, -1], counts.sum(axis=1)).astype(int)
    columns = (*(column.round(4).tolist() for column in (median, low, high)), sample.tolist())
    return list(map(Estimate, *columns))


def chance_right(log_odds: Floats, accuracy: Floats) -> Floats:
    """For each answer, the chance that it is right, given its labeler's accuracy."""
    chance: Floats = expit(log_odds + np.log(accuracy / (1 - accuracy)))
    return chance
