import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from whoknows.features import dump_space, fit_space, load_space, vectorize
from whoknows.items import Item

cells = st.none() | st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from("ab7")
rows = st.builds(Item, st.just("x"), features=st.lists(cells, min_size=3, max_size=3))
texts = st.builds(Item, st.just("x"), text=st.text())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(rows, min_size=1) | st.lists(texts, min_size=1))
def test_a_row_is_finite_and_the_same_alone_and_after_storage(items):
    space = fit_space(items[:4], seed=0)
    together = space.transform(items)
    loaded = load_space(dump_space(space))
    assert np.isfinite(together).all()
    assert np.array_equal(together, np.vstack([loaded.transform([item]) for item in items]))


def test_a_pretrained_encoder_knows_synonyms():
    items = [Item(text, text=text) for text in ("a car", "an automobile", "onion soup")]
    car, automobile, soup = vectorize(items, seed=0, encoder="Xenova/all-MiniLM-L6-v2")
    assert np.linalg.norm(car - automobile) < np.linalg.norm(car - soup) / 2
