"""Projects with several questions, and items that are reported as broken."""

from dataclasses import replace

import numpy as np
import pytest
from tests.learning.kinds.worlds import LABELERS, N, Project, world

from whoknows.domain.responses import Response
from whoknows.learning.conduct import MANY_REPORTS, flags_all
from whoknows.learning.knowledge import fit_knowledge
from whoknows.learning.plan import Source, State
from whoknows.learning.snapshot import Purpose, Team
from whoknows.learning.strategies.crowd.settling import shared_rates


def report(project, labeler, items):
    for item in items:
        project.history.answer(labeler, item, [Response()] * len(project.worlds), 1, broken=True)


def test_one_answer_serves_every_question():
    worlds = [world(kind) for kind in ("choice", "multi", "rating", "text")]
    project = Project(*worlds)
    plan = project.finish()
    assert len(project.history) < 3.2 * N
    assert not (plan.labels.state == State.OPEN).any()
    for place, part in enumerate(plan.questions[:3]):
        assert project.is_right(part.labels, place).mean() > 0.88
    confidences = [part.labels.confidence for part in plan.questions]
    assert (plan.labels.confidence == np.min(confidences, axis=0)).all()
    expected = [part.outlook.expected_accuracy for part in plan.questions[:3]]
    assert plan.outlook.expected_accuracy == min(expected)


def test_an_answer_pays_by_what_it_is_worth_to_all_questions_together():
    worth = np.array([[0.04, 0.03, 0.2], [0.04, 0.03, 0.01]])
    assert (worth >= shared_rates(0.07, worth)).tolist() == [[1, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize("kind", ["choice", "multi", "rating", "text"])
def test_an_optional_question_that_is_left_out_costs_nothing_and_has_no_value(kind):
    alone, both = Project(world("choice")), Project(world("choice"), world(kind, required=False))
    alone.finish()
    plan = both.finish(lambda who, item: [both.said(who, item)[0], Response()])
    assert len(both.history) == len(alone.history)
    assert (plan.questions[1].labels.source == Source.NONE).all()
    assert not (plan.labels.state == State.OPEN).any()


def test_a_reopened_item_does_not_wait_for_an_optional_question():
    project = Project(world("choice"), world("text", required=False)).answer([1, 2])
    project.history.reopen(0)
    assert project.plan().questions[1].labels.state[0] == State.OPEN
    project.history.answer(3, 0, [project.said(3, 0)[0], Response()], 1)
    assert project.plan().questions[1].labels.state[0] == State.SETTLED


def test_a_target_is_proved_only_once_it_is_for_every_question():
    project = Project(world("choice"), world("rating"), world("text"), target_accuracy=0.8)
    project.worlds[0].said[:] = project.worlds[0].truth
    project.worlds[1].said[1] = project.worlds[1].said[0]
    judge = np.arange(LABELERS) == 4
    team = replace(Team.present(LABELERS, N), trusted=judge, quota=judge * 60)
    for item, *_ in project.answer([1]).plan(size=60, team=team).queues[4]:
        truth = [Response(made.truth[item].item(), True) for made in project.worlds]
        project.history.answer(4, item, truth, Purpose.CHECK)
    plan = project.plan(team=team)
    choice, rating, text = plan.questions
    assert choice.outlook.accuracy.overall.low > 0.8 > rating.outlook.accuracy.overall.low
    assert (plan.outlook.accuracy, text.outlook.accuracy) == (rating.outlook.accuracy, None)
    assert [bool((part.labels.state == State.OPEN).any()) for part in plan.questions] == [0, 1, 0]


def test_where_nothing_is_required_each_item_is_still_shown_once():
    project = Project(world("rating", required=False))
    plan = project.finish(lambda who, item: [Response()])
    assert len(project.history) == N
    assert (plan.labels.state == State.SETTLED).all()


def test_a_required_text_waits_for_a_labeler_who_is_not_flagged():
    project = Project(world("choice"), world("text")).answer([0])
    for labeler, item in np.ndindex(2, N):
        choice, text = project.said(labeler + 1, item)
        project.history.answer(labeler + 1, item, [choice, text if item else Response()], 1)
    plan = project.plan()
    assert plan.flagged == {0}
    assert np.flatnonzero(plan.questions[1].labels.state == State.OPEN).tolist() == [0]
    assert plan.offered[0]


def test_a_labeler_who_knows_one_question_is_not_flagged_for_the_others():
    worlds = [world("choice"), world("multi"), world("rating")]
    assert Project(*worlds).answer(range(3), range(60)).plan().flagged == {0}
    worlds[1].said[0] = worlds[1].truth
    assert not Project(*worlds).answer(range(3)).plan().flagged


def test_a_broken_item_is_in_review_until_it_is_reopened_or_decided():
    project = Project(world("choice"), world("text", required=False))
    report(project, 1, range(4))
    project.history.give(0, [2, None])
    project.history.review(1, [2, None])
    project.history.reopen(2)
    plan = project.plan(size=N)
    assert plan.labels.state[:4].tolist() == [State.REVIEW, State.SETTLED, State.OPEN, State.REVIEW]
    assert 3 not in {choice.item for queue in plan.queues.values() for choice in queue}
    assert not len(fit_knowledge(project.snapshots()[0], 1).answers)
    project.history.excluded.add(1)
    assert project.plan().labels.state[3] == State.OPEN


def test_one_who_reports_nearly_everything_is_flagged_and_empties_nothing():
    project = Project(world("multi"))
    report(project, 1, range(MANY_REPORTS - 1))
    assert np.sum(project.plan().labels.state == State.REVIEW) == MANY_REPORTS - 1
    report(project, 1, [N - 1])
    plan = project.plan()
    assert plan.flagged == {1}
    assert (plan.labels.state == State.OPEN).all()
    project.history.removed.update(range(10))
    assert not flags_all(project.snapshots()[0]).any()
