"""The default strategy in a tiny project with one labeler, which is what people try first."""

import numpy as np
import pytest

from whoknows.learning.plan import Choice, State
from whoknows.learning.strategies import DEFAULT_STRATEGY, get_strategy
from whoknows.simulation.offline import OfflineProject


def answered(n_items, n_classes, labels, seed):
    """The features say nothing of the class, as a handful of texts barely does."""
    features = np.random.default_rng(seed).normal(size=(n_items, 25))
    project = OfflineProject(features.astype("f"), n_classes, get_strategy(DEFAULT_STRATEGY))
    for item, label in enumerate(labels):
        project.answer(0, Choice(item), label, sure=True)
    return project


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_items", "n_classes"), [(10, 10), (15, 10), (30, 3)])
def test_a_useless_learner_casts_no_doubt_on_the_only_labeler(n_items, n_classes, seed):
    truth = np.arange(n_items) % n_classes
    plan = answered(n_items, n_classes, truth, seed).learn()
    assert plan.labels.label.tolist() == truth.tolist()
    assert (plan.labels.state == State.SETTLED).all()
    assert plan.labels.confidence.min() > 0.5
    assert not plan.flagged


@pytest.mark.parametrize("seed", range(3))
def test_correcting_one_label_leaves_the_others_settled(seed):
    project = answered(10, 3, np.arange(10) % 3, seed)
    project.history.review(0, 2)
    assert (project.learn().labels.state == State.SETTLED).all()


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_class_that_nobody_has_named_is_never_predicted(count):
    assert set(answered(30, 3, [1] * count, seed=0).learn().labels.label) == {1}
