import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from tests.learning.examples import blobs

from whoknows.learning.arrays import one_hot
from whoknows.learning.classifier import logistic
from whoknows.learning.classifier.logistic import Logistic, LogisticLearner
from whoknows.learning.learner import ScikitLearner

TIGHT = LogisticLearner(tolerance=1e-4)


def reference(features, labels, weights=None, c=1.0):
    model = LogisticRegression(C=c, tol=1e-10, max_iter=5000)
    return model.fit(features.astype(float), labels, sample_weight=weights)


def test_probabilities_are_the_softmax_of_the_scores():
    model = Logistic(np.array([[0, np.log(3)]]), np.array([np.log(2), 0]))
    proba = model.proba(np.array([[0.0], [1.0], [2.0]]))
    assert proba == pytest.approx(np.array([[2 / 3, 1 / 3], [2 / 5, 3 / 5], [2 / 11, 9 / 11]]))


def test_two_points_give_the_optimum_found_by_hand():
    # w²/2 + 2 log(1 + exp(−w)) is least where w = 2 / (1 + exp(w)), at w = 0.67483.
    features = np.array([[-1], [1]], np.float32)
    proba = TIGHT.fit(features, np.eye(2)).proba(features)
    assert proba[1, 1] == pytest.approx(1 / (1 + np.exp(-0.67483)), abs=1e-4)


@pytest.mark.parametrize("c", [0.1, 1, 10])
@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_it_agrees_with_scikit_learn_at_its_default_tolerance(n_classes, c):
    features, truth = blobs(120, n_classes, spread=1.5)
    model = LogisticLearner(c).fit(features, one_hot(truth, n_classes))
    expected = reference(features, truth, c=c).predict_proba(features)
    assert model.proba(features) == pytest.approx(expected, abs=5e-3)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), n_classes=st.integers(2, 5), offset=st.sampled_from([0, 100]))
def test_soft_labels_count_as_weighted_copies(seed, n_classes, offset):
    features, truth = blobs(30, n_classes, seed)
    targets = one_hot(truth, n_classes) + np.random.default_rng(seed).random((30, n_classes))
    rows, labels = np.nonzero(targets)
    expected = reference(features[rows], labels, targets[rows, labels]).predict_proba(features)
    moved = features + offset
    assert TIGHT.fit(moved, targets).proba(moved) == pytest.approx(expected, abs=2e-3)


def test_a_class_with_no_label_gets_no_probability():
    features, truth = blobs(60, 3)
    proba = TIGHT.fit(features, one_hot(truth, 5)).proba(features)
    expected = reference(features, truth).predict_proba(features)
    assert proba[:, :3] == pytest.approx(expected, abs=1e-3)
    assert proba[:, 3:].max() < 1e-12


@pytest.mark.parametrize("learner", [LogisticLearner(), ScikitLearner(LogisticRegression())])
def test_with_one_class_seen_it_predicts_that_class(learner):
    features, _ = blobs(10, 2)
    proba = learner.fit(features[:3], one_hot(np.full(3, 2), 4)).proba(features)
    assert proba == pytest.approx(np.tile([0, 0, 1, 0], (10, 1)), abs=1e-9)


def test_a_warm_start_reaches_the_same_fit_even_if_it_lacked_a_class():
    features, truth = blobs(60, 3)
    early = TIGHT.fit(features[truth < 2], one_hot(truth[truth < 2], 3))
    warm = TIGHT.fit(features, one_hot(truth, 3), early)
    expected = reference(features, truth).predict_proba(features)
    assert warm.proba(features) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("seen", "n_classes"), [(2, 2), (4, 4), (3, 4)])
def test_fit_each_is_a_refit_with_each_row_added(seen, n_classes):
    features, truth = blobs(40, seen)
    extra, labels = blobs(8, 3, seed=1)[0], np.arange(8) % n_classes
    targets = one_hot(truth, n_classes)
    models = TIGHT.fit_each(features, targets, extra, labels, TIGHT.fit(features, targets))
    for model, row, label in zip(models, extra, labels, strict=True):
        refit = reference(np.vstack([features, row]), np.append(truth, label))
        proba = model.proba(features)[:, refit.classes_]
        assert proba == pytest.approx(refit.predict_proba(features), abs=2e-3)


def test_a_scikit_classifier_without_weights_gets_repeated_rows():
    targets = np.array([[3, 0, 0], [0, 0, 1]], np.float32)
    model = ScikitLearner(KNeighborsClassifier(4)).fit(np.array([[0.0], [1.0]]), targets)
    assert model.proba(np.array([[0.5]])).tolist() == [[0.75, 0, 0.25]]


def test_a_whitened_fit_of_many_rows_finds_the_same_optimum():
    features, labels = blobs(logistic.FEWEST_ROWS, 3, spread=1.5)
    features = features @ np.array([[1, 0.9], [0, 0.1]], np.float32)
    expected = reference(features, labels).predict_proba(features)
    proba = TIGHT.fit(features, one_hot(labels, 3)).proba(features)
    assert proba == pytest.approx(expected, abs=1e-3)


def test_among_many_classes_a_label_does_what_it_would_if_all_could_move(monkeypatch):
    rng, n_classes = np.random.default_rng(0), logistic.WIDE + 1
    labels = np.arange(2 * n_classes + 4) % n_classes
    features = rng.normal(size=(n_classes, 16))[labels] + rng.normal(0, 0.7, (len(labels), 16))
    extra, features = np.split(features.astype(np.float32), [4])
    targets, guessed = one_hot(labels[4:], n_classes), np.array([0, 1, 50, 51])
    without = TIGHT.fit(features, targets)

    def effects():
        models = TIGHT.fit_each(features, targets, extra, guessed, without)
        return np.array([model.proba(features) - without.proba(features) for model in models])

    few = effects()
    monkeypatch.setattr(logistic, "WIDE", n_classes)
    for own, exact in zip(few, effects(), strict=True):
        assert np.linalg.norm(own - exact) < 0.25 * np.linalg.norm(exact)
