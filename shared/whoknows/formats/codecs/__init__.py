"""From bytes to rows, and back. A codec is a module whose `read` gives a Sheet."""

from importlib import import_module
from pathlib import PurePath
from typing import Final

from whoknows.errors import InvalidInput
from whoknows.formats.image_files import IMAGE_ENDINGS
from whoknows.formats.reading import OpenOption, Unclear
from whoknows.formats.source import InputFile, Sheet

CODECS: Final = {
    "csv": "delimited",
    "tsv": "delimited",
    "tab": "delimited",
    "json": "json_rows",
    "jsonl": "json_rows",
    "ndjson": "json_rows",
    "txt": "plain",
    "xlsx": "excel",
    "xlsm": "excel",
    "parquet": "parquet",
    "zip": "archive",
}
"""By extension. Named, not imported, so that nobody pays for a library that they do not use."""


def read_sheet(source: InputFile) -> Sheet:
    if not source.size:
        raise InvalidInput(f"{source.name} is empty.")
    named = source.options.format
    if named is None or named == "cleanlab":
        named = PurePath(source.name).suffix
    format = named.lower().removeprefix(".")
    if format in ("xls", "ods", "numbers"):
        raise InvalidInput(f"{source.name} cannot be read as it is. Save it as .xlsx or .csv.")
    codec = "image" if f".{format}" in IMAGE_ENDINGS else CODECS.get(format)
    if codec is None:
        raise Unclear(
            f"{source.name} is in no known format ({format!r:.20}). "
            f"Set `format` to one of {', '.join(CODECS)}.",
            OpenOption(option="format", choices=list(CODECS)),
        )
    sheet: Sheet = import_module(f"{__name__}.{codec}").read(source)
    return sheet
