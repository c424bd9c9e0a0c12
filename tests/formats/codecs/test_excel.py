import io
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from whoknows.domain.items import Item
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import Column, Ledger, Table, write
from whoknows.formats.codecs import excel_writer


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def test_a_workbook_with_a_cover_and_a_title(reading):
    rows = [
        ["Sales"],
        [],
        [None, "ID", "Text", "Day"],
        [None, 7, 123, datetime(2024, 5, 1)],
        [],
        [None, 8, "b"],
    ]
    read = reading(workbook(cover=[["About"], ["See the next sheet"]], data=rows), "a.xlsx")
    assert list(read.items(Ledger())) == [
        (4, Item("7", "123", meta={"Day": "2024-05-01"})),
        (6, Item("8", "b")),
    ]


def test_a_workbook_that_libreoffice_saved(reading, said):
    """It has a merged title, a formula, a date, ids past the texts and a note beside the table."""
    read = reading((Path(__file__).parent / "libreoffice.xlsx").read_bytes(), "a.xlsx")
    assert [item for _, item in read.items(Ledger())] == [
        Item("007", "Très bon, le café", meta={"Day": "2024-05-01", "Length": 17}),
        Item("8", "two\nlines", meta={"Day": "2024-05-02", "Length": 9, "column7": "ask again"}),
        Item("9", meta={"Length": 0}),
    ]
    assert said(read) == [
        ("007", "Rater 1", "good"),
        ("007", "Rater 2", "good"),
        ("8", "Rater 2", "bad"),
    ]


def test_two_tables_need_a_choice(items):
    content = workbook(may=[["id", "text"], [1, "a"]], june=[["id", "text"], [2, "b"]])
    with pytest.raises(InvalidInput, match="'may', 'june'"):
        items(content, "a.xlsx")
    assert items(content, "a.xlsx", sheet="june") == [Item("2", "b")]


def test_no_cell_becomes_a_formula_or_an_error():
    table = Table([Column("=A2", "text"), Column("n", "number")], [[["=1+1", -2.5], ["#N/A", 1]]])
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(write("xlsx", table)))).active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [
        ("=A2", "s"),
        ("=1+1", "s"),
        ("#N/A", "s"),
    ]
    assert sheet["B2"].value == -2.5


def test_what_excel_cannot_hold_fails_before_any_bytes(monkeypatch):
    columns = [Column("text", "text")]
    with pytest.raises(TooLarge, match="Row 3, column 'text'"):
        next(write("xlsx", Table(columns, [[["a"], ["a" * 32_768]]])))
    monkeypatch.setattr(excel_writer, "ROWS", 3)
    with pytest.raises(TooLarge, match="only 3 rows"):
        next(write("xlsx", Table(columns, [[["a"]] * 3])))


@given(st.text(min_size=1), st.floats(allow_nan=False, allow_infinity=False), st.booleans())
@example(" <a>&amp;\r\n_x000D_ ", 1e-7, True)
def test_every_cell_reads_back_as_it_was(text, number, flag):
    table = Table(
        [Column(name, "json") for name in "abcde"], [[[text, None, number, flag, 10**15]]]
    )
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(write("xlsx", table)))).active
    first, *rest = (cell.value for cell in sheet[2])
    assert (unescape(first), *rest) == (text, None, number, flag, "1000000000000000")
    assert sheet.freeze_panes == "A2"
