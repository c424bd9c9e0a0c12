"""How accurate the labels are, by a trusted labeler's check of random items.

Items are checked in one fixed random order. A checked item has the judge's label, so it is scored
by its *blind* label: the one that it would carry had the judge never seen it. The sample then
stands for the items that no judge has seen, and the judged ones count as right.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincc, betaincinv, betaln, xlog1py, xlogy

from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Values
from whoknows.learning.plan import Accuracy, Choice, Demand, Estimate
from whoknows.learning.snapshot import Purpose, Snapshot

Z_95 = 1.959964
# The sample may pass over this share of the items in its order, such as those that were skipped.
# With more it is no longer random, as after a large import, and ends where it last was.
GAPS = 0.2
# Reviewers take doubtful items first, so the sample is weighed within these bands of confidence.
BANDS = (0.5, 0.7, 0.85, 0.95)
# One in this many of a trusted labeler's queries is a check, while it has other work.
CHECK_EVERY = 4


def check_order(snapshot: Snapshot) -> Ints:
    """Every item, in an order that a growing pool keeps."""
    order = np.argsort(snapshot.rng("check", ordinal=0).random(snapshot.n_items))
    return order[~snapshot.removed[order]]


def measure(snapshot: Snapshot, blind: Values, confidence: Floats) -> Accuracy | None:
    """`blind` holds each item's value as it would be without a judge's answer on that item."""
    kind = snapshot.kind
    if not (kind.has_consensus and snapshot.checked.any() and len(sample := _sample(snapshot))):
        return None
    truth, given, values = snapshot.judged, snapshot.given != NONE, blind.copy()
    values[given] = kind.exact(snapshot.given[given])
    band = np.digitize(np.nan_to_num(np.where(given, 1, confidence)), BANDS)
    judged, rest = (truth != NONE) & ~snapshot.removed, (truth == NONE) & ~snapshot.removed
    # An item of the sample counts as far as others like it are still unjudged.
    unjudged, drawn_from = (
        np.bincount(band[among], minlength=len(BANDS) + 1)
        for among in (rest, ~snapshot.removed & ~snapshot.checked)
    )
    weights = ((unjudged + 1e-9) / (drawn_from + 1e-9))[band[sample]]
    right, n_classes = kind.is_right(values[sample], truth[sample]), len(kind.classes)

    def estimate(
        right: Bools, among: Bools, n_judged: int, n_rest: float, lasting: bool = False
    ) -> Estimate:
        shares = _share(right[among], weights[among], n_rest, lasting)
        value, low, high = ((n_judged + n_rest * s) / (n_judged + n_rest) for s in shares)
        return Estimate(float(value), float(low), float(high), int(is_check[among].sum()))

    def by_class(found: Bools, among: Bools, n_rest: Floats | Ints) -> list[Estimate | None]:
        return [
            estimate(found[k], among[k], n, n_rest[k]) if among[k].any() and n + n_rest[k] else None
            for k, n in enumerate(count(kind.exact(truth[judged])))
        ]

    def count(some: Values) -> Ints:
        return np.bincount(kind.members(some)[1], minlength=n_classes)[:n_classes]

    def table(some: Values) -> Bools:
        """A row for each class, with the values that hold it."""
        (at, classes), holds = kind.members(some), np.zeros((n_classes, len(some)), bool)
        holds[classes[classes < n_classes], at[classes < n_classes]] = True
        return holds

    is_check, proving = snapshot.checked[sample], snapshot.settings.target_accuracy is not None
    said, true = table(values[sample]), table(kind.exact(truth[sample]))
    return Accuracy(
        overall=estimate(right, np.ones(len(sample), bool), int(judged.sum()), rest.sum(), proving),
        precision=by_class(true, said, count(values[rest])),
        recall=by_class(said, true, true @ weights * rest.sum() / weights.sum()),
    )


def _sample(snapshot: Snapshot) -> Ints:
    """The judged items of the longest start of the order that ends in a check and has few gaps."""
    order, passed = check_order(snapshot), _passed(snapshot)
    gaps = np.cumsum(~passed[order]) / np.arange(1, len(order) + 1)
    end = np.flatnonzero(snapshot.checked[order] & (gaps <= GAPS)).max(initial=-1) + 1
    sample: Ints = order[:end][snapshot.judged[order[:end]] != NONE]
    return sample


def _passed(snapshot: Snapshot) -> Bools:
    """For each item, whether a judge has decided it, or has said in a check that it cannot."""
    passed: Bools = snapshot.judged != NONE
    passed[snapshot.answers.item[snapshot.is_check]] = True
    return passed


def _share(right: Bools, weights: Floats, population: float, lasting: bool) -> tuple[float, ...]:
    """The share that is right in a population that the sample is not part of, and its bounds."""
    share = float(np.average(right, weights=weights))
    # Kish's effective size, less what the population's own luck adds to the doubt.
    n = 1 / ((weights**2).sum() / weights.sum() ** 2 + 1 / max(population, 1))
    low, high = wilson(share, n)
    # After one or two errors Wilson's interval ends too low (Brown, Cai and DasGupta 2001), so it
    # is moved up to end where Jeffreys's does.
    shift = np.clip(
        betaincinv(share * n + 0.5, (1 - share) * n + 0.5, 0.975) - high, 0, share - low
    )
    low, high = low + shift, high + shift
    return share, min(low, lasting_low(share, n)) if lasting else low, high


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's 95% score interval."""
    centre = share + Z_95**2 / (2 * n)
    reach = Z_95 * np.sqrt(share * (1 - share) / n + Z_95**2 / (4 * n**2))
    low, high = np.array([centre - reach, centre + reach]) / (1 + Z_95**2 / n)
    return float(low.clip(0, share)), float(high.clip(share, 1))


def lasting_low(share: float, n: float) -> float:
    """A 95% lower bound that holds however often it is looked at, as the sample grows.

    It is the highest p against which the sample is 20 times likelier under an accuracy drawn
    evenly from above p. By Ville's inequality that ratio ever reaches 20 in at most 5% of the
    samples whose accuracy is p or less (Robbins 1970).
    """
    p, hits, misses = np.linspace(0, share, 2000, endpoint=False), share * n, (1 - share) * n
    above = betaln(hits + 1, misses + 1) + np.log(betaincc(hits + 1, misses + 1, p) + 1e-300)
    ratio = above - np.log1p(-p) - xlogy(hits, p) - xlog1py(misses, -p)
    return float(p[ratio >= np.log(20)].max(initial=0))


def falls_short(snapshot: Snapshot, accuracy: Accuracy | None) -> bool:
    """Whether there is a `target_accuracy`, and the check has not proved it yet."""
    target = snapshot.settings.target_accuracy
    if target is None or not (snapshot.required and snapshot.kind.has_consensus):
        return False
    if accuracy and accuracy.overall.low >= target:
        return False
    return not (_passed(snapshot) | snapshot.removed).all()


def is_proved(snapshot: Snapshot, accuracy: Accuracy | None) -> bool:
    return snapshot.settings.target_accuracy is not None and not falls_short(snapshot, accuracy)


def weakest(snapshots: Sequence[Snapshot], accuracies: Sequence[Accuracy | None]) -> int:
    """The question by which a project is measured. An optional one only stands in."""

    def rank(at: int) -> tuple[bool, bool, bool, float]:
        snapshot, accuracy = snapshots[at], accuracies[at]
        short, measured = falls_short(snapshot, accuracy), snapshot.kind.has_consensus
        return (
            not short,
            not measured,
            not snapshot.required,
            accuracy.overall[0] if accuracy else 0,
        )

    return min(range(len(snapshots)), key=rank)


def with_checks(
    snapshot: Snapshot,
    demands: Sequence[Demand],
    queues: dict[int, list[Choice]],
    accuracy: Accuracy | None,
) -> dict[int, list[Choice]]:
    """Give check items to the trusted labelers. One with a quota gets nothing else."""
    team, answers = snapshot.team, snapshot.answers
    judges = [demand for demand in demands if team.trusted[demand.labeler]]
    if not judges:
        return queues
    order = check_order(snapshot)
    free = ~_passed(snapshot)
    free[np.concatenate([demand.avoid for demand in judges])] = False
    mixed = dict(queues)
    for demand in judges:
        rows, work = answers.rows_of(demand.labeler), queues[demand.labeler]
        if quota := team.quota[demand.labeler]:
            work, due = [], np.arange(demand.size) < quota - len(rows) - len(demand.avoid)
        else:
            due = (len(rows) + np.arange(demand.size)) % CHECK_EVERY == 0
            # Checks end with the work, unless a target is still to be proved.
            due[np.cumsum(~due) - ~due >= len(work)] = falls_short(snapshot, accuracy)
        items = order[free[order] & ~np.isin(order, answers.item[rows])][: due.sum()]
        free[items] = False
        checks = (Choice(int(item), Purpose.CHECK) for item in items)
        others = (choice for choice in work if choice.item not in items)
        picks = (next(checks if is_check else others, None) for is_check in due)
        mixed[demand.labeler] = [choice for choice in picks if choice]
    return mixed
