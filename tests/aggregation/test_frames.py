import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support import texts, truth

from whoknows.aggregation import aggregate
from whoknows.errors import InvalidInput


def frame(*rows, more=()):
    return pd.DataFrame(rows, columns=["item", "labeler", "label", *more])


def labels_of(result):
    return dict(zip(result.labels.item, result.labels.label, strict=True))


def test_two_careful_labelers_outvote_three_careless_and_nothing_is_changed():
    rng = np.random.default_rng(0)
    true = rng.integers(4, size=400)
    rows = [(i, j, true[i] if j < 2 else rng.integers(4)) for i in range(400) for j in range(5)]
    answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    before = answers.copy()
    result = aggregate(answers)
    pd.testing.assert_frame_equal(answers, before)
    assert list(result.labels)[:3] == ["item", "label", "confidence"]
    assert labels_of(result) == dict(enumerate(true))
    assert [labeler.flagged for labeler in result.report.labelers] == [False] * 2 + [True] * 3


def test_items_label_what_nobody_answered_and_guesses_are_judged():
    items = pd.DataFrame(texts(60)).set_index("id")
    before = items.copy()
    rows = [(f"i{n}", who, truth(f"i{n}"), n < 36) for n in range(40) for who in "ab"]
    result = aggregate(frame(*rows, more=["sure"]), items)
    pd.testing.assert_frame_equal(items, before)
    assert labels_of(result) == {id: truth(id) for id in items.index}
    assert list(result.labels.source) == ["crowd"] * 40 + ["model"] * 20
    assert not result.labels.settled[40:].any()
    assert np.count_nonzero(result._outcome.indexed.snapshots[0].answers.verdict) == 8


def test_a_column_for_each_labeler_goes_by_the_index():
    wide = pd.DataFrame({"ann": [0, 1, np.nan], "bob": [0, 1, 1]}, index=[10, 20, 30])
    assert labels_of(aggregate(wide)) == {10: 0, 20: 1, 30: 1}


def test_an_item_that_nobody_knows_has_a_row_and_no_label():
    labels = aggregate(frame(("x", "a", "cat"), ("y", "a", None))).labels
    assert list(labels.item) == ["x", "y"]
    assert labels.loc[1, ["label", "confidence", "source"]].isna().all()


def test_repeated_and_excluded_answers_are_left_out_with_a_note():
    rows = [("x", "a", "dog", True), ("x", "a", "cat", False), *[("x", "a", "dog", False)] * 3]
    result = aggregate(frame(*rows, more=["excluded"]))
    assert (labels_of(result), result.report.answers) == ({"x": "cat"}, 1)
    assert "3, the first in row 3" in result.notes[-1]


def test_what_saving_does_to_a_label_makes_no_new_class():
    spellings = ["1", "1.0", "1.00E+00", "caf\u00e9", "cafe\u0301", "1.10", "1.1"]
    labels = aggregate(frame(*((n, "a", label) for n, label in enumerate(spellings)))).labels
    assert list(labels.label) == ["1"] * 3 + ["caf\u00e9"] * 2 + ["1.10", "1.1"]


def test_stated_classes_settle_the_spelling():
    answers = frame(("x", "a", "Cat"), ("y", "a", "cat"), ("z", "a", "dog"))
    assert list(aggregate(answers, classes=["cat", "dog"]).labels.label) == ["cat", "cat", "dog"]
    with pytest.raises(InvalidInput, match="'Cat', 'cat' differ only in letter case"):
        aggregate(answers)
    with pytest.raises(InvalidInput, match="do not include 'dog'"):
        aggregate(answers, classes=["cat", "bird"])


@pytest.mark.parametrize(
    ("answers", "items", "message"),
    [
        (frame(), None, "no rows"),
        (pd.DataFrame({"item": [1, 1], "who": [*"ab"], "said": [*"xy"]}), None, "`labeler`"),
        (pd.DataFrame({"ann": [*"ab"], "bob": [*"xy"]}), None, "No columns plainly hold"),
        (frame(("x", "a", "cat"), ("y", "a", "dog"), ("z", "a", "dog, cat")), None, "several"),
        (frame(("x", "a", None)), None, "No answer names a class"),
        (frame(("x", "a", "cat"), ("y", None, "cat")), None, "Row 2: .* no labeler"),
        (frame(("x", "a", "cat", 80), more=["confidence"]), None, "Row 1: confidence 80"),
        (frame(("x", "a", "cat")), pd.DataFrame(texts(2)), "Row 1: there is no item 'x'"),
    ],
)
def test_bad_answers_are_refused_with_the_cause(answers, items, message):
    with pytest.raises(InvalidInput, match=message):
        aggregate(answers, items)


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["x", "07", 7, "7"]),
            st.sampled_from(["a", " a", "b", 3]),
            st.sampled_from(["cat", " cat", 1, "1", "", None]),
        ),
        max_size=12,
    )
)
def test_whole_columns_are_read_as_rows_are(rows):
    plain = frame(("x", "c", "dog"), *rows)
    by_rows = aggregate(plain.assign(seconds=1.0))
    pd.testing.assert_frame_equal(aggregate(plain).labels, by_rows.labels)
