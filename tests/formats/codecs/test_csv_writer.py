import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from whoknows.formats import Column, Table, write
from whoknows.formats.codecs.formulas import escape

TEXT = st.none() | st.text(',"\r\n =aé', max_size=4)


@given(st.lists(st.tuples(TEXT, st.none() | st.floats(), TEXT), max_size=5), st.integers(1, 3))
def test_the_bytes_are_those_of_the_csv_module(rows, width):
    columns = [Column("a,b", "text"), Column("n", "number"), Column("c", "json")][:width]
    rows = [row[:width] for row in rows]
    safe = [[escape(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    csv.writer(expected := io.StringIO()).writerows([[c.name for c in columns], *safe])
    assert b"".join(write("csv", Table(columns, [rows]))).decode() == expected.getvalue()
