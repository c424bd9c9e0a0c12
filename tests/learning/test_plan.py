import numpy as np
from tests.learning.examples import history_of, snapshot_of

from whoknows.learning.arrays import NONE
from whoknows.learning.plan import Labels, Source, State, conclude


def concluded(history, state=State.OPEN, labelers=2, given=None):
    """Three items that a strategy puts in class 0, with confidence 0.6."""
    proposed = Labels(*(np.full(3, value) for value in (0, 0.6, Source.CROWD, state)))
    return conclude(snapshot_of(range(3), history, labelers=labelers, given=given), proposed)


def test_known_labels_replace_what_the_strategy_proposes():
    history = history_of([])
    history.review(1, 1)
    labels = concluded(history, given=np.array([1, 0, NONE]))
    assert labels.label.tolist() == [1, 1, 0]
    assert labels.confidence.tolist() == [1, 1, 0.6]
    assert labels.source.tolist() == [Source.GIVEN, Source.REVIEW, Source.CROWD]
    assert labels.state.tolist() == [State.SETTLED, State.SETTLED, State.OPEN]


def test_an_item_goes_to_review_once_nobody_is_left_to_ask():
    history = history_of([(0, 0, NONE, False), (1, 0, NONE, False), (0, 1, NONE, False)])
    assert concluded(history).state.tolist() == [State.REVIEW, State.OPEN, State.OPEN]
    assert concluded(history, labelers=3).state.tolist() == [State.OPEN] * 3
    assert concluded(history, State.SETTLED).state.tolist() == [State.SETTLED] * 3
    history.excluded.add(1)
    assert concluded(history).state.tolist() == [State.REVIEW, State.REVIEW, State.OPEN]


def test_with_no_labeler_yet_items_stay_open():
    assert concluded(history_of([]), labelers=0).state.tolist() == [State.OPEN] * 3


def test_a_reopened_item_waits_for_a_new_label():
    history = history_of([(0, 0, 1, True)])
    history.reopen(0)
    history.answer(1, 0, NONE, False)
    assert concluded(history, State.SETTLED, labelers=4).state[0] == State.OPEN
    history.answer(2, 0, 0, True)
    assert concluded(history, State.SETTLED, labelers=4).state[0] == State.SETTLED


def test_a_removed_item_is_removed_even_if_its_label_was_known():
    history = history_of([])
    history.removed.add(0)
    assert concluded(history, given=np.array([1, NONE, NONE])).state[0] == State.REMOVED
