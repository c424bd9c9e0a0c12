"""Files in and out: items, answers and results, in common formats and as other tools have them."""

from whoknows.formats.codecs.archive import pack_folder
from whoknows.formats.export_columns import ANSWERS_COLUMNS, answers_columns, labels_columns
from whoknows.formats.kinds import describe, find_labelled, find_questions
from whoknows.formats.ledger import Ledger, Tally
from whoknows.formats.options import ReadOptions
from whoknows.formats.readers import read, read_labelled
from whoknows.formats.reading import (
    ColumnRole,
    ForeignAnswer,
    ForeignPrediction,
    ForeignResponse,
    Layout,
    OpenOption,
    Reading,
    Unclear,
)
from whoknows.formats.table import Column, ItemRecord, Label, Results, Table
from whoknows.formats.tools import TOOL_EXPORTS, write_for_tool
from whoknows.formats.writers import MEDIA_TYPES, WRITERS, write

__all__ = [
    "ANSWERS_COLUMNS",
    "MEDIA_TYPES",
    "TOOL_EXPORTS",
    "WRITERS",
    "Column",
    "ColumnRole",
    "ForeignAnswer",
    "ForeignPrediction",
    "ForeignResponse",
    "ItemRecord",
    "Label",
    "Layout",
    "Ledger",
    "OpenOption",
    "ReadOptions",
    "Reading",
    "Results",
    "Table",
    "Tally",
    "Unclear",
    "answers_columns",
    "describe",
    "find_labelled",
    "find_questions",
    "labels_columns",
    "pack_folder",
    "read",
    "read_labelled",
    "write",
    "write_for_tool",
]
