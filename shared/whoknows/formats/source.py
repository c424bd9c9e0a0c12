"""A file to be read, and the table of cells that every format turns it into."""

import codecs
import io
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import IO, Any, Final

from whoknows.domain.limits import LINE_LENGTH
from whoknows.errors import InvalidInput, TooLarge, WhoknowsError
from whoknows.formats.asked import Asked
from whoknows.formats.expansion import ROW_BYTES, check_expansion
from whoknows.formats.image_files import Images
from whoknows.formats.options import ReadOptions
from whoknows.formats.reading import row_error

Cells = Sequence[Any]
Row = tuple[int, Cells]
"""A row's number, as the user sees it, and its cells."""

SAMPLE_ROWS: Final = 1_000
"""How many rows decide what a column holds."""

_BLOCK: Final = 1 << 16

_ENCODING_BYTES: Final = 1 << 20
"""How much of a file decides its encoding."""


@dataclass
class InputFile:
    """Bytes that can be opened again and again, with what has been learned about them."""

    name: str
    opener: Callable[[], IO[bytes]]
    size: int
    options: ReadOptions
    images: Images
    former_classes: Mapping[str, str]
    """From a name that a class once had to the one that it has now."""
    allowed: int
    """How many bytes it may expand to."""
    asked: Asked
    fields: Sequence[str] | None
    """The names of the fields that the project's items have, or None if it has no items yet."""
    notes: list[str] = field(default_factory=list)
    unread: list[tuple[str, str]] = field(default_factory=list)
    """For each file of a ZIP that is left out, its name and the reason."""
    meter: Callable[[], float] = lambda: 0.0
    """Set by whatever is reading now."""

    def progress(self) -> float:
        return min(self.meter(), 1.0)

    def check_expansion(self, unpacked: int) -> None:
        check_expansion(self.name, unpacked, self.allowed)

    def bounded(self, sheet: "Sheet") -> "Sheet":
        """For a compressed file that does not state how many rows it has."""
        each = ROW_BYTES + len(sheet.names)

        def rows() -> Iterator[Row]:
            remaining = sheet.rows()
            yield from islice(remaining, self.allowed // each)
            if next(remaining, None):
                self.check_expansion(self.allowed + each)

        return replace(sheet, rows=rows)

    def hold_open(self) -> IO[bytes]:
        """The file, open for as long as anything can still read from this source."""
        file = self.opener()
        weakref.finalize(self, file.close)
        return file

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            try:
                "".encode(self.options.encoding)
                return codecs.lookup(self.options.encoding).name.replace("utf-8-sig", "utf-8")
            except (LookupError, ValueError):
                raise InvalidInput(f"There is no encoding {self.options.encoding!r}.") from None
        import chardet

        with self.opener() as file:
            found = chardet.detect(
                file.read(_ENCODING_BYTES + 1),
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                max_bytes=_ENCODING_BYTES,
            )["encoding"]
        if found is None or found.lower().startswith(("utf-8", "ascii")):
            return "utf-8"
        self.note(f"The text is read as {found}. If letters look wrong, set `encoding`.")
        return found

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """The file as text, with its line ends as they are."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.opener() as file:
            self.meter = lambda: 1.0 if file.closed else file.tell() / self.size
            try:
                yield io.TextIOWrapper(file, encoding, newline="")
            except UnicodeError:
                raise InvalidInput(
                    f"Line {self._undecodable_line()} is not valid {self.encoding}. "
                    "Save the file as UTF-8, or set `encoding`."
                ) from None

    def lines(self) -> Iterator[str]:
        with self.open_text() as text:
            for number, line in enumerate(iter(partial(text.readline, LINE_LENGTH), ""), 1):
                if len(line) == LINE_LENGTH:
                    raise TooLarge(f"Line {number} has over {LINE_LENGTH:,} characters.")
                yield line

    def _undecodable_line(self) -> int:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        number = 1
        with self.opener() as file:
            try:
                for piece in iter(partial(file.readline, _BLOCK), b""):
                    number += decoder.decode(piece).count("\n")
            except UnicodeError:
                pass
        return number


@dataclass(frozen=True)
class Sheet:
    """Named columns, and rows that are as long as the names. A blank is None or empty text."""

    format: str
    names: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    typed: bool = True
    """Whether the format tells numbers from text. If not, every cell is text."""
    decimal_commas_likely: bool = False
    exported: bool = False
    """Whether whoknows wrote it, so that its cells were checked before."""
    visible: int | None = None
    """How many columns the user knows of, where a reader has added its own after them."""
    images: Sequence[int] = ()
    """The columns that are known to hold images."""
    place: Callable[[int], str] = "row {}".format
    """From a row's number to where the user finds it."""
    files: Sequence[str] = ()
    """The names of the tables in a ZIP whose rows these are."""
    file_at: Callable[[int], int] = lambda _: 0
    """From a row's number to the place of its table among `files`."""

    @cached_property
    def sample(self) -> list[Row]:
        # Very wide tables get fewer rows, so that the sample stays small.
        return list(islice(self.rows(), min(SAMPLE_ROWS, 20 + 200_000 // (len(self.names) + 1))))

    def values(self, column: int) -> Sequence[Any]:
        """The sample's cells in a column, without the blanks."""
        return self._columns[column] if self.sample else ()

    @cached_property
    def _columns(self) -> list[list[Any]]:
        columns = zip(*(cells for _, cells in self.sample), strict=True)
        return [[cell for cell in cells if cell not in (None, "")] for cells in columns]

    def extended(self, names: Sequence[str], cells: Callable[[int, Cells], Cells]) -> "Sheet":
        """This table with more columns, whose `cells` derive from each row's number and cells."""

        def rows() -> Iterator[Row]:
            for number, own in self.rows():
                try:
                    yield number, [*own, *cells(number, own)]
                except InvalidInput as error:
                    raise self.error(number, error) from None

        return replace(self, names=[*self.names, *names], rows=rows)

    def error(self, number: int, cause: object) -> InvalidInput:
        return row_error(self.place(number), cause)


@contextmanager
def reporting_damage(source: InputFile, kind: str) -> Iterator[None]:
    """Libraries for binary formats raise errors of every type when a file is damaged."""
    try:
        yield
    except (WhoknowsError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InvalidInput(f"{source.name} cannot be read as {kind}: {cause}") from error
