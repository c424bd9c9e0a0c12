"""Each labeler's record. Every table here is sparse, so a crowd costs what its answers do."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from whoknows.learning.arrays import NONE, Bools, Floats, Ints, ranks
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.snapshot import Answers, Snapshot
from whoknows.reports.accuracy import accuracies, chance_right
from whoknows.reports.findings import AreaScore, LabelerProfile
from whoknows.reports.rubrics.base import Support

# The labelers share this many cells of confusion matrices, within these bounds for each.
CELLS, FEWEST_CELLS, MOST_CELLS = 20_000, 10, 400
# An area stands out by this many standard errors, as some twenty areas are tested at once.
STANDS_OUT, LEAST_GAP, LEAST_ANSWERS, SHOWN = 2.8, 0.1, 5, 3


def taking_part(snapshot: Snapshot) -> Bools:
    """To leave an optional question out, or only to report an item, is no "I don't know"."""
    part: Bools = snapshot.answers.tried if snapshot.required else snapshot.answers.label != NONE
    return part


def counted(snapshot: Snapshot, flagged: Bools) -> list[LabelerProfile]:
    """With the figures that any kind of question has."""
    answers, n = snapshot.answers, snapshot.n_labelers
    kinds = answers.sure, ~answers.sure & (answers.label != NONE), taking_part(snapshot)
    sure, guesses, every = (
        np.bincount(answers.labeler[rows], minlength=n).tolist() for rows in kinds
    )
    seconds = _medians(answers.labeler, answers.seconds)
    return [
        LabelerProfile(
            labeler=j,
            sure=sure[j],
            guesses=guesses[j],
            dont_know=every[j] - sure[j] - guesses[j],
            accuracy=None,
            known_accuracy=None,
            guess_accuracy=None,
            agreement=None,
            seconds=seconds.get(j),
            flagged=bool(flagged[j]),
            confusion=[],
            strong=[],
            weak=[],
        )
        for j in np.flatnonzero(np.bincount(answers.labeler)).tolist()
    ]


def measured(
    profiles: list[LabelerProfile],
    snapshot: Snapshot,
    fitted: Fitted,
    support: Support,
    agreeing: Floats,
    area: Ints,
    *,
    nominal: bool,
) -> list[LabelerProfile]:
    """With how right each is. `agreeing` has an entry for each sure answer, `area` for each."""
    answers = snapshot.answers
    labeler, sure = answers.labeler, answers.sure
    guess, known = ~sure & (answers.label != NONE), snapshot.known[answers.item] != NONE
    accuracy, on_known, of_guesses = (
        accuracies(labeler[rows], support.log_odds[:, rows]) for rows in (sure, sure & known, guess)
    )
    # Of a labeler whom nothing checks. Any value would do.
    expected = np.full(snapshot.n_labelers, 0.8, np.float32)
    expected[list(accuracy)] = [min(max(e.value, 0.01), 0.99) for e in accuracy.values()]
    right = sure * chance_right(support.log_odds[0], expected[labeler])
    strong, weak = _area_scores(labeler, np.where(taking_part(snapshot), area, NONE), right)

    agreement, traits = _means(labeler[sure], agreeing), fitted.traits().items()
    cells = min(max(CELLS // max(len(profiles), 1), FEWEST_CELLS), MOST_CELLS)
    confusion = _confusion(answers, support.truth, snapshot.n_classes, cells) if nominal else {}
    return [
        replace(
            profile,
            accuracy=accuracy.get(j := profile.labeler),
            known_accuracy=on_known.get(j),
            guess_accuracy=of_guesses.get(j),
            agreement=agreement.get(j),
            confusion=confusion.get(j, []),
            strong=strong[j],
            weak=weak[j],
            # Of one who is unchecked or answers blindly, the model has only what it expects of any.
            traits={name: round(float(trait[j]), 3) for name, trait in traits}
            if j in accuracy and not profile.flagged
            else {},
        )
        for profile in profiles
    ]


def _means(labeler: Ints, values: Floats) -> dict[int, float]:
    stated = ~np.isnan(values)
    counts, sums = np.bincount(labeler[stated]), np.bincount(labeler[stated], values[stated])
    some = np.flatnonzero(counts)
    return dict(zip(some.tolist(), (sums[some] / counts[some]).tolist(), strict=True))


def _medians(labeler: Ints, values: Floats) -> dict[int, float]:
    stated = np.isfinite(values)
    ordered = values[stated][np.lexsort((values[stated], labeler[stated]))].astype(float)
    some, counts = np.unique(labeler[stated], return_counts=True)
    first = np.cumsum(counts) - counts
    medians = (ordered[first + (counts - 1) // 2] + ordered[first + counts // 2]) / 2
    return dict(zip(some.tolist(), medians.round(3).tolist(), strict=True))


def _confusion(
    answers: Answers, truth: Ints, n_classes: int, most: int
) -> defaultdict[int, list[tuple[int, int, int]]]:
    rows = np.flatnonzero(answers.sure & (truth != NONE))
    shape = (int(answers.labeler.max(initial=0)) + 1, n_classes, n_classes)
    each = np.ravel_multi_index((answers.labeler[rows], truth[rows], answers.label[rows]), shape)
    cells, counts = np.unique(each, return_counts=True)
    labeler, true, given = np.unravel_index(cells, shape)
    # Where cells must go, the largest mistakes and the largest successes stay in equal number.
    kept = _leading(2 * labeler + (true == given), counts, most // 2)
    kept |= np.bincount(labeler)[labeler] <= most

    found = defaultdict(list)
    for j, k, label, count in np.c_[labeler, true, given, counts][kept].tolist():
        found[j].append((k, label, count))
    return found


def _area_scores(
    labeler: Ints, area: Ints, score: Floats
) -> tuple[defaultdict[int, list[AreaScore]], defaultdict[int, list[AreaScore]]]:
    """The areas where each labeler's mean score is clearly above its mean elsewhere, and below."""
    strong, weak = defaultdict[int, list[AreaScore]](list), defaultdict[int, list[AreaScore]](list)
    placed = area != NONE
    if not placed.any():
        return strong, weak
    labeler, area, score = labeler[placed], area[placed], score[placed]
    # One pass adds up both the scores and, as the imaginary part, the answers.
    table = csr_array((score.astype(float) + 1j, (labeler, area))).tocoo()
    j, total, n = table.row, table.data.real, table.data.imag
    all_total, all_n = np.bincount(j, total)[j], np.bincount(j, n)[j]
    rest, usual = np.maximum(all_n - n, 1), (all_total + 1) / (all_n + 2)
    gap = total / n - (all_total - total) / rest
    z = gap / np.sqrt(usual * (1 - usual) * (1 / n + 1 / rest))

    clear = (abs(z) > STANDS_OUT) & (abs(gap) > LEAST_GAP) & (np.minimum(n, rest) >= LEAST_ANSWERS)
    cells = np.flatnonzero(clear)
    cells = cells[_leading(2 * j[cells] + (z[cells] > 0), abs(z[cells]), SHOWN)]
    for at in cells[np.argsort(-abs(z[cells]), kind="stable")]:
        area_score = AreaScore(int(table.col[at]), int(n[at]), round(float(total[at] / n[at]), 4))
        (strong if z[at] > 0 else weak)[int(j[at])].append(area_score)
    return strong, weak


def _leading(group: Ints, size: Ints | Floats, count: int) -> Bools:
    """Whether each entry is among the `count` largest of its group."""
    return ranks(group, -size) < count
