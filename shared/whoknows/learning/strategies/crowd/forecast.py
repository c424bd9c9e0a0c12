"""What more answers would cost and bring, by playing the rest of the work out on a sample."""

from collections.abc import Sequence

import numpy as np

from whoknows.learning.accuracy import is_proved, weakest
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.plan import Outlook, State, Step
from whoknows.learning.settings import SPEND_ALL
from whoknows.learning.strategies.crowd.answerability import doubt_step
from whoknows.learning.strategies.crowd.assessment import Assessment
from whoknows.learning.strategies.crowd.settling import MAX_ANSWERS, shared_rates, worth_an_answer

SAMPLE = 1000
# Nobody calls labelers back for fewer answers than this.
FEWEST = 25


def outlook_of(question: Assessment) -> Outlook:
    """How good one question's labels are."""
    snapshot, labels, votes = question.snapshot, question.labels, question.fitted.votes
    pool = ~snapshot.removed & (snapshot.required | (labels.label != NONE))
    unheard = votes.on_trial.all() and (votes.known == NONE).all()  # Names and predictions alone.
    if unheard or not snapshot.kind.has_consensus or not pool.any():
        return Outlook(question.accuracy)
    return Outlook(question.accuracy, float(np.nan_to_num(labels.confidence[pool]).mean()))


def forecast(questions: Sequence[Assessment], outlooks: Sequence[Outlook]) -> Outlook:
    """Of the whole project, whose accuracy is its weakest question's."""
    snapshots = [question.snapshot for question in questions]
    lead = weakest(snapshots, [question.accuracy for question in questions])
    snapshot, accuracy = snapshots[lead], questions[lead].accuracy
    expectations = {
        at: outlook.expected_accuracy
        for at, outlook in enumerate(outlooks)
        if outlook.expected_accuracy is not None and snapshots[at].required == snapshot.required
    }
    n_open = int(np.any([q.labels.state == State.OPEN for q in questions], axis=0).sum())
    if lead not in expectations:
        return Outlook(accuracy, None, None if snapshot.kind.has_consensus else n_open)
    expected = min(expectations.values())
    if is_proved(snapshot, accuracy):
        return Outlook(accuracy, expected, n_open)
    halved = snapshot.settings.stop_below / 2.0 ** np.arange(5)
    rates = halved[halved >= SPEND_ALL]
    answers, fixes = _play_out(questions, rates[:, None] / 100)
    # All questions are tested on the same items.
    answers += max(q.settlement.tests.needed / q.fitted.telling for q in questions)
    gains = np.maximum.accumulate(fixes.clip(0), axis=1) / (~snapshot.removed).sum()
    reached = np.min([now + gains[at] for at, now in expectations.items()], axis=0).clip(max=1)
    now, *lower = map(Step, rates.tolist(), map(round, answers.tolist()), reached.tolist())
    worthwhile = [step for step in lower if step.answers >= now.answers + FEWEST] or lower[-1:]
    return Outlook(accuracy, expected, now.answers, (now, *worthwhile))


def _play_out(questions: Sequence[Assessment], rates: Floats) -> tuple[Floats, Floats]:
    """For each rate, the answers still to come, and the labels that they fix in each question."""
    snapshot, team = questions[0].snapshot, questions[0].settlement.team
    left = MAX_ANSWERS - np.bincount(snapshot.answers.item, minlength=snapshot.n_items)
    if team.any():
        left = np.minimum(left, snapshot.left(team))
    live = np.array([q.snapshot.for_labelers & ~q.closed for q in questions])
    value = live * [q.beliefs.value for q in questions]
    worth = (value * [q.beliefs.answerable for q in questions]).sum(axis=0)
    wanted = (live & [q.settlement.wanted for q in questions]).any(axis=0)
    required = (live & [q.settlement.required for q in questions]).any(axis=0)
    items = np.flatnonzero((wanted | (worth >= rates.min())) & (left > 0))
    spent, fixed = np.zeros(len(rates)), np.zeros((len(questions), len(rates)))
    if not len(items):
        return spent, fixed

    each, rng = len(items) / SAMPLE, snapshot.rng("forecast", ordinal=0)
    ranked = items[np.argsort(-value.sum(axis=0)[items], kind="stable")]
    items = ranked[(np.arange(SAMPLE) * each).astype(int)]
    plays = [_Play(q, items, each, on[items]) for q, on in zip(questions, live, strict=True)]

    def pays() -> Bools:
        values = [play.fitted.value(play.table) * play.live for play in plays]
        shared = shared_rates(rates, [v * p.answerable for v, p in zip(values, plays, strict=True)])
        paying = [p.pays(v, rate) for p, v, rate in zip(plays, values, shared, strict=True)]
        return np.broadcast_to(np.any(paying, axis=0), (len(rates), SAMPLE))

    is_open = worth[items] >= rates
    is_open[0] = wanted[items]
    going = (is_open | is_open[0]) & (pays() | required[items])
    for fixes, play, question in zip(fixed, plays, questions, strict=True):
        learned = np.nan_to_num(play.confidence - question.beliefs.confidence[items]).clip(0)
        fixes += is_open @ (learned * play.live) * each * going.any(axis=1)
    for turn in range(MAX_ANSWERS):
        going &= left[items] > turn
        spent += going.sum(axis=1) * each
        fixed += [going @ play.answer(rng) * each for play in plays]
        going &= pays()
        if not going.any():
            break
    return spent, fixed


class _Play:
    """One question on the sample, as made-up answers come in."""

    def __init__(self, question: Assessment, items: Ints, each: float, live: Bools) -> None:
        self.snapshot, self.fitted, self.live = question.snapshot, question.fitted, live
        self.hope, answers = question.beliefs.answerability, question.snapshot.answers
        self.table = self.fitted.in_their_turn(self.snapshot, items, each)
        self.confidence = self.fitted.confidence(self.table)
        self.doubt = self.hope.doubt[items]
        self.unsure = np.bincount(answers.item, ~answers.sure, self.snapshot.n_items)[items]

    @property
    def answerable(self) -> Floats:
        return self.hope.at(self.doubt)

    def pays(self, value: Floats, rate: Floats) -> Bools:
        worth = value, self.confidence, self.answerable, self.unsure
        return worth_an_answer(self.snapshot, rate, *worth) & self.live

    def answer(self, rng: np.random.Generator) -> Floats:
        """Give each item one more, and return the confidence that it gains."""
        draw, before = rng.random(SAMPLE) / np.maximum(self.answerable, 1e-6), self.confidence
        sure, tells = draw < self.hope.rates[0], draw < self.fitted.telling
        self.table = np.where(tells, self.fitted.after(self.table, rng), self.table)
        self.confidence = self.fitted.confidence(self.table)
        self.doubt, self.unsure = self.doubt + doubt_step(sure), self.unsure + ~sure
        return (self.confidence - before) * self.live
