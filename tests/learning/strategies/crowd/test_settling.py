"""When a project finishes, and what its states then say."""

from dataclasses import replace

import numpy as np
import pytest
from tests.learning.examples import blobs, project_of, slipping, snapshot_of, work

from whoknows.learning.arrays import NONE
from whoknows.learning.plan import Source, State
from whoknows.learning.snapshot import Purpose
from whoknows.learning.strategies.crowd import CROWD

FEATURES, TRUTH = blobs(600, 3, spread=0.8)


def finished(labelers=4, accuracy=0.9, **settings):
    project = project_of(FEATURES, 3, labelers, **settings)
    work(project, slipping(TRUTH, accuracy), queue_size=32 // labelers)
    return project


def right(project):
    return np.mean(project.plan.labels.label == TRUTH)


def test_by_default_the_learner_settles_what_no_answer_would_change():
    project = finished()
    labels = project.plan.labels
    assert len(project.history) < 0.7 * 600
    assert right(project) > 0.97
    assert np.mean(labels.state == State.SETTLED) > 0.97
    assert np.mean(labels.source == Source.MODEL) > 0.5
    assert np.sum(project.history.answers().purpose == Purpose.TEST) > 0
    assert project.plan.outlook.answers_needed == 0
    assert project.plan.outlook.accuracy is None


def test_without_model_settles_a_person_sees_every_item():
    assert len(set(finished(model_settles=False).history.answers().item)) == 600


def test_a_lower_rate_buys_more_answers_and_better_labels():
    project = finished()
    spent, step = len(project.history), project.plan.outlook.steps[-1]
    project.settings = project.settings.model_copy(update={"stop_below": step.stop_below})
    expected = project.plan.outlook.expected_accuracy
    work(project, slipping(TRUTH, 0.9), queue_size=8)
    assert 0.5 < (len(project.history) - spent) / step.answers < 2.5
    assert project.plan.outlook.expected_accuracy > expected
    assert (project.plan.labels.confidence[project.plan.labels.state == State.REVIEW] < 0.75).all()


def test_the_forecast_is_near_what_the_project_then_takes():
    features, truth = blobs(600, 3, spread=1.3)
    project, reply = project_of(features, 3, 6), slipping(truth, 0.9)
    forecast = work(project, reply, queue_size=6, answers=250).outlook.answers_needed
    spent = len(project.history)
    work(project, reply, queue_size=6)
    assert forecast == pytest.approx(len(project.history) - spent, rel=0.35)


def test_a_rare_class_is_found():
    truth = (np.arange(1000) % 25 == 0).astype(int)
    features = np.random.default_rng(0).normal(size=(1000, 8)) + 3.5 * np.outer(truth, np.eye(8)[0])
    project = project_of(features.astype("f"), 2, 3)
    label = work(project, slipping(truth, 0.95), queue_size=10).labels.label
    assert label[truth == 1].mean() >= 0.9
    assert len(project.history) < 700


def test_a_lone_labelers_likely_slips_go_to_review_and_none_is_overruled_in_silence():
    project = finished(labelers=1, accuracy=0.9)
    labels, answers = project.plan.labels, project.history.answers()
    overruled = answers.item[answers.label != labels.label[answers.item]]
    assert len(overruled) > 5
    assert (labels.state[overruled] == State.REVIEW).all()
    assert (labels.source[overruled] == Source.MODEL).all()
    assert right(project) > 0.95
    assert labels.confidence.mean() == pytest.approx(right(project), abs=0.04)


@pytest.mark.parametrize("taken_for", [(1, 1), (1, 0), (2, 3)])
def test_imported_answers_do_not_vouch_for_themselves(taken_for):
    features, truth = blobs(600, 8, spread=0.15)
    project = project_of(features, 8, 2)
    project.import_answers(dict(enumerate(np.r_[taken_for, 2:8][truth].tolist())))
    assert (project.learn([0, 1]).labels.state == State.OPEN).all()
    labels = work(project, slipping(truth, 0.97), queue_size=12, labelers=[0, 1]).labels
    assert np.mean(labels.label == truth) > 0.97


def test_a_member_who_never_came_holds_nothing_up():
    project = project_of(FEATURES[:90], 3, 2)
    labels = work(project, slipping(TRUTH, 0.9), queue_size=10, labelers=[0]).labels
    assert not (labels.state == State.OPEN).any()


def test_pausing_settles_nothing():
    project = project_of(FEATURES, 3, 4)
    settled = work(project, slipping(TRUTH, 0.85), 8, answers=190).labels.state == State.SETTLED
    project.working[1:] = False
    assert np.array_equal(project.learn([0]).labels.state == State.SETTLED, settled)


def test_clearing_the_review_calls_no_labeler_back():
    project = finished(labelers=2, accuracy=0.8)
    waiting = np.flatnonzero(project.plan.labels.state == State.REVIEW)
    assert len(waiting)
    for item in waiting.tolist():
        project.history.review(item, int(TRUTH[item]))
    assert not (project.learn().labels.state == State.OPEN).any()


def test_a_spammer_neither_settles_an_item_nor_lends_it_the_crowds_name():
    honest = [(who, item, TRUTH[item], True) for item in range(100) for who in range(2)]
    unsure = [(who, item, NONE, False) for item in range(100, 130) for who in range(4)]
    spam = [(4, item, item // 3 % 3, True) for item in range(130)]
    plan = CROWD.plan(snapshot_of(FEATURES[:130], honest + unsure + spam, 3, 5), [])
    labels, said = plan.labels, np.arange(100, 130) // 3 % 3
    assert plan.flagged == {4}
    assert not (labels.state[100:] == State.SETTLED).any()
    assert np.array_equal(labels.source[100:] == Source.CROWD, labels.label[100:] == said)
    assert labels.confidence[100:].max() < 0.8


def test_a_stored_target_confidence_still_decides():
    snapshot = finished().snapshot()
    settings = snapshot.settings.model_copy(update={"target_confidence": 0.99})
    labels = CROWD.plan(replace(snapshot, settings=settings, finished_at=NONE), []).labels
    fresh = ~np.isin(np.arange(600), snapshot.answers.item)
    assert (labels.state[fresh & (labels.confidence < 0.99)] == State.OPEN).all()
    assert (fresh & (labels.confidence < 0.99)).sum() > 10


def test_the_names_alone_settle_nothing_where_labelers_know_nothing():
    project = project_of(FEATURES[:300], 3, 1)
    project.class_vectors = [FEATURES[:3]]
    labels = work(project, lambda *_: NONE, queue_size=30).labels
    assert not (labels.state == State.SETTLED).any()
