"""CSV and TSV."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Final

from whoknows.domain.limits import LINE_LENGTH
from whoknows.errors import InvalidInput
from whoknows.formats.codecs.header import (
    find_header,
    row_width,
    split_header,
    top_rows,
    usual_names,
)
from whoknows.formats.source import InputFile, Row, Sheet

csv.field_size_limit(LINE_LENGTH)

_SAMPLE_LINES: Final = 300
_SAMPLE_SIZE: Final = 1 << 17


def read(source: InputFile) -> Sheet:
    head = _head(source)
    # Excel lets a file declare its separator in a first line, and does not show that line.
    declared = head[0][4] if head and head[0].rstrip("\r\n")[:-1].lower() == "sep=" else None
    skip = 1 if declared else 0
    dialect = max(_dialects(source, declared), key=lambda dialect: _fit(head[skip:], dialect))

    def grid() -> Iterator[Row]:
        number = 0
        try:
            reader = csv.reader(islice(source.lines(), skip, None), strict=True, **dialect)
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error:
            raise InvalidInput(
                f"Row {number + 1} has a quote that is not closed or not doubled. "
                "If quotes are plain text in this file, set `quotes` to false."
            ) from None

    names, rows = split_header(source, grid)
    separator = dialect["delimiter"]
    if separator not in ",\t" and len(names) > 1:
        source.note(f"Cells are separated by {separator!r}.")
    format = "tsv" if separator == "\t" and len(names) > 1 else "csv"
    return Sheet(format, names, rows, typed=False, decimal_commas_likely=separator == ";")


def _head(source: InputFile) -> list[str]:
    """The first lines, and fewer of them where they are long."""
    lines, size = [], 0
    for line in islice(source.lines(), _SAMPLE_LINES):
        lines.append(line)
        size += len(line)
        if size > _SAMPLE_SIZE and len(lines) > 5:
            break
    return lines


def _dialects(source: InputFile, declared: str | None) -> Iterator[dict[str, Any]]:
    """The candidates, the plainest first."""
    given = source.options.separator or declared
    given = "\t" if given in ("tab", "\\t") else given
    if given and (len(given) != 1 or given in '"\r\n'):
        raise InvalidInput(f"The separator should be one character or tab, not {given!r:.20}.")
    quotes = source.options.quotes
    for separator in given or ",;\t|":
        if quotes is not False:
            yield {"delimiter": separator}
        if quotes is not False and separator != " ":
            yield {"delimiter": separator, "skipinitialspace": True}
        if quotes is False or (quotes is None and separator == "\t"):
            yield {"delimiter": separator, "quoting": csv.QUOTE_NONE}


def _fit(lines: Sequence[str], dialect: dict[str, Any]) -> tuple[float, ...]:
    """How well a dialect explains the first lines. Sniffers split a lone column of prose."""
    rows: list[Row] = []
    reader = csv.reader(lines, strict=True, **dialect)
    try:
        rows.extend(enumerate(reader, 1))
        parses = True
    except csv.Error:
        # A sample that was cut off may end inside a quoted cell.
        cut = len(lines) >= _SAMPLE_LINES - 1 or sum(map(len, lines)) > _SAMPLE_SIZE
        parses = cut and reader.line_num == len(lines)
    top = top_rows(iter(rows))
    if not top:
        return ()
    at = find_header(top)
    header = top[at][1]
    widths = (len(header), row_width(header, top[at + 1 :]))
    even = sum(len(cells) in widths for _, cells in top[at:]) / len(top[at:])
    following = [cell for _, cells in top[at:] for cell in cells[1:] if cell]
    return (
        usual_names(header),
        len(header) > 1 and even >= 0.5 and at < len(top) / 2 + 2,
        parses,
        even,
        -at,
        len(header),
        # Spaces after separators are padding only where most cells have them.
        2 * sum(cell.startswith(" ") for cell in following) <= len(following),
    )
