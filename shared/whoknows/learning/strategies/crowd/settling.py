"""Which items need more answers, which need an expert, and which are settled.

An item is settled when its label has a source that has passed its test, and no answer on it would
pay: neither one from a labeler who takes part, nor an expert's. One answer serves
all questions, so what it is worth to each of them is summed.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from whoknows.learning.accuracy import falls_short, is_proved
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.plan import Accuracy, Labels, Source, State
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.beliefs import RELIABLE, Beliefs
from whoknows.learning.strategies.crowd.source_tests import Tests, run_tests

MAX_ANSWERS = 10
# An expert's decision is taken to cost this many answers.
EXPERT_COST = 6
# Whatever the rate, an expert is not given labels that are right twice as often as wrong.
LEAST_STAKE = 1 / 3
# Under `target_accuracy` the work aims at this share of the errors allowed. At all of them, no
# sample could prove the target.
AIM = 0.6


class Case(NamedTuple):
    """One question, as it stands before any item is settled."""

    snapshot: Snapshot
    fitted: Fitted
    beliefs: Beliefs
    accuracy: Accuracy | None
    closed: Bools
    """The items that this question must not hold open, whatever is believed of them."""


class Reach(NamedTuple):
    """For each item, whether more answers can be had."""

    exhausted: Bools
    unsure: Floats
    """How many of its answers were."""
    answerable: Floats


class Settlement(NamedTuple):
    labels: Labels
    """With known items treated as if they were not."""
    wanted: Bools
    """The open items that should be asked. The others only wait for a test."""
    required: Bools
    """Those that need an answer whatever its value."""
    tests: Tests
    """Its `due` holds those that are asked for no other reason."""
    team: Bools
    """For each labeler, whether its answers are waited for."""


def settle(cases: Sequence[Case], flagged: Bools) -> list[Settlement]:
    """Those who are away are waited for only while the others have work."""
    snapshot = cases[0].snapshot
    team, labeler = snapshot.members & ~flagged, snapshot.answers.labeler
    settlements = _settle_all(cases, team)
    present = team & ~snapshot.team.away
    present[labeler[team[labeler]][-1:]] = True  # Or a night's rest would finish the project.
    unknown = np.array([case.snapshot.known == NONE for case in cases]) & ~snapshot.removed
    work = (unknown & [settlement.wanted for settlement in settlements]).any(axis=0)
    if (present != team).any() and not (work & (snapshot.left(present) > 0)).any():
        return _settle_all(cases, present)
    return settlements


def shared_rates(rate: float | Floats, worth: Sequence[Floats]) -> list[Floats]:
    """What an answer must be worth to each question, given its `worth` to all of them.

    Where it pays, the questions that bring at least an even share of the rate are the open ones.
    """
    total = sum(worth)
    return [np.maximum(rate - (total - own), rate / len(worth)) for own in worth]


def worth_an_answer(
    snapshot: Snapshot,
    rate: float | Floats,
    value: Floats,
    confidence: Floats,
    answerable: Floats | float = 1,
    unsure: Floats | Ints | int = 0,
) -> Bools:
    """`unsure` counts answers. One labeler's "I don't know" never gives an item up."""
    answerable = np.where(np.less(unsure, 2), 1, answerable)
    if (target := snapshot.settings.target_confidence) is not None:
        return ~(confidence >= target) & (answerable >= 1 / EXPERT_COST)
    worth: Bools = value * answerable >= rate
    return worth


def _settle_all(cases: Sequence[Case], team: Bools) -> list[Settlement]:
    reaches = [_reach(case, team) for case in cases]
    worth = [
        case.beliefs.value * reach.answerable * (case.snapshot.for_labelers & ~reach.exhausted)
        for case, reach in zip(cases, reaches, strict=True)
    ]
    rates = shared_rates(cases[0].snapshot.settings.stop_below / 100, worth)
    return [_settle(*each, team) for each in zip(cases, reaches, rates, strict=True)]


def _total(snapshot: Snapshot, counted: Bools, weights: Floats | None = None) -> Floats:
    kept = None if weights is None else weights[counted]
    return np.bincount(snapshot.answers.item[counted], kept, snapshot.n_items).astype(np.float32)


def _reach(case: Case, team: Bools) -> Reach:
    snapshot, beliefs, answers = case.snapshot, case.beliefs, case.snapshot.answers
    # What led to an item's reopening is not held against it again.
    recent = (answers.ordinal >= snapshot.reopened[answers.item]) & ~answers.predicted
    exhausted = (_total(snapshot, recent) >= MAX_ANSWERS) | snapshot.nobody_left(team) | case.closed
    # What nobody knew so far, a newcomer may.
    promise = beliefs.answerability.promise(snapshot, team)
    answerable = np.maximum(beliefs.answerable, promise * (promise >= 1 / EXPERT_COST))
    return Reach(exhausted, _total(snapshot, ~answers.sure & answers.tried), answerable)


def _settle(case: Case, reach: Reach, own_rate: Floats, team: Bools) -> Settlement:
    """Once `target_accuracy` is proved, no answer pays, and the check has tested every source."""
    snapshot, fitted, beliefs, accuracy, closed = case
    exhausted, unsure, answerable = reach
    answers, rate = snapshot.answers, snapshot.settings.stop_below / 100
    short, proved = _short_of_target(snapshot, beliefs, accuracy), is_proved(snapshot, accuracy)
    outdated, total = snapshot.kind.is_outdated, partial(_total, snapshot)
    proved &= not outdated(snapshot.known[snapshot.checked]).any()

    agrees = fitted.agrees(snapshot, beliefs.label) & ~snapshot.is_judgement
    asked, said, has_label = answers.asked, ~answers.predicted, beliefs.label != NONE
    support = answers.sure & said & agrees
    dissent = (
        answers.sure & said & ~agrees & ~snapshot.is_judgement & (beliefs.informed >= RELIABLE)
    )
    supported = total(support & ~outdated(answers.label), beliefs.informed) >= RELIABLE
    # The learner, a model or an import has outweighed all that people said.
    overruled = (total(dissent) > 0) & (total(support) == 0)
    overruled |= (total(dissent & asked) > 0) & (total(support & asked) == 0)
    any_will_do = snapshot.settings.model_settles or not snapshot.kind.has_consensus
    unbacked = ~supported & ~(has_label & any_will_do)

    askable = ~exhausted & ((answerable >= 1 / EXPERT_COST) | (unsure < 2))
    doubtful = worth_an_answer(snapshot, rate, beliefs.value, beliefs.confidence)
    pays = worth_an_answer(
        snapshot, own_rate, beliefs.value, beliefs.confidence, answerable, unsure
    )
    pays &= ~exhausted
    finished = proved or _stays_finished(snapshot, beliefs.value[pays & (snapshot.known == NONE)])
    pays &= not finished
    tests = run_tests(snapshot, fitted, beliefs, ~exhausted & (unsure < 2) & (not proved), finished)
    required = askable & (unbacked | overruled | short & (beliefs.value >= rate / MAX_ANSWERS))
    required |= snapshot.awaiting & ~exhausted
    wanted = pays | required | tests.due

    # Where all labels are about as doubtful, an expert would not review them but do them again.
    bar = max(EXPERT_COST * rate, LEAST_STAKE, 2 * float(np.median(np.append(beliefs.stake, 0))))
    for_expert = overruled | short | snapshot.awaiting | (beliefs.stake >= bar) & (not proved)
    # Answers also stop where labelers know nothing or were asked too early, which settles nothing.
    stopped = (unsure > 0) | exhausted & (total(outdated(answers.label)) > 0)
    doubtful = (doubtful & stopped) | (beliefs.confidence < 1 - LEAST_STAKE) & (not proved)
    unlabelled = unbacked | (~supported & doubtful)
    state = np.select(
        [
            closed,
            wanted & for_expert & snapshot.nobody_left(team & snapshot.working),
            wanted | tests.waiting,
            for_expert | (unlabelled & exhausted),
            unlabelled,
        ],
        [State.SETTLED, State.REVIEW, State.OPEN, State.REVIEW, State.UNKNOWN],
        State.SETTLED,
    )
    source = np.select(
        [~has_label, total(agrees & said) > 0], [Source.NONE, Source.CROWD], Source.MODEL
    )
    labels = Labels(
        beliefs.label, beliefs.confidence, source, state, beliefs.stake, beliefs.details
    )
    # An item that is asked anyway serves as a test, or leaves the sample.
    only_tests = tests.due & ~pays & ~required
    tests = tests._replace(due=only_tests, needed=min(tests.needed, int(only_tests.sum())))
    return Settlement(labels, wanted & (state == State.OPEN), required, tests, team)


def _stays_finished(snapshot: Snapshot, values: Floats) -> bool:
    """A review or a check moves every estimate a little. That alone calls no labeler back.

    It takes answers that would fix a hundredth of the labels.
    """
    answers = snapshot.answers
    since = (answers.ordinal >= snapshot.finished_at) & ~snapshot.team.trusted[answers.labeler]
    is_little = bool(values.sum() < snapshot.n_items / 100 + 1)
    return snapshot.finished_at != NONE and is_little and not since.any()


def _short_of_target(snapshot: Snapshot, beliefs: Beliefs, accuracy: Accuracy | None) -> Bools:
    """The most doubtful items, as many as must be put right for `target_accuracy`."""
    short, target = np.zeros(snapshot.n_items, bool), snapshot.settings.target_accuracy
    if target is None or not falls_short(snapshot, accuracy):
        return short
    doubt, n_items = 1 - np.nan_to_num(beliefs.confidence), (~snapshot.removed).sum()
    rest = np.sort(doubt[(snapshot.known == NONE) & ~snapshot.removed])
    errors = expected = rest.sum() + 1e-9
    if accuracy:
        # The model's own expectation counts as a check of 20 items.
        weight = accuracy.overall.sample / (accuracy.overall.sample + 20)
        errors += weight * ((1 - accuracy.overall.value) * n_items - expected)
    allowed = np.cumsum(rest) * errors / expected <= AIM * (1 - target) * n_items
    return short if allowed.all() else doubt >= rest[allowed.sum()]
