import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from whoknows.domain.items import Item
from whoknows.features import class_vectors, dump_space, featurize, fit_space, load_space, vectorize
from whoknows.features.encoders import TOKENS

WORDS = ["red", "green", "blue", "small", "large", "quick", "slow", "round", "flat", "warm"]


def accuracy(vectors, labels):
    half = len(labels) // 2
    model = LogisticRegression().fit(vectors[:half], labels[:half])
    return model.score(vectors[half:], labels[half:])


@pytest.mark.parametrize("others", [0, 10])
def test_the_learner_can_tell_which_field_holds_what(others):
    """Joined, every item would have the same words."""
    rest = {f"other{n}": "a longer text that says nothing" for n in range(others)}
    pairs = [("good", "poor"), ("poor", "good")] * 20
    vectors = vectorize([Item("", fields={"a": a, "b": b, **rest}) for a, b in pairs], seed=0)
    assert accuracy(vectors, [0, 1] * 20) == 1


def test_the_learner_can_tell_whether_two_fields_agree():
    drawn = np.random.default_rng(0).choice(WORDS, (200, 2)).tolist()
    pairs = [(a, a if n % 2 else b) for n, (a, b) in enumerate(drawn)]
    vectors = vectorize([Item("", text=a, fields={"claim": b}) for a, b in pairs], seed=0)
    assert accuracy(vectors, [a == b for a, b in pairs]) > 0.95


def test_fifty_fields_are_all_read_in_a_bounded_width():
    fields = {f"f{n}": WORDS[n % 10] for n in range(50)}
    space = fit_space([Item("", fields=fields)], seed=0)
    changed = [Item("", fields=fields | {name: "other"}) for name in [*fields, "new"]]
    vectors = space.transform([Item("", fields=fields), *changed])
    assert (len(np.unique(vectors, axis=0)), space.dims) == (52, 790)


def test_a_space_from_before_the_fields_still_reads_them():
    space = fit_space([Item("", word) for word in WORDS], seed=0)
    assert np.array_equal(*space.transform([Item("", "red"), Item("", fields={"a": "red"})]))


def test_a_model_reads_the_field_after_a_long_one(text_encoder):
    """Only the model knows that a kitten is a cat."""
    pets = ["cat", "dog"] * 10 + ["kitten", "puppy"] * 10
    items = [Item("", fields={"prompt": "x " * 2 * TOKENS, "pet": pet}) for pet in pets]
    space, vectors = featurize([*items, Item("", "dog")], seed=0, encoder=text_encoder())
    assert accuracy(vectors[:-1], [0, 1] * 20) == 1
    again = load_space(dump_space(space)).transform(items[:2])
    np.testing.assert_allclose(again, vectors[:2], atol=1e-4)
    assert class_vectors(space, ["cat", "dog"]).shape == (2, space.dims)


TEXT = st.sampled_from(["", " ", "red", "很好", "small red ball"])
ITEM = st.builds(
    Item,
    st.just(""),
    st.none() | TEXT,
    fields=st.dictionaries(st.sampled_from(["a", "b", "c", "d", "text"]), TEXT),
)


@settings(max_examples=25)
@given(st.lists(ITEM, min_size=1, max_size=4), st.lists(ITEM, max_size=3))
def test_a_row_depends_on_its_own_item_whichever_fields_it_has(sample, later):
    space = fit_space(sample, seed=0)
    vectors, loaded = space.transform(sample + later), load_space(dump_space(space))
    assert np.isfinite(vectors).all()
    assert np.array_equal(vectors, [loaded.transform([item])[0] for item in sample + later])
