"""Writing a workbook of one sheet, as ECMA-376 lays it out.

Libraries make an object of each cell, which takes ten times as long as writing its XML.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any, Final
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from openpyxl.utils import get_column_letter

from whoknows.errors import TooLarge
from whoknows.formats.codecs.excel import ROWS
from whoknows.formats.table import Table, contents

# From Microsoft's "Excel specifications and limits".
COLUMNS: Final = 16_384
CELL_LENGTH: Final = 32_767
_LARGEST_WHOLE: Final = 10**15 - 1

_NOT_FOR_XML: Final = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""Markup, what a workbook spells as _xHHHH_ (ST_Xstring), and the start of a look-alike."""
_ENTITIES: Final = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}

_SCHEMAS: Final = "http://schemas.openxmlformats.org"
_MAIN: Final = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS: Final = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE: Final = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION: Final = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SHEET: Final = "xl/worksheets/sheet1.xml"


def _links(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


_PARTS: Final = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>'
        f'<Override PartName="/{_SHEET}" ContentType="{_TYPE}.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _links(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="whoknows" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
    "xl/styles.xml": (
        f'<styleSheet xmlns="{_MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font>'
        '</fonts><fills><fill><patternFill patternType="none"/></fill><fill>'
        '<patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
        '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf xfId="0"/></cellXfs><cellStyles>'
        '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    ),
}
_HEAD: Final = (
    f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews><sheetData>"
)


def write(table: Table) -> Iterator[bytes]:
    names = [column.name for column in table.columns]
    if len(names) > COLUMNS:
        raise TooLarge(f"Excel holds {COLUMNS:,} columns, not {len(names):,}. Export as CSV.")
    columns = [(get_column_letter(at), name) for at, name in enumerate(names, 1)]
    with TemporaryFile() as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name, xml in _PARTS.items():
            book.writestr(name, _DECLARATION + xml)
        # The sheet waits on disk, so that only one past 2 GB is marked as ZIP64.
        with NamedTemporaryFile("w", encoding="utf-8", newline="") as sheet:
            sheet.write(_HEAD)
            for number, row in enumerate(chain([names], chain.from_iterable(table.batches)), 1):
                if number > ROWS:
                    raise TooLarge(f"Excel holds only {ROWS:,} rows. Export as CSV or Parquet.")
                sheet.write(_row(str(number), row, columns))
            sheet.write("</sheetData></worksheet>")
            sheet.flush()
            book.write(sheet.name, _SHEET)
        book.close()
        yield from contents(file)


def _row(number: str, values: Sequence[Any], columns: list[tuple[str, str]]) -> str:
    """Text is marked as text, so it never runs as a formula."""
    cells = [f'<row r="{number}">']
    for value, (letter, name) in zip(values, columns, strict=True):
        if value is None or value == "":
            continue
        if isinstance(value, bool):
            cells.append(f'<c r="{letter}{number}" t="b"><v>{value:d}</v></c>')
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) <= _LARGEST_WHOLE):
            cells.append(f'<c r="{letter}{number}"><v>{value}</v></c>')
        else:
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            if len(text) > CELL_LENGTH // 2 and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
                raise TooLarge(
                    f"Row {number}, column {name!r:.60} is longer than the {CELL_LENGTH:,} "
                    "characters that an Excel cell holds. Export as CSV, JSON Lines or Parquet."
                )
            cells.append(
                f'<c r="{letter}{number}" t="inlineStr"><is><t xml:space="preserve">'
                f"{_NOT_FOR_XML.sub(_spelled, text)}</t></is></c>"
            )
    return "".join(cells) + "</row>"


def _spelled(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"
