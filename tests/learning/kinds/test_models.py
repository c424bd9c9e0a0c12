"""What is particular to a multi and to a rating."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from tests.learning.kinds.worlds import CLASSES, FEATURES, SIGNAL, N, Project, world

from whoknows.domain.classes import Class
from whoknows.domain.questions import Questions
from whoknows.domain.responses import Response
from whoknows.learning.kinds import records
from whoknows.learning.kinds.loglinear.ridge import Ridge
from whoknows.learning.kinds.multi import MultiKind
from whoknows.learning.kinds.rating.spacing import respace
from whoknows.learning.plan import State


def traits(project):
    (snapshot,) = project.snapshots()
    return snapshot.kind.fit(snapshot).traits()


@settings(derandomize=True)
@given(st.lists(st.floats(-6, 6), min_size=3, max_size=7))
def test_a_multi_is_read_as_if_every_set_were_weighed(scores):
    *odds, if_none, if_one = scores
    sets = np.array(list(product([False, True], repeat=len(odds))))
    chances = np.exp(sets @ odds + if_none * (sets.sum(1) == 0) + if_one * (sets.sum(1) == 1))
    chances /= chances.sum()
    kind = MultiKind([*range(len(odds))], sets, np.ones_like(sets))
    (value,), (confidence,) = kind.read(np.array(scores)[:, None])
    assert confidence == pytest.approx(chances.max(), abs=1e-4)
    assert chances[(sets == value["ticked"]).all(axis=1)] == pytest.approx([chances.max()])
    assert value["probability"] == pytest.approx(chances @ sets, abs=1e-4)


def test_labelers_who_tick_too_little_or_too_much_are_known_as_such():
    made, rng = world("multi"), np.random.default_rng(2)
    some = (rng.random((2, N, 4)) < 0.3) @ (1 << np.arange(4))
    made.said[1], made.said[2] = made.truth & ~some[0], made.truth | some[1]
    found = traits(Project(made).answer([1, 2, 3, 4]))
    assert found["misses"][1] == pytest.approx(0.3, abs=0.08)
    assert found["misses"][2] < 0.05
    assert found["extras"][2] > 10 * found["extras"][1]


def test_the_usual_number_of_ticks_is_learned():
    made = world("multi")
    made.said[1:] = 1 << np.random.default_rng(2).integers(4, size=N)
    made.said[1:3, 0] = 0b0001, 0b0010
    values = Project(made).answer([1, 2], range(N - 20)).plan().labels.values
    assert (values["ticked"].sum(axis=1) == 1).all()


def test_merged_classes_of_a_multi_count_as_one():
    made = world("multi")
    made.said[1:] = made.truth
    project = Project(made).answer([1, 2])
    merged = replace(made.question, entries=[Class("a", merged_into=3), *CLASSES[1:]])
    project.history.questions = Questions([merged])
    stored = records(merged, project.history.kind(0), project.plan().labels)
    assert merged.summarise(stored)["value"] == [*map(merged.show, made.truth.tolist())]


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_a_class_that_is_added_to_a_finished_multi_is_asked_about(share):
    made = world("multi")
    made.truth[:] = made.said[:] = 1 + (FEATURES[:, 0] > 0)
    project = Project(made)
    project.finish()
    entries = [*CLASSES, Class("e")]
    project.history.questions = Questions([replace(made.question, entries=entries)])
    project.history.change_classes(0, entries)
    made.truth[np.argsort(FEATURES[:, 1])[: int(share * N)]] |= 16
    made.said[:], before = made.truth, len(project.history)

    labels = project.plan().labels
    assert (labels.state == State.OPEN).all()
    assert labels.values["probability"][:, -1].min() > 0.03
    assert labels.confidence.max() < 0.97
    assert project.is_right(project.finish().labels).mean() > 0.95
    assert 50 <= len(project.history) - before < N


@pytest.mark.parametrize("kind", ["multi", "rating"])
def test_the_overlap_ends_early_only_if_labelers_agree(kind):
    def second_opinions(made):
        project = Project(made, stop_below=50).answer([1], range(N // 2))
        project.answer([2], range(N // 2, N)).finish(working=np.arange(5) > 0, size=3)
        return len(project.history) - N

    noisy, exact = world(kind), world(kind)
    exact.said[:] = exact.truth
    assert 10 <= second_opinions(exact) <= 25
    assert second_opinions(noisy) >= N / 3


def test_each_raters_bias_is_found_and_taken_off():
    made = world("rating")
    made.said[1:3] = (made.said[1:3] + np.array([[3], [-3]])).clip(0, 20)
    project = Project(made).answer([3]).answer([1], range(N // 2)).answer([2], range(N // 2, N))
    assert traits(project)["bias"][1:4] == pytest.approx([3, -3, 0], abs=0.7)
    missed = project.plan().labels.values["value"] - made.truth
    assert abs(missed[: N // 2].mean()) < 0.4
    assert abs(missed[N // 2 :].mean()) < 0.4


def test_a_rater_who_shares_no_item_gets_no_bias_but_a_wider_error():
    made, apart = world("rating"), SIGNAL[:, 0] > 1
    made.said[:] = made.truth
    project = Project(made).answer([1, 2], np.flatnonzero(~apart))
    assert abs(traits(project.answer([3], np.flatnonzero(apart)))["bias"][3]) < 0.1
    error = project.plan().labels.values["error"]
    assert error[apart].mean() > error[~apart].mean()


def test_a_ratings_error_is_wider_where_raters_scatter():
    made, rng = world("rating"), np.random.default_rng(2)
    high = made.truth > 12
    made.said[:] = np.rint(rng.normal(made.truth, 1 + 2 * high, made.said.shape)).clip(0, 20)
    values = Project(made).answer([1, 2, 3]).plan().labels.values
    assert values["error"][high].mean() > 1.2 * values["error"][~high].mean()
    assert np.mean((np.abs(values["value"] - made.truth) < 1.96 * values["error"])[high]) > 0.9


def test_known_ratings_show_a_bias_that_the_whole_crowd_shares():
    made = world("rating")
    made.said[:] = (made.said + 3).clip(0, 20)
    project = Project(made).answer([1, 2, 3])
    for item in range(40):
        project.history.give(item, [made.truth[item].item()])
    assert abs((project.plan().labels.values["value"] - made.truth)[40:].mean()) < 1


@pytest.mark.parametrize("labelers", [[1, 2], [1, 2, 3, 4]])
def test_a_ratings_error_holds_as_often_as_it_says(labelers):
    made = world("rating")
    values = Project(made).answer(labelers).plan().labels.values
    assert 0.65 < np.mean(np.abs(values["value"] - made.truth) < values["error"]) < 0.85


def test_a_scale_is_respaced_only_where_the_other_votes_show_it_to_be_uneven():
    label, weight = np.repeat([0, 10, 20, 100], [60, 15, 15, 10]), np.ones(100)
    assert respace(label, label * 0.8, weight, 20) == pytest.approx(label, abs=1e-3)
    assert respace(label, np.sqrt(label), weight, 0.1) == pytest.approx(label, abs=0.5)
    moved = respace(label, np.sqrt(label), weight, 20)
    assert moved[60] - moved[0] > 20
    assert (moved.mean(), moved.std()) == pytest.approx((label.mean(), label.std()), abs=1e-3)


@pytest.mark.parametrize("n", [5, 30])
def test_a_held_out_prediction_does_not_depend_on_its_own_target(n, monkeypatch):
    monkeypatch.setattr("whoknows.learning.kinds.loglinear.ridge.PENALTIES", np.array([0.1]))
    ridge, targets = Ridge(FEATURES[:n], np.linspace(0.3, 1, n)), FEATURES[None, :n, 0] * 100

    def held_out(targets):
        weight = np.linspace(0.3, 1, n)
        mean = np.average(targets[0], weights=weight)
        spread = np.average((targets[0] - mean) ** 2, weights=weight) ** 0.5
        return mean + spread * ridge.fit(targets).held_out[0, 0]

    assert held_out(targets + 50 * (np.arange(n) == 0)) == pytest.approx(held_out(targets), abs=0.2)


def test_guesses_that_lean_alike_do_not_blur_exact_ratings():
    made, project = world("rating"), Project(world("rating"))
    guessed = np.rint(10 + 5 * FEATURES[:, 0]).clip(0, 20).astype(int).tolist()
    for item, truth in enumerate(made.truth.tolist()):
        for labeler in range(5):
            sure = labeler == item % 5 or (item < 60 and labeler < 3)
            project.history.answer(
                labeler, item, [Response(truth if sure else guessed[item], sure)]
            )
    assert np.abs(project.plan().labels.values["value"] - made.truth).mean() < 0.2
