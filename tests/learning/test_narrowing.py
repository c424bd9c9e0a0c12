"""Among very many classes, a plan leaves out those that nothing speaks for."""

from dataclasses import replace

import numpy as np
from tests.learning.examples import blobs, snapshot_of

from whoknows.learning.narrowing import MANY_CLASSES, UNNAMED, classes_in_play
from whoknows.learning.plan import Demand
from whoknows.learning.snapshot import Purpose, Verdict
from whoknows.learning.strategies.crowd import CROWD

FEATURES, CORNER = blobs(300, 3, spread=0.4)
USED = np.array([999, 40, 500])
TRUTH = USED[CORNER]
ANSWERS = [(item % 2, item, TRUTH[item], True) for item in range(60)]


def test_fewer_classes_are_all_kept():
    assert classes_in_play(snapshot_of(FEATURES, n_classes=MANY_CLASSES)) is None


def test_a_class_is_in_play_once_it_is_named_or_its_name_fits_an_item():
    given = np.where(np.arange(300) == 99, 700, -1)
    snapshot = snapshot_of(FEATURES, ANSWERS[:1], 1000, given=given)
    assert classes_in_play(snapshot).tolist() == [*range(UNNAMED), 700, 999]
    vectors = np.zeros((1000, 2), np.float32)
    vectors[USED] = FEATURES[:3]
    found = classes_in_play(replace(snapshot, class_vectors=vectors))
    assert (found[-4:].tolist(), len(found)) == ([40, 500, 700, 999], UNNAMED + 2)


def test_the_plan_speaks_of_the_classes_by_their_own_numbers():
    checks = [(2, item, TRUTH[item], True, None, Purpose.CHECK) for item in range(300)]
    snapshot = snapshot_of(FEATURES, ANSWERS, 1000, 3)
    plan = CROWD.plan(snapshot, [Demand(0, 4)])
    assert plan.memory.narrowed
    assert np.mean(plan.labels.label == TRUTH) > 0.97
    assert np.mean(plan.model.proba(FEATURES).argmax(axis=1) == TRUTH) > 0.97

    snapshot = snapshot_of(FEATURES, ANSWERS + checks, 1000, 3)
    snapshot.team.trusted[2] = True
    recall = CROWD.plan(snapshot, []).outlook.accuracy.recall
    assert [k for k, estimate in enumerate(recall) if estimate] == sorted(USED)


def test_guesses_are_judged_as_among_the_named_classes_alone():
    guesses = [(0, 60, TRUTH[60], False), (0, 61, TRUTH[60], False)]
    verdicts = CROWD.judge(snapshot_of(FEATURES, ANSWERS + guesses, 1000, 2), np.array([60, 61]))
    assert [found.verdict for found in verdicts] == [Verdict.ACCEPTED, Verdict.REJECTED]
