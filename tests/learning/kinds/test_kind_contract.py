"""What every kind of question must do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.learning.kinds.worlds import FEATURES, LABELERS, N, Project, world

from whoknows.domain.responses import Response
from whoknows.learning.kinds import KINDS, predict, records
from whoknows.learning.plan import Source, State
from whoknows.learning.snapshot import Purpose, Team, Verdict
from whoknows.learning.strategies.crowd import CROWD

every_kind = pytest.mark.parametrize("kind", KINDS)
with_a_consensus = pytest.mark.parametrize("kind", [k for k in KINDS if KINDS[k].has_consensus])


@every_kind
def test_an_empty_project_is_open_and_has_no_values(kind):
    plan = Project(world(kind)).plan()
    assert (plan.labels.state == State.OPEN).all()
    assert (plan.labels.source == Source.NONE).all()
    assert [len(queue) for queue in plan.queues.values()] == [12] * LABELERS


@every_kind
@settings(max_examples=10, deadline=None, derandomize=True)
@given(
    answers=st.dictionaries(
        st.tuples(st.integers(0, LABELERS - 1), st.integers(0, 5)),
        st.sampled_from(["sure", "guess", "unknown", "broken"]),
    ),
    width=st.sampled_from([0, 6]),
)
def test_any_few_answers_give_the_same_sound_plan_twice(kind, answers, width):
    project = Project(world(kind))
    for (labeler, item), how in answers.items():
        code = project.said(labeler, item)[0].code if how in ("sure", "guess") else None
        project.history.answer(
            labeler, item, [Response(code, how == "sure")], 1, 9, how == "broken"
        )
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        first, second = (project.plan(features=FEATURES[:, :width]) for _ in range(2))
    assert first.queues == second.queues
    confidence = first.labels.confidence[first.labels.source != Source.NONE]
    assert ((confidence >= 0) & (confidence <= 1)).all()
    assert not {(who, c.item) for who, queue in first.queues.items() for c in queue} & set(answers)


@every_kind
def test_known_values_stand_and_are_stored_as_they_were_given(kind):
    made = world(kind)
    project, question, codes = Project(made).answer([0], range(2)), made.question, made.truth[:2]
    project.history.give(0, codes[:1].tolist())
    project.history.review(1, codes[1:].tolist())
    stored = records(question, project.history.kind(0), project.plan().labels)[:2]
    assert stored["source"].tolist() == [Source.GIVEN, Source.REVIEW]
    assert stored["state"].tolist() == [State.SETTLED] * 2
    if question.has_consensus:
        assert question.summarise(stored)["value"] == [*map(question.show, codes.tolist())]


@with_a_consensus
def test_a_project_ends_by_itself_with_confidences_that_are_true(kind):
    project = Project(world(kind))
    plan = project.finish()
    right = project.is_right(plan.labels)
    assert len(project.history) < 3 * N
    assert np.mean(plan.labels.state == State.SETTLED) > 0.95
    assert right.mean() > 0.85
    assert plan.labels.confidence.mean() == pytest.approx(right.mean(), abs=0.07)
    assert plan.flagged <= {0}


@with_a_consensus
@pytest.mark.parametrize("constant", [False, True])
def test_a_spammer_is_flagged_and_changes_little(kind, constant):
    made = world(kind)
    if constant:
        made.said[0] = made.truth[0]
    with_it, without = (Project(made).answer(range(first, 3)) for first in (0, 1))
    plans = with_it.plan(), without.plan()
    assert [plan.flagged for plan in plans] == [{0}, set()]
    assert (
        with_it.is_right(plans[0].labels).mean() > without.is_right(plans[1].labels).mean() - 0.03
    )


@with_a_consensus
def test_the_model_gives_what_the_plan_believes_of_unanswered_items(kind):
    made = world(kind)
    project = Project(made).answer([1, 2], range(N // 2))
    plan, question = project.plan(), made.question
    predicted = predict(question, plan.model, question.classes.live, FEATURES[N // 2 :])
    planned = records(question, project.history.kind(0), plan.labels)[N // 2 :]
    assert question.summarise(predicted)["value"] == question.summarise(planned)["value"]
    assert np.abs(predicted["confidence"] - planned["confidence"].astype(int)).max() < 10
    blind = project.is_right(project.plan(features=0 * FEATURES).labels)
    assert project.is_right(plan.labels)[N // 2 :].mean() > blind[N // 2 :].mean() + 0.1


@with_a_consensus
def test_a_learner_is_switched_off_where_the_features_say_nothing(kind):
    """With more features than items, it could learn the answers by heart."""
    noise = np.random.default_rng(3).normal(0, 0.07, (N, 200)).astype(np.float32)
    project = Project(world(kind)).answer([1, 2], range(N // 2))
    labels = project.plan(features=noise).labels
    assert labels.confidence[N // 2 :].mean() < project.is_right(labels)[N // 2 :].mean() + 0.12


@with_a_consensus
def test_a_check_measures_the_values(kind):
    made = world(kind)
    project = Project(made).answer([1])
    team = Team.present(LABELERS, N)
    team = replace(team, trusted=np.arange(LABELERS) == 4, quota=(np.arange(LABELERS) == 4) * 100)
    for item, *_ in project.plan(size=100, team=team).queues[4]:
        project.history.answer(4, item, [Response(made.truth[item].item(), True)], Purpose.CHECK)
    plan = project.plan(team=team)
    overall, precision, recall = plan.outlook.accuracy
    assert overall.sample == 100
    assert overall.low < project.is_right(plan.labels).mean() < overall.high < 1
    assert len(precision) == len(recall) == len(made.question.classes.live)
    assert all(0.7 < estimate.value <= 1 for estimate in precision + recall)


@with_a_consensus
def test_predictions_spare_answers_only_where_they_are_good(kind):
    made, spent = world(kind), []
    for codes in (made.truth, made.said[0]):
        project = Project(made._replace(said=made.said[[1, 2, 3, 4, 1]]))
        project.history.predict(4, 0, codes, np.full(N, np.nan))
        team = replace(Team.present(LABELERS, 10**6), seen=np.array([10**6] * 4 + [-1]))
        plan = project.finish(labelers=4, team=team)
        assert project.is_right(plan.labels).mean() > 0.85
        spent.append(len(project.history))
    assert spent[0] < 0.8 * spent[1]


@every_kind
def test_a_guess_gets_a_verdict_unless_it_is_a_text(kind):
    project = Project(world(kind)).answer([1], range(40))
    row = project.history.answer(2, 50, [Response(project.said(2, 50)[0].code)])
    (found,) = CROWD.judge_all(project.snapshots(), np.array([row]))
    assert (found.verdict != Verdict.NONE) == KINDS[kind].has_consensus
    assert found.votes_for + found.votes_against == 11 * KINDS[kind].has_consensus


@with_a_consensus
def test_votes_outside_the_fitted_sample_are_weighed_as_well(kind, monkeypatch):
    project = Project(world(kind)).answer(range(4))
    whole = project.is_right(project.plan().labels).mean()
    monkeypatch.setattr("whoknows.learning.consensus.inference.FITTED_VOTES", 100)
    plan = project.plan()
    assert plan.trained_on < 0.6 * N
    assert project.is_right(plan.labels).mean() == pytest.approx(whole, abs=0.03)


@with_a_consensus
def test_the_last_plan_only_saves_time(kind, monkeypatch):
    monkeypatch.setattr("whoknows.learning.kinds.loglinear.inference.WARM_START_FROM", 1)
    project, plan = Project(world(kind)).answer([0, 1]), None
    for start in range(0, N, 20):
        plan = CROWD.plan_all(project.answer([2], range(start, start + 20)).snapshots(), [], plan)
    fresh = project.plan()
    assert plan.flagged == fresh.flagged
    assert project.history.kind(0).agree(plan.labels.values, fresh.labels.values).mean() > 0.95
    assert plan.labels.confidence.mean() == pytest.approx(fresh.labels.confidence.mean(), abs=0.02)
