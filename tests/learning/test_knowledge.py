from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from tests.learning.examples import blobs, snapshot_of

from whoknows.learning.arrays import NONE
from whoknows.learning.knowledge import MAX_CONCEPTS, fit_knowledge, nearness
from whoknows.learning.settings import LearningSettings


def answers_of(labeler, items, knows):
    return [(labeler, item, 0 if knows[item] else NONE, bool(knows[item])) for item in items]


def test_nearness_worked_by_hand():
    near = nearness(np.array([[0.0, 0], [3, 4]]), np.array([[0.0, 0], [0, 4]]), sigma_squared=5)
    assert near == pytest.approx(np.exp(-np.array([[0, 16], [25, 9]]) / 5))


def test_sigma_squared_is_the_median_squared_distance():
    assert snapshot_of([0, 1, 3]).sigma_squared == 4  # Of 1, 4 and 9.
    assert snapshot_of([0, 1, 3], sigma=3).sigma_squared == 9


def test_copies_do_not_bring_sigma_to_zero():
    assert snapshot_of([0] * 20 + [2]).sigma_squared == 4
    assert snapshot_of([5] * 3).sigma_squared == 1


def test_it_is_logistic_regression_on_nearness_to_every_item_of_b():
    features, truth = blobs(90, 3)
    snapshot = snapshot_of(features, answers_of(0, range(30), truth == 0), sigma=2)
    described = rbf_kernel(features, features[:30], gamma=1 / 4)
    reference = LogisticRegression(tol=1e-10).fit(described[:30], truth[:30] == 0)
    knows = fit_knowledge(snapshot, 0).knows(features, np.arange(len(features)))
    assert knows == pytest.approx(reference.predict_proba(described)[:, 1], abs=0.01)


@pytest.mark.parametrize(
    ("sure", "expected"),
    [([], 1 / 2), ([True] * 3, 4 / 5), ([False] * 2, 1 / 4)],
    ids=["no answer", "B- empty", "B+ empty"],
)
def test_with_nothing_to_tell_apart_it_is_a_constant(sure, expected):
    snapshot = snapshot_of(range(6), answers_of(0, range(len(sure)), sure))
    knows = fit_knowledge(snapshot, 0).knows(snapshot.features, np.arange(6))
    assert knows == pytest.approx([expected] * 6)


def test_a_guess_belongs_to_b_minus_even_when_accepted():
    snapshot = snapshot_of(range(3), [(0, 0, 1, False)])
    snapshot.answers.verdict[0] = 1
    knows = fit_knowledge(snapshot, 0).knows(snapshot.features, np.arange(3))
    assert knows == pytest.approx([1 / 3] * 3)


def test_each_labeler_has_its_own():
    features, truth = blobs(90, 3, spread=0.3)
    answers = answers_of(0, range(30), truth == 0) + answers_of(1, range(30), truth == 1)
    snapshot = snapshot_of(features, answers, labelers=2)
    for labeler in (0, 1):
        knows = fit_knowledge(snapshot, labeler).knows(features, np.arange(len(features)))
        assert np.array_equal(knows > 0.5, truth == labeler)


def test_a_large_b_is_sampled_the_same_way_each_time():
    features, truth = blobs(900, 3, spread=0.3)
    snapshot = snapshot_of(features, answers_of(0, range(900), truth == 0))
    first, second = fit_knowledge(snapshot, 0), fit_knowledge(snapshot, 0)
    assert len(first.concepts) == MAX_CONCEPTS
    assert np.array_equal(first.concepts, second.concepts)
    assert np.array_equal(first.knows(features, np.arange(len(features))) > 0.5, truth == 0)


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [(30, 30, True), (30, 31, False), (500, 540, True), (500, 560, False), (500, 499, False)],
)
def test_an_earlier_fit_is_kept_only_while_b_has_hardly_changed(before, after, kept):
    features, truth = blobs(600, 3)
    first, second = (
        snapshot_of(features, answers_of(0, range(n), truth == 0)) for n in (before, after)
    )
    earlier = fit_knowledge(first, 0)
    assert (fit_knowledge(second, 0, earlier) is earlier) == kept


def test_an_undone_answer_or_another_sigma_outdates_a_fit():
    features, truth = blobs(600, 3)
    snapshot = snapshot_of(features, answers_of(0, range(501), truth == 0))
    earlier = fit_knowledge(replace(snapshot, answers=snapshot.answers[np.arange(500)]), 0)
    undone = replace(snapshot, answers=snapshot.answers[np.arange(1, 501)])
    wider = replace(snapshot, settings=LearningSettings(sigma=9))
    assert [fit_knowledge(s, 0, earlier) is earlier for s in (snapshot, undone, wider)] == [
        True,
        False,
        False,
    ]
