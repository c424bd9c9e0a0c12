import pytest

from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.formats import Ledger, read_labelled


@pytest.mark.parametrize(
    ("content", "roles"),
    [
        ("Item ID,Review,Class,stars\n1,fine,a,4", "id text label meta"),
        (",x,y,label,target,CustomerId\n0,1,2,a,b,9", "meta feature feature label meta meta"),
        ("content,weight\n0.4,2", "feature feature"),
        ("x,comment\n1,\n2,\n3,check", "feature feature"),
        ("feedback,shop\nThe lamp broke after one week,north", "text meta"),
        ("反馈,shop\n今天天气很好我们去公园,north", "text meta"),
        ("link,label\nhttps://example.org/a.jpg,cat", "image label"),
        ('audio,embedding,take\nhttps://example.org/a.mp3,"[1,2]",3', "audio feature meta"),
        ("item,price\ntea,2\ntea,3", "feature feature"),
    ],
)
def test_columns_are_recognised(reading, content, roles):
    assert [column.role for column in reading(content).layout.columns] == roles.split()


def test_options_name_columns(reading):
    read = reading("k,t,x,label,z\n1,123,4,a,q", id="K", text="t", features=["x"], keep=["label"])
    assert read.layout.features == ["x"]
    assert list(read.items(Ledger())) == [(2, Item("1", "123", [4], meta={"label": "a", "z": "q"}))]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "nope"}, "no column 'nope' for `text`. The columns are 'x', 'label'"),
        ({"label": "x", "features": ["x"]}, "cannot be both"),
        ({"features": ["x", "label"]}, "never a feature"),
        ({"keep": ["x"]}, "something to label"),
        ({"format": "pdf"}, "no known format"),
        ({"encoding": "rot13"}, "no encoding"),
        ({"separator": "::"}, "one character"),
    ],
)
def test_wrong_options_are_refused(reading, options, message):
    with pytest.raises(InvalidInput, match=message):
        reading("x,label\n1,a", **options)


def test_several_texts_are_shown_as_one(items):
    [item] = items("premise,claim\nit sat,a cat", text=["claim", "premise"])
    assert item.text == "claim: a cat\n\npremise: it sat"


def test_sentences_that_labelers_will_not_see_are_named(reading):
    read = reading("id,question,sentence\n1,Where did the cat sit down?,The cat sat on the mat.")
    assert "Labelers see 'sentence', and not 'question'" in read.layout.notes[0]


@pytest.mark.parametrize("name", ["text", "Message", "Complaint"])
def test_a_row_with_nothing_to_show_is_no_item(reading, left_out, name):
    blanks = "".join(f"{n},,\n" for n in range(2, 9))
    content = f"Ticket ID,{name},Notes\n1,The lamp broke after one week,\n{blanks}"
    shown = [item.text for _, item in reading(content).items(Ledger())]
    assert shown == ["The lamp broke after one week", *[None] * 7]
    without_ids = reading("text,shop\na,north\n ,south\n")
    assert left_out(without_ids) == {"there is nothing to show": ["row 3"]}


def test_ids_that_a_spreadsheet_has_rounded_are_refused(reading):
    with pytest.raises(InvalidInput, match=r"Row 2: the id '1.23457E\+17' has lost digits"):
        reading("item,labeler,label\n1.23457E+17,ann,cat\n")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,gold\na,cat\nb,", [("cat", True), (None, False)]),
        (
            "text,label,gold\na,cat,yes\nb,dog,0\nc,,",
            [("cat", True), ("dog", False), (None, False)],
        ),
        ("text,label,gold\na,,cat\nb,dog,", [("cat", True), ("dog", False)]),
        ("text,label,gold\na,,yes\nb,,no\nc,no,", [("yes", True), ("no", True), ("no", False)]),
    ],
)
def test_gold_is_a_class_or_a_flag(items, content, expected):
    assert [(item.label, item.gold) for item in items(content)] == expected


def test_gold_cannot_contradict_the_label(items):
    with pytest.raises(InvalidInput, match="Row 2: the label is 'dog' but the gold label is 'cat'"):
        items("text,label,gold\na,dog,cat")


def test_labels_take_the_spelling_of_the_classes(items):
    read = items("text,label\na,1.0\nb, Cat \nc,bird", classes=["1", "cat"])
    assert [item.label for item in read] == ["1", "cat", "bird"]


def test_ids_come_from_content_and_occurrence_alone(items):
    ids = [item.id for item in items("x,kind\n1,a\n2,b\n1,a\n1,a")]
    assert ids[2:] == [f"{ids[0]}-2", f"{ids[0]}-3"]
    assert ids[0] != ids[1]
    records = [{"x": 1.0, "kind": "a", "label": "yes"}, {"x": 2, "kind": "b", "meta": {"n": 1}}]
    assert [item.id for item in items(records, "same.jsonl")] == ids[:2]


def test_an_id_never_changes_between_versions(items):
    # Projects hold these ids, and importing a file again must find them.
    assert items("a,b,c\n1,2,3")[0].id == "1a1a51dd6202f0a2"


def test_read_labelled_needs_every_label(tmp_path):
    path = tmp_path / "flowers.csv"
    path.write_text("x,species\n1,iris\n")
    [item], layout = read_labelled(path)
    assert (item.label, layout.features) == ("iris", ["x"])
    path.write_text("x,label\n1,iris\n2,\n")
    with pytest.raises(InvalidInput, match="Row 3 has no label"):
        read_labelled(path)
    path.write_text("x\n1\n")
    with pytest.raises(InvalidInput, match="no label column"):
        read_labelled(path)


def test_a_ticket_id_is_the_id_with_or_without_answers(items, reading, said):
    read = items("Ticket ID,customer_id,text\nT-1,7,a\nT-2,7,b")
    assert [(item.id, item.meta) for item in read] == [
        (id, {"customer_id": "7"}) for id in ("T-1", "T-2")
    ]
    long = reading("Ticket ID,text,worker,label\nT-1,a,ann,x\nT-1,a,bo,y")
    assert said(long) == [("T-1", "ann", "x"), ("T-1", "bo", "y")]
    wide = reading("Ticket ID,text,rater1,rater2\nT-1,a,x,y")
    assert said(wide) == [("T-1", "rater1", "x"), ("T-1", "rater2", "y")]


@pytest.mark.parametrize(
    ("name", "ids"),
    [("customer_id", [1, 2]), ("ticket_id", [1, ""]), ("ticket_id", [*range(1_500), 0])],
)
def test_an_id_that_may_not_tell_items_apart_is_only_suggested(reading, name, ids):
    read = reading(f"{name},text\n" + "".join(f"{id},t{at}\n" for at, id in enumerate(ids)))
    assert len({item.id for _, item in read.items(Ledger())}) == len(ids)
    [note] = read.layout.notes
    assert repr(name) in note
    assert "`id`" in note


def test_the_index_that_pandas_writes_gets_a_name(reading):
    read = reading(",text\n0,a\n")
    assert [item.meta for _, item in read.items(Ledger())] == [{"index": "0"}]
    assert "kept as 'index'" in read.layout.notes[0]
