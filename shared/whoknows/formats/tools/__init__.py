"""Other tools' files. A reader has `recognises` and `read`."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import resolve_name
from typing import Final

from whoknows.errors import InvalidInput
from whoknows.formats.reading import Reading
from whoknows.formats.source import InputFile, Sheet
from whoknows.formats.table import Results

READERS: Final = (
    "own",
    "mturk",
    "toloka",
    "crowdflower",
    "label_studio",
    "argilla",
    "prodigy",
    "doccano",
)
TOOL_EXPORTS: Final = {
    "label-studio": ("label_studio_tasks:write", "json"),
    "label-studio-config": ("label_studio_tasks:write_config", "xml"),
    "argilla": ("argilla_records:write", "json"),
    "argilla-settings": ("argilla_records:write_settings", "json"),
    "crowd-kit": ("crowd_kit:write", "csv"),
    "crowd-kit-parquet": ("crowd_kit:write", "parquet"),
    "cleanlab": ("cleanlab:write", "csv"),
    "cleanlab-parquet": ("cleanlab:write", "parquet"),
}
"""From an export's name to the function that writes it, and its file's format."""
_ONE_CHOICE: Final = ("crowd-kit", "cleanlab")


def read_tool(source: InputFile, sheet: Sheet) -> Reading | None:
    """The reading of a file that bears a known tool's signature."""
    for name in READERS:
        tool = import_module(f"{__name__}.{name}")
        if tool.recognises(source, sheet):
            reading: Reading = tool.read(source, sheet)
            return reading
    return None


def write_for_tool(name: str, results: Results) -> Iterator[bytes]:
    if name not in TOOL_EXPORTS:
        raise InvalidInput(f"There is no export {name!r:.40}. Use {', '.join(TOOL_EXPORTS)}.")
    if name.startswith(_ONE_CHOICE) and not results.questions.lone_choice:
        raise InvalidInput(
            f"The export {name!r} takes a project with one choice. "
            "The answers export has a column for each of this project's questions."
        )
    function, format = TOOL_EXPORTS[name]
    chunks: Iterator[bytes] = resolve_name(f"{__name__}.{function}")(results, format)
    return chunks
