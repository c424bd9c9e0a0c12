"""Excel workbooks, read a row at a time."""

import warnings
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, Final
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.escape import unescape

from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.codecs.archive import check_members
from whoknows.formats.codecs.header import split_header, top_rows
from whoknows.formats.names import listed
from whoknows.formats.reading import OpenOption, Unclear
from whoknows.formats.source import InputFile, Row, Sheet, reporting_damage

# From Microsoft's "Excel specifications and limits".
ROWS: Final = 1_048_576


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
