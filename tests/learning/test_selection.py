import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.learning.examples import blobs, snapshot_of

from whoknows.learning.arrays import NONE
from whoknows.learning.plan import Demand
from whoknows.learning.selection import (
    CANDIDATES,
    MANY_QUEUES,
    Offer,
    candidates,
    deal,
    shortlist,
    worth_asking,
)
from whoknows.learning.strategies.crowd import CROWD
from whoknows.learning.uncertainty import entropy, error_chance


def test_entropy_and_error_chance_worked_by_hand():
    proba = np.array([[0.5, 0.5, 0], [1, 0, 0], [0.5, 0.25, 0.25]])
    assert entropy(proba) == pytest.approx(np.log(2) * np.array([1, 0, 1.5]))
    assert error_chance(proba).tolist() == [0.5, 0, 0.5]


def test_equation_5_prefers_a_less_uncertain_item_that_the_labeler_knows():
    uncertainty = entropy(np.array([[0.5, 0.5], [0.8, 0.2], [0.99, 0.01]]))
    worth = worth_asking(np.array([0.2, 0.9, 1]), uncertainty)
    assert worth == pytest.approx([0.2 * 0.6931, 0.9 * 0.5004, 0.0560], abs=1e-4)


def test_a_small_pool_is_shortlisted_whole():
    items = np.arange(0, 100, 2)
    listed = shortlist(items, np.ones(100), [Demand(0, 1)], np.random.default_rng(0))
    assert sorted(listed) == items.tolist()


def test_a_large_pool_gives_its_most_informative_items_and_some_others():
    items = np.arange(20_000)
    listed = shortlist(items, items / 20_000, [Demand(0, 1)], np.random.default_rng(0))
    assert len(set(listed)) == len(listed) <= CANDIDATES
    assert set(items[-CANDIDATES // 2 :]) <= set(listed)
    assert np.sum(listed < 10_000) > CANDIDATES / 8


def test_candidates_leave_out_only_this_labelers_answered_and_avoided_items():
    snapshot = snapshot_of(range(5), [(0, 1, NONE, False), (1, 2, NONE, False)], labelers=2)
    demand = Demand(0, 5, avoid=np.array([4]))
    items = candidates(snapshot, demand, np.arange(5), np.random.default_rng(0))
    assert items.tolist() == [0, 2, 3]


def test_labelers_who_want_the_same_items_take_turns():
    offer = Offer(np.arange(5), np.array([5.0, 4, 3, 2, 1]), size=3)
    assert deal(snapshot_of(range(5), sigma=0.01), [offer, offer]) == [[0, 2, 4], [1, 3]]


def test_near_copies_do_not_fill_a_queue():
    snapshot = snapshot_of([0, 0.001, 0.002, 0.003, 5, 10])
    offer = Offer(np.arange(6), np.array([1, 0.99, 0.98, 0.97, 0.3, 0.2]), size=3)
    assert deal(snapshot, [offer]) == [[0, 4, 5]]


def test_copies_are_still_dealt_when_nothing_else_is_left():
    (queue,) = deal(snapshot_of([1, 1, 1]), [Offer(np.arange(3), np.ones(3), size=3)])
    assert sorted(queue) == [0, 1, 2]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), sizes=st.lists(st.integers(0, 9), min_size=1, max_size=5))
def test_no_item_is_dealt_twice_and_a_short_queue_had_no_more_to_take(seed, sizes):
    rng = np.random.default_rng(seed)
    offers = [Offer(rng.permutation(20)[:12], rng.random(12), size) for size in sizes]
    picks = deal(snapshot_of(rng.random(20)), offers)
    dealt = [item for offer, own in zip(offers, picks, strict=True) for item in offer.items[own]]
    assert len(set(dealt)) == len(dealt)
    for offer, own in zip(offers, picks, strict=True):
        assert len(own) == offer.size or (len(own) < offer.size and set(offer.items) <= set(dealt))


@pytest.mark.parametrize("n_items", [5000, 20_000])
def test_a_large_crowd_gets_full_queues_and_no_item_twice(n_items):
    features, truth = blobs(n_items, 3)
    answers = [(0, item, truth[item], True) for item in range(300)]
    demands = [Demand(labeler, 8) for labeler in range(2 * MANY_QUEUES)]
    snapshot = snapshot_of(features, answers, 3, len(demands), model_settles=False)
    queues = CROWD.plan_all([snapshot], demands, spoken_for=range(600)).queues
    items = {choice.item for queue in queues.values() for choice in queue}
    assert (len(items), min(items) >= 600) == (8 * len(demands), True)
