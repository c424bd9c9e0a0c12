import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.formats import (
    ANSWERS_COLUMNS,
    WRITERS,
    Column,
    ForeignAnswer,
    Ledger,
    Table,
    labels_columns,
    write,
)

TEXTS = st.text(st.sampled_from("=+-@'\t\r\n ,;\"a1é字\x01_"), min_size=1, max_size=6).filter(
    str.strip
)


def exported(format, items, shown=(), features=(), meta=()):
    rows = [
        [
            *(item.id, item.label or "guessed", 0.5, "given" if item.label else "model"),
            *(False, "open", 2, item.gold),
            *(getattr(item, name) for name in shown),
            *(item.features or [None] * len(features)),
            *((item.meta or {}).get(name) for name in meta),
        ]
        for item in items
    ]
    table = Table(labels_columns(ItemSchema(None, features, shown, meta)), [rows[:1], [], rows[1:]])
    return b"".join(write(format, table)), f"labels.{format}"


@pytest.mark.parametrize("format", WRITERS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=4))
def test_texts_come_back_as_they_were(items, format, rows):
    originals = [Item(id, text, meta={"=note": note}) for id, text, note in rows]
    assert items(*exported(format, originals, ["text"], meta=["=note"])) == originals


@pytest.mark.parametrize("format", WRITERS)
def test_a_table_comes_back_with_only_its_given_labels(reading, format):
    features, meta = ["x", "source", "text", "meta.x"], ["x", "label"]
    originals = [
        Item("a", None, [0.1 + 0.2, "web", None, 1.0], label="-1", gold=True, meta={"label": "k"}),
        Item("b", None, [-1e-30, "-", 3.0, "more"], meta={"x": "007"}),
    ]
    read = reading(*exported(format, originals, (), features, meta))
    assert [item for _, item in read.items(Ledger())] == originals
    assert read.layout.features == features


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_typed_formats_are_exact(items, format):
    originals = [
        Item("a", "t", ["12", 1.0], meta={"n": 1, "meta": {"b": [None, True]}}),
        Item("b", "u", [12.0, "NA"], meta={"n": "1", "meta": 2**63}),
        Item("c", "v"),
    ]
    assert items(*exported(format, originals, ["text"], ["p", "q"], ["n", "meta"])) == originals


@pytest.mark.parametrize("format", WRITERS)
def test_answers_come_back_whole(reading, format):
    answers = [
        ForeignAnswer("=a", "@ann", "+1", seconds=1.5, answered_at="2024-05-01T10:00:00Z"),
        ForeignAnswer(
            "2", "bob", "no", False, 0.625, None, {"no": 0.6, "+1": 0.4}, 0.25, "accepted"
        ),
        ForeignAnswer("2", "eve", None, False, harder_than="=a", purpose="gold", excluded=True),
    ]
    rows = [[getattr(answer, column.name) for column in ANSWERS_COLUMNS] for answer in answers]
    read = reading(b"".join(write(format, Table(ANSWERS_COLUMNS, [rows]))), f"answers.{format}")
    assert [answer for _, answer in read.answers(Ledger())] == answers


def test_no_csv_cell_is_a_formula_but_negative_numbers_stay():
    columns = [
        Column("=h", "text"),
        Column("j", "json"),
        Column("n", "number"),
        Column("b", "boolean"),
    ]
    rows = [["=1+1", " @x", -1.5, True], ["-1", -2.0, None, False], ["-1+2", ["="], 0.0, None]]
    content = b"".join(write("csv", Table(columns, [rows]))).decode()
    assert list(csv.reader(io.StringIO(content))) == [
        ["'=h", "j", "n", "b"],
        ["'=1+1", "' @x", "-1.5", "true"],
        ["-1", "-2", "", "false"],
        ["'-1+2", '["="]', "0.0", ""],
    ]


def test_an_apostrophe_in_anyone_elses_file_stays(items):
    assert items("text\n'=1\n")[0].text == "'=1"


def test_plain_columns_keep_their_names():
    names = [
        column.name
        for column in labels_columns(ItemSchema(None, ["x"], ["text"], ["shop", "source"]))
    ]
    assert names[8:] == ["text", "feature.x", "shop", "meta.source"]


def test_importing_the_package_loads_no_heavy_library():
    heavy = {"PIL", "chardet", "numpy", "openpyxl", "pyarrow"}
    code = f"import sys, whoknows.formats; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
