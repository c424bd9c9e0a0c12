"""Small projects for the tests of the learning code."""

import numpy as np

from whoknows.learning.arrays import NONE
from whoknows.learning.history import History
from whoknows.learning.settings import LearningSettings


def blobs(n_items, n_classes, seed=0, spread=0.7):
    """Points around the corners of a regular polygon. Item i is of class i % n_classes."""
    truth = np.arange(n_items) % n_classes
    angle = 2 * np.pi * truth / n_classes
    centres = 2 * np.column_stack([np.cos(angle), np.sin(angle)])
    noise = np.random.default_rng(seed).normal(0, spread, centres.shape)
    return (centres + noise).astype(np.float32), truth


def first_known(truth, count):
    return np.where(np.arange(len(truth)) < count, truth, NONE)


def history_of(answers, n_classes=2):
    """From rows of (labeler, item, label, sure), with a doubt as the fifth if there is one."""
    history = History(n_classes)
    for answer in answers:
        history.answer(*answer)
    return history


def snapshot_of(features, answers=(), n_classes=2, labelers=1, given=None, learner=None, **terms):
    history = answers if isinstance(answers, History) else history_of(answers, n_classes)
    features = np.asarray(features, np.float32).reshape(len(features), -1)
    return history.snapshot(
        features, np.ones(labelers), LearningSettings(**terms), given=given, learner=learner
    )
