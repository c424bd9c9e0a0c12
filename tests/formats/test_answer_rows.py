import pytest

from whoknows.errors import InvalidInput
from whoknows.formats import read_answers


def test_a_long_table_has_answers_and_no_items(reading):
    read = reading("Task,Worker,Label\n01,ann,cat\n01,bob,\n")
    assert list(read.items()) == []
    assert [(n, a.item, a.labeler, a.label, a.sure) for n, a in read.answers()] == [
        (2, "01", "ann", "cat", True),
        (3, "01", "bob", None, False),
    ]


def test_a_long_table_with_texts_gives_each_item_once(reading, said):
    read = reading("text,annotator,label\npurrs,ann,cat\nbarks,ann,dog\npurrs,bob,cat\n")
    purrs, barks = (item for _, item in read.items())
    assert (purrs.label, barks.text) == (None, "barks")
    assert said(read) == [
        (purrs.id, "ann", "cat"),
        (barks.id, "ann", "dog"),
        (purrs.id, "bob", "cat"),
    ]


def test_an_id_with_two_texts_is_not_hidden(items):
    assert len(items("id,text,worker,label\n1,a,ann,x\n1,b,bob,x\n")) == 2


def test_keeping_the_labeler_column_makes_the_labels_known(items):
    assert items("text,annotator,label\npurrs,ann,cat\n", keep=["annotator"])[0].label == "cat"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,,cat,,", "Row 2: the answer has no labeler"),
        (",ann,cat,,", "Row 2: the answer names no item"),
        ("1,ann,,true,", "Row 2: a sure answer needs a label"),
        ("1,ann,cat,perhaps,", "Row 2: column 'sure' should be true or false"),
        ("1,ann,cat,,high", "Row 2: column 'confidence' should be a number"),
    ],
)
def test_a_bad_answer_names_its_row(reading, said, row, message):
    with pytest.raises(InvalidInput, match=message):
        said(reading(f"item,labeler,label,sure,confidence\n{row}\n"))


def test_a_blank_in_a_wide_table_is_no_answer(stored, said):
    read = read_answers(stored(",ann,bob\n5,1.0,\n6,0.0,2\n"), "wide.csv")
    assert said(read) == [("5", "ann", "1"), ("6", "ann", "0"), ("6", "bob", "2")]


def test_a_wide_table_is_told_from_a_table_of_categories(reading, said):
    assert said(reading("rater_1,rater_2\ncat,\n,dog\n")) == [
        ("0", "rater_1", "cat"),
        ("1", "rater_2", "dog"),
    ]
    assert len(said(reading("item,ann,bob\na,yes,no\n", classes=["yes", "no"]))) == 2
    assert said(reading("id,fever,cough\na,yes,\nb,no,no\n", classes=["yes", "no"])) == []


def test_a_wide_table_may_bring_its_texts(reading, said):
    read = reading("text,rater1,rater2,shop\nsame,a,,x\nsame,,b,y\n")
    first, second = (item for _, item in read.items())
    assert second.meta == {"shop": "y"}
    assert said(read) == [(first.id, "rater1", "a"), (second.id, "rater2", "b")]


def test_remarks_beside_a_wide_table_are_nobodys_answers(reading, said):
    read = reading("item,rater1,rater2,ann,remarks\n1,a,,a,checked\n")
    assert said(read) == [("1", "rater1", "a"), ("1", "ann", "a")]


def test_a_file_of_items_is_no_file_of_answers(stored):
    with pytest.raises(InvalidInput, match="hold no answers"):
        read_answers(stored("id,text,label\n1,a,b\n"), "items.csv")
