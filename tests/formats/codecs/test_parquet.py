import io
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import Column, Table, write


def parquet(**columns):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    return out.getvalue()


def test_typed_columns_read_like_the_same_table_in_csv(items):
    content = parquet(
        x=[1.5, float("nan")],
        price=[Decimal("2.50"), None],
        kind=pa.array(["a", "b"]).dictionary_encode(),
        day=[date(2024, 5, 1), None],
        label=[1.0, float("nan")],
    )
    same = "x,price,kind,day,label\n1.5,2.5,a,2024-05-01,1\n,,b,,\n"
    assert items(content, "a.parquet") == items(same)


def test_long_decimal_ids_stay_exact(items):
    ids = pa.array([Decimal(10**19 + 1), Decimal(10**19 + 2)], pa.decimal128(38, 2))
    read = items(parquet(id=ids, text=["a", "b"]), "a.parquet")
    assert [item.id for item in read] == ["10000000000000000001", "10000000000000000002"]


def test_nanoseconds_need_no_pandas(stored, tmp_path):
    (tmp_path / "pandas.py").write_text("raise ImportError")
    at = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns", "UTC"))
    nested = pa.StructArray.from_arrays([at], ["at"])
    path = stored(parquet(text=["a"], at=at, took=pa.array([1500], pa.duration("ns")), n=nested))
    code = (
        "import sys, pathlib; sys.path.insert(0, sys.argv[2]); from whoknows.formats import *;"
        "print(next(read(pathlib.Path(sys.argv[1]), 'a.parquet').items(Ledger()))[1].meta['at'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, path, tmp_path], text=True)
    assert printed == "2023-11-14T22:13:20.123456789+00:00\n"


def test_hugging_faces_class_names_are_used(items):
    about = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["cat", "dog"]}}}}
    table = pa.table({"text": [*"abc"], "label": [1, 0, -1]})
    pq.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(about)}), out := io.BytesIO()
    )
    assert [item.label for item in items(out.getvalue(), "a.parquet")] == ["dog", "cat", None]


def test_infinity_is_no_blank(items):
    with pytest.raises(InvalidInput, match="Row 2: column 'x'"):
        items(parquet(x=[1.0, float("inf")]), "a.parquet")


def test_images_and_vectors_inside_the_file(items, png):
    content = parquet(image=[{"bytes": png("red"), "path": "1.png"}], embedding=[[0.5, 1.0]])
    [item] = items(content, "a.parquet")
    assert (item.image, item.features) == (sha256(png("red")).hexdigest(), [0.5, 1.0])


def test_a_json_column_gets_the_type_that_all_its_batches_share():
    columns = [Column("same", "json"), Column("mixed", "json")]
    content = b"".join(write("parquet", Table(columns, [[[None, 1.5]], [], [[2.5, "a"]]])))
    table = pq.read_table(pa.BufferReader(content))
    assert table.to_pydict() == {"same": [None, 2.5], "mixed": ["1.5", '"a"']}


def test_a_type_that_changes_in_a_later_row_group_loses_nothing():
    columns = [Column(name, "json") for name in ("late", "mixed", "huge", "blank")]
    batches = [[[None, 1.5, 1, None]]] * 40 + [[[True, "a", 2**63, None]]]
    file = pq.ParquetFile(pa.BufferReader(b"".join(write("parquet", Table(columns, batches)))))
    assert file.num_row_groups > 1
    assert file.read().take([0, 40]).to_pydict() == {
        "late": [None, True],
        "mixed": ["1.5", '"a"'],
        "huge": ["1", str(2**63)],
        "blank": [None, None],
    }


def test_no_damage_to_the_footer_ends_the_process(reading):
    pq.write_table(
        pa.table({"text": ["a", "b", None], "tags": [["x"], [], []]}), out := io.BytesIO()
    )
    good, refused = out.getvalue(), []
    footer = len(good) - 8 - int.from_bytes(good[-8:-4], "little")
    for at in range(footer, footer + 300):
        try:
            reading(good[:at] + b"\0" + good[at + 1 :], "data.parquet")
        except (InvalidInput, TooLarge) as error:
            refused.append(str(error))
    assert any("histogram size mismatch" in message for message in refused)
