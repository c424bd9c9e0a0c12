import io
import json

import pandas as pd

from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.domain.questions import Questions
from whoknows.formats import ForeignAnswer, ItemRecord, Label, Ledger, Results, write_for_tool

ANSWERS = [
    ForeignAnswer("a", "ann", "cat", seconds=2.0),
    ForeignAnswer("a", "=bob", "dog", sure=False, confidence=0.5),
    ForeignAnswer("a", "eve", None, sure=False),
]
RECORDS = [
    ItemRecord(Item("a", "purrs", meta={"shop": 1}), [Label("cat", 0.9, "crowd")], ANSWERS),
    ItemRecord(Item("b", "barks", label="dog", gold=True), [Label("dog", 1.0, "given")], []),
    ItemRecord(
        Item("c", "naps"),
        [Label("cat", 0.6, "model")],
        [ForeignAnswer("c", "eve", "dog", excluded=True)],
    ),
]


def written(tool, records=RECORDS, features=()):
    schema = ItemSchema(columns=features, shown=[] if features else ["text"])
    results = Results(Questions.of_classes(["cat", "dog"]), schema, ["ann", "=bob", "eve"], records)
    return b"".join(write_for_tool(tool, results))


def test_crowd_kit_gets_only_peoples_labels():
    assert written("crowd-kit") == b"task,worker,label\r\na,ann,cat\r\na,'=bob,dog\r\n"


def test_cleanlab_gets_no_empty_row_or_column(reading, said):
    assert written("cleanlab") == b"item,ann,'=bob\r\na,cat,dog\r\n"
    read = reading(written("cleanlab"), classes=["cat", "dog"])
    assert said(read) == [("a", "ann", "cat"), ("a", "=bob", "dog")]


def test_a_labeler_named_item_gets_a_column_of_its_own(reading, said):
    answers = [ForeignAnswer("a", "item", "cat"), ForeignAnswer("a", "ann", "dog")]
    content = written("cleanlab", [ItemRecord(Item("a", "t"), [Label()], answers)])
    assert content == b"item,ann,item (labeler)\r\na,dog,cat\r\n"
    assert len(said(reading(content, classes=["cat", "dog"]))) == 2


def test_label_studio_gets_the_models_labels_as_predictions():
    answered, known, predicted = json.loads(written("label-studio"))
    assert [done["ground_truth"] for done in answered["annotations"]] == [False] * 3
    assert (known["annotations"][0]["ground_truth"], known["predictions"]) == (True, [])
    assert predicted["annotations"] == []
    assert predicted["predictions"][0]["model_version"] == "whoknows-model"
    assert json.loads(written("label-studio", [])) == []


def test_label_studios_tasks_read_back(reading):
    read = reading(written("label-studio"), "tasks.json")
    assert [item for _, item in read.items(Ledger())] == [record.item for record in RECORDS]
    assert [answer for _, answer in read.answers(Ledger())] == ANSWERS


def test_a_table_row_is_shown_to_label_studio_by_name(items):
    rows = [ItemRecord(Item(str(n), features=[1.0, "red"]), [Label()], []) for n in range(501)]
    content = written("label-studio", rows, features=["x", "colour"])
    assert json.loads(content)[500]["data"]["row"] == {"x": 1, "colour": "red"}
    assert items(content, "tasks.json") == [record.item for record in rows]


def test_pandas_loads_the_parquet_tables_exactly():
    votes = [("007", "None"), ("7", "N/A"), ("=x", "+1")]
    records = [
        ItemRecord(Item(id, "t"), [Label()], [ForeignAnswer(id, "ann", label)])
        for id, label in votes
    ]
    long = pd.read_parquet(io.BytesIO(written("crowd-kit-parquet", records)))
    assert list(zip(long.task, long.label, strict=True)) == votes
    wide = pd.read_parquet(io.BytesIO(written("cleanlab-parquet", records))).set_index("item")
    assert list(wide.ann.items()) == votes
