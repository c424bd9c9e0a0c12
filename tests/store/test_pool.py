"""How items with long rows of numbers are stored, and what comes back."""

import io

import msgspec
import numpy as np
import pyarrow.json
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whoknows.domain.items import Item
from whoknows.errors import Conflict
from whoknows.store import packed_numbers, pool

RANDOM = np.random.default_rng(0).normal(0, 0.03, 1536)
ROWS = {
    "float32": RANDOM.astype(np.float32).tolist(),
    "float32 as it is written": [float(str(x)) for x in RANDOM.astype(np.float32)],
    "six places": [round(x, 6) for x in RANDOM.tolist()],
}


def stored(features):
    record = pool.to_record(Item("a", "b", features, label="0", meta={"c": "\0\n"}))
    (item,) = pool.decode([record])
    assert (item.text, item.label, item.meta) == ("b", "0", {"c": "\0\n"})
    return item.features, len(record)


@pytest.mark.parametrize("row", ROWS)
def test_an_embedding_is_small_and_exact(row):
    features, size = stored(ROWS[row])
    assert features == ROWS[row]
    assert size < 8_000


@pytest.mark.parametrize("odd", [None, "red", 1_700_000_000_123.0, 1e-30])
def test_a_long_row_that_is_no_embedding_is_exact(odd):
    row = [*RANDOM.tolist(), odd]
    assert stored(row)[0] == row


@given(st.lists(st.floats(-1e38, 1e38), min_size=1, max_size=4))
def test_a_row_is_exact_up_to_1024_numbers_and_keeps_nine_digits_beyond(values):
    assert stored(values)[0] == values
    assert stored(values * 1025)[0] == values * 1025
    row = (values + RANDOM.tolist())[:1024]
    assert stored(row)[0] == row
    kept = stored([*row, 1.0])[0]
    assert kept == pytest.approx([*row, 1.0], rel=5.1e-9, abs=0)
    assert packed_numbers.rounded(kept) == kept


@pytest.mark.parametrize(
    "tail",
    [b"", b"x1234", b"f123", b"i\0" + b"\1" * 200, b"n" + b"\xff" * 1000, b"f" + b"\xff" * 1000],
    ids=range(6),
)
def test_damaged_numbers_are_refused(tail):
    with pytest.raises((ValueError, IndexError)):
        pool.decode([b'{"id":"a"\n}\0' + tail])


def test_packed_items_are_served_exported_removed_and_recognised(quiet, make_project):
    rows = {**ROWS, "doubles": RANDOM.tolist(), "old": (-RANDOM).tolist()}
    items = [{"id": id, "features": row, "meta": {"secret": 1}} for id, row in rows.items()]
    project = make_project(items)
    store = quiet.store.project(project.id)
    as_before = msgspec.json.encode({"id": "old", "features": rows["old"]})[:-1]
    store.redis.hset(store.key("items"), 4, as_before + b'\n,"meta":{"secret":1}}')
    expected = rows | {"doubles": [float(f"{x:.9g}") for x in RANDOM]}

    token = project.add_labeler("ann").token
    reply = quiet.request("POST", "/v1/queries", token, json={"count": 5}).json()
    shown = sorted((query["item"] for query in reply["queries"]), key=lambda item: item["id"])
    assert shown == [{"id": id, "features": expected[id]} for id in sorted(rows)]
    table = pq.read_table(io.BytesIO(b"".join(project.export("labels", "parquet"))))
    exported = {row["item"]: [row[f"feature{n}"] for n in range(1536)] for row in table.to_pylist()}
    assert exported == expected

    assert project.add_items(items).existing == 5
    changed = [items[3] | {"features": (RANDOM * 1.000001).tolist()}]
    with pytest.raises(Conflict, match="different features"):
        project.add_items(changed)
    project.remove_items(["doubles"])
    assert project.add_items(changed).added == 1


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_vectors_stand_in_their_own_columns_and_rows(make_project, format):
    vectors = np.random.default_rng(0).random((120, 128))
    rows = [{"features": row, "meta": {"n": n}} for n, row in enumerate(vectors.tolist())]
    project = make_project([row | {"id": str(n), "text": "a"} for n, row in enumerate(rows)])
    project.remove_items([str(n) for n in range(51)])
    file = io.BytesIO(b"".join(project.export("labels", format)))
    table = pq.read_table(file) if format == "parquet" else pyarrow.json.read_json(file)
    assert table["n"].to_pylist() == list(range(51, 120))
    assert np.array_equal([table[f"feature.feature{n}"] for n in range(128)], vectors[51:].T)
