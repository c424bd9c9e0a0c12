"""Made-up items of each kind, and a crowd to work on them."""

from typing import NamedTuple

import numpy as np

from whoknows.domain.classes import Class
from whoknows.domain.questions import Choice, Multi, Questions, Rating, Text
from whoknows.domain.responses import Response
from whoknows.learning.plan import Demand
from whoknows.learning.project import ProjectHistory
from whoknows.learning.settings import LearningSettings
from whoknows.learning.strategies.crowd import CROWD

N, LABELERS = 240, 5
FEATURES = np.random.default_rng(0).normal(0, 0.4, (N, 6)).astype(np.float32)
SIGNAL = FEATURES[:, :4] / 0.4 + np.random.default_rng(1).normal(0, 0.5, (N, 4))
CLASSES = [Class(name) for name in "abcd"]


class World(NamedTuple):
    question: object
    truth: np.ndarray
    """Each item's code."""
    said: np.ndarray
    """A row of codes for each labeler. The first answers at random."""


def world(kind, seed=0, **terms):
    rng, shape = np.random.default_rng(seed), (LABELERS, N)
    if kind == "choice":
        question, truth = Choice(name=kind, entries=CLASSES, **terms), SIGNAL.argmax(axis=1)
        said, codes = np.where(rng.random(shape) < 0.85, truth, rng.integers(4, size=shape)), 4
    elif kind == "multi":
        question, bits = Multi(name=kind, entries=CLASSES, **terms), 1 << np.arange(4)
        truth = (SIGNAL > 0.6) @ bits
        said, codes = truth ^ (rng.random((*shape, 4)) < 0.05) @ bits, 16
    elif kind == "rating":
        question = Rating(name=kind, scale=(-10, 10), tolerance=2.5, **terms)
        truth = np.rint(10 + 3.5 * SIGNAL[:, 0]).clip(0, 20).astype(int)
        said, codes = np.rint(truth + rng.normal(0, 2, shape)).clip(0, 20).astype(int), 21
    else:
        return World(Text(name=kind, **terms), np.full(N, "so"), np.full(shape, "so"))
    said[0] = rng.integers(codes, size=N)
    return World(question, truth, said)


class Project:
    def __init__(self, *worlds, **settings):
        self.worlds, self.settings = worlds, LearningSettings(**settings)
        self.history = ProjectHistory(Questions([world.question for world in worlds]))

    def said(self, labeler, item):
        return [Response(world.said[labeler, item].item(), True) for world in self.worlds]

    def answer(self, labelers, items=range(N)):
        for labeler in labelers:
            for item in items:
                self.history.answer(labeler, item, self.said(labeler, item), purpose=1)
        return self

    def snapshots(self, features=FEATURES, **terms):
        return self.history.snapshots(features, np.ones(LABELERS), self.settings, **terms)

    def plan(self, size=12, labelers=LABELERS, **terms):
        demands = [Demand(labeler, size) for labeler in range(labelers)]
        return CROWD.plan_all(self.snapshots(**terms), demands)

    def finish(self, reply=None, **terms):
        while any((plan := self.plan(**terms)).queues.values()):
            for labeler, queue in plan.queues.items():
                for item, purpose, *_ in queue:
                    self.history.answer(labeler, item, (reply or self.said)(labeler, item), purpose)
        return plan

    def is_right(self, labels, place=0):
        truth = np.array([self.history.label(place, c) for c in self.worlds[place].truth.tolist()])
        return self.history.kind(place).is_right(labels.values, truth)
