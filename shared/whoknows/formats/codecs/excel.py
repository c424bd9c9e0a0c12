"""Excel workbooks, read and written a row at a time."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from tempfile import TemporaryFile
from typing import Any, Final
from zipfile import ZipFile

import msgspec
import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.codecs.archive import check_members
from whoknows.formats.codecs.header import split_header, top_rows
from whoknows.formats.names import listed
from whoknows.formats.reading import OpenOption, Unclear
from whoknows.formats.source import InputFile, Row, Sheet, reporting_damage
from whoknows.formats.table import Table, contents

# From Microsoft's "Excel specifications and limits".
ROWS: Final = 1_048_576
COLUMNS: Final = 16_384
CELL_LENGTH: Final = 32_767
_DIGITS: Final = 15

_NOT_FOR_XML: Final = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What a workbook spells as _xHHHH_ (ECMA-376, ST_Xstring), and the start of a look-alike."""


def read(source: InputFile) -> Sheet:
    file = source.hold_open()
    with reporting_damage(source, "an Excel workbook"):
        check_members(source, ZipFile(file))
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        stated = {sheet.title: sheet.max_row or ROWS for sheet in book.worksheets}
        title = _title(source, book.worksheets)

    def grid() -> Iterator[Row]:
        number = 0
        source.meter = lambda: number / stated[title]
        with reporting_damage(source, "an Excel workbook"):
            for number, cells in _rows(source, book[title]):
                yield number, cells
        number = stated[title]

    return source.bounded(Sheet("xlsx", *split_header(source, grid, sparse=True)))


def _title(source: InputFile, sheets: Sequence[Any]) -> str:
    if (wanted := source.options.sheet) is not None:
        titles = [sheet.title for sheet in sheets]
        if wanted not in titles:
            message = f"There is no sheet {wanted!r:.60}, only {listed(titles)}."
            raise Unclear(message, OpenOption(option="sheet", choices=titles))
        return wanted
    tops = {s.title: top_rows(_rows(source, s)) for s in sheets if s.sheet_state == "visible"}
    filled = [title for title, top in tops.items() if len(top) > 1]
    # A cover or a page of notes has one column, so a real table goes before it.
    tables = [t for t in filled if any(sum(c is not None for c in r) > 1 for _, r in tops[t])]
    candidates: list[str] = tables or filled
    if not candidates:
        raise InvalidInput(f"{source.name} has no rows of data.")
    if len(candidates) > 1:
        message = f"Several sheets hold a table: {listed(candidates)}. Name one with `sheet`."
        raise Unclear(message, OpenOption(option="sheet", choices=candidates))
    if len(tops) > 1:
        source.note(f"Only the sheet {candidates[0]!r} is read.")
    return candidates[0]


def _rows(source: InputFile, sheet: Any) -> Iterator[Row]:
    unpacked = 0
    sheet.reset_dimensions()  # Some programs state them wrongly, which would cut the table short.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > ROWS:
            raise TooLarge(f"The sheet has over {ROWS:,} rows, which Excel does not allow.")
        # A workbook holds each text once, however many cells show it, and no blank cell at all.
        unpacked += len(cells) + sum(len(cell) for cell in cells if cell.__class__ is str)
        source.check_expansion(unpacked)
        yield number, [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return unescape(cell)
    if isinstance(cell, datetime | date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(cell) if isinstance(cell, timedelta) else cell


def write(table: Table) -> Iterator[bytes]:
    names = [column.name for column in table.columns]
    if len(names) > COLUMNS:
        raise TooLarge(f"Excel holds {COLUMNS:,} columns, not {len(names):,}. Export as CSV.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("whoknows")
    sheet.freeze_panes = "A2"
    with TemporaryFile() as file:
        try:
            sheet.append([_cell(sheet, name, 1, name) for name in names])
            for number, row in enumerate((row for batch in table.batches for row in batch), 2):
                if number > ROWS:
                    raise TooLarge(f"Excel holds only {ROWS:,} rows. Export as CSV or Parquet.")
                sheet.append([_cell(sheet, v, number, n) for v, n in zip(row, names, strict=True)])
        finally:
            book.save(file)  # Only saving removes the temporary file that openpyxl writes to.
        yield from contents(file)


def _cell(sheet: Any, value: Any, row: int, column: str) -> Any:
    if isinstance(value, float):
        return _typed(sheet, repr(value), "n")  # openpyxl would round off the last digit.
    if value is None or (isinstance(value, int) and abs(value) < 10**_DIGITS):
        return value
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    text = _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > CELL_LENGTH // 2 and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
        raise TooLarge(
            f"Row {row}, column {column!r:.60} is longer than the {CELL_LENGTH:,} characters "
            "that an Excel cell holds. Export as CSV, JSON Lines or Parquet."
        )
    return _typed(sheet, text, "s") if text.startswith(("=", "#")) else text


def _typed(sheet: Any, text: str, kind: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = kind
    return cell
