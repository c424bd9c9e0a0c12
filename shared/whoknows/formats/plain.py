"""Plain text, with one item a line."""

from collections.abc import Iterator

from whoknows.formats.source import Row, Sheet, Source


def read(source: Source) -> Sheet:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            if not line.isspace():
                yield number, (line.rstrip("\r\n"),)

    return Sheet("txt", ["text"], rows, typed=False)
