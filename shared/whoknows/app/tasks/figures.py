"""What a plan leaves for the status and the trend."""

from collections.abc import Sequence

import numpy as np

from whoknows.app import team
from whoknows.app.status import basis_of
from whoknows.domain.members import Flag
from whoknows.domain.progress import ClassAccuracy, ForecastStep, Interval
from whoknows.domain.units import moment
from whoknows.learning import conduct
from whoknows.learning.accuracy import falls_short, weakest
from whoknows.learning.arrays import NONE, Bools
from whoknows.learning.plan import Accuracy, Estimate, Outlook, Plan, State
from whoknows.learning.settings import SPEND_ALL, LearningSettings
from whoknows.learning.snapshot import Snapshot
from whoknows.store import summary
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState
from whoknows.store.summary import Check, Expectation, Finish, Point, QuestionFigures, Summary

# The trend gains a point each time the answers have grown by this factor, so it stays short.
TREND_GROWTH = 1.05


def summarise(state: ProjectState, snapshots: Sequence[Snapshot], plan: Plan) -> Summary:
    snapshot, basis = snapshots[0], basis_of(state)
    in_state = np.bincount(plan.labels.state, minlength=len(State)).tolist()
    questions = list(map(_question, snapshots, plan.questions))
    accuracies = [part.outlook.accuracy for part in plan.questions]
    lead = weakest(snapshots, accuracies)
    finished_at = snapshot.finished_at if in_state[State.OPEN] else snapshot.ordinal
    finish = Finish(ordinal=finished_at, basis=basis, team=team.digest(snapshot))
    return Summary(
        basis=basis,
        answers=len(snapshot.answers),
        settled=in_state[State.SETTLED],
        in_review=in_state[State.REVIEW],
        unknown=in_state[State.UNKNOWN],
        staffing=team.staffing(snapshot, plan.offered),
        cheapest=team.lowest_price(snapshot),
        trained_on=plan.trained_on,
        questions=questions,
        flagged=sorted(plan.flagged),
        conduct=_conduct(snapshots),
        check=questions[lead].check,
        falls_short=falls_short(snapshots[lead], accuracies[lead]),
        expected=_expectation(plan.outlook, snapshot.settings),
        finish=None if finished_at == NONE else finish,
    )


def _question(snapshot: Snapshot, plan: Plan) -> QuestionFigures:
    labels, kind, accuracy = plan.labels, snapshot.kind, plan.outlook.accuracy
    settled = (labels.state == State.SETTLED) & (labels.label != NONE)
    found, counts = np.unique(kind.members(labels.values[settled])[1], return_counts=True)
    codes = np.take(kind.classes, found) if kind.classes else found
    return QuestionFigures(
        open=int(np.sum(labels.state == State.OPEN)),
        settled=int(settled.sum()),
        class_counts=dict(zip(codes.tolist(), counts.tolist(), strict=True)),
        check=_check(accuracy, kind.classes) if accuracy else None,
        expected_accuracy=plan.outlook.expected_accuracy,
    )


def _conduct(snapshots: Sequence[Snapshot]) -> dict[int, Flag]:
    found: dict[Flag, Bools] = {
        "too_fast": conduct.too_fast(snapshots[0]),
        "never_knows": np.all([conduct.never_knows(snapshot) for snapshot in snapshots], axis=0),
        "flags_all": conduct.flags_all(snapshots[0]),
    }
    return {int(labeler): why for why, whom in found.items() for labeler in np.flatnonzero(whom)}


def _check(accuracy: Accuracy, classes: list[int]) -> Check:
    def interval(estimate: Estimate | None) -> Interval | None:
        return None if estimate is None else Interval(**estimate._asdict())

    by_class = zip(classes, accuracy.precision, accuracy.recall, strict=True)
    return Check(
        overall=Interval(**accuracy.overall._asdict()),
        classes={
            k: ClassAccuracy(precision=interval(p), recall=interval(r)) for k, p, r in by_class
        },
    )


def _expectation(outlook: Outlook, settings: LearningSettings) -> Expectation:
    """The forecast holds only steps that can be taken. `target_confidence` overrides them all."""
    steps = outlook.steps if settings.target_confidence is None else ()
    return Expectation(
        accuracy=outlook.expected_accuracy,
        answers_needed=outlook.answers_needed,
        forecast=[ForecastStep(**s._asdict()) for s in steps if s.stop_below >= SPEND_ALL],
    )


def new_trend(
    project: ProjectStore, state: ProjectState, after: Summary, n_open: int
) -> list[Point] | None:
    """None where it stays as it is. It always ends on the last check, and on the work's end."""
    before = summary.of(state)
    ending = after.check != before.check or (not n_open and after.settled != before.settled)
    if not after.answers or (after.answers == before.answers and not ending):
        return None
    trend = summary.read_trend(project)
    if trend and after.answers < trend[-1].answers * TREND_GROWTH:
        if n_open and not ending:
            return None
        if len(trend) > 1 and trend[-1].answers < trend[-2].answers * TREND_GROWTH:
            trend.pop()
    point = Point(
        at=moment(state.now),
        answers=after.answers,
        settled=after.settled,
        checked_accuracy=after.checked_accuracy,
        expected_accuracy=after.expected.accuracy,
    )
    return [*trend, point]
