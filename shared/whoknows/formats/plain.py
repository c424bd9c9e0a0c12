"""Plain text, with one item a line."""

from collections.abc import Iterator

from whoknows.formats import delimited
from whoknows.formats.grid import usual_names
from whoknows.formats.source import Row, Sheet, Source


def read(source: Source) -> Sheet:
    # Excel gives the extension .txt to a table with tabs.
    header = next(source.lines(), "").split("\t")
    if len(header) > 1 and usual_names(header) and source.options.format is None:
        return delimited.read(source)

    def rows() -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            if not line.isspace():
                yield number, (line.rstrip("\r\n"),)

    return Sheet("txt", ["text"], rows, typed=False)
