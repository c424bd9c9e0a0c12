"""Reading a file: as a known tool's, else as a table that fits one reading, else not at all."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Final

from msgspec.structs import replace

from whoknows.domain.items import Item
from whoknows.domain.limits import FILE_BYTES, UNPACKED_BYTES
from whoknows.domain.questions import Questions
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import names
from whoknows.formats.asked import Asked
from whoknows.formats.codecs import read_sheet
from whoknows.formats.columns.roles import Roles
from whoknows.formats.columns.tables import read_table
from whoknows.formats.expansion import allowance
from whoknows.formats.image_files import Images
from whoknows.formats.ledger import Ledger
from whoknows.formats.options import ReadOptions
from whoknows.formats.reading import (
    NOTHING_TO_SHOW,
    Layout,
    OpenOption,
    Reading,
    Unclear,
    shows_nothing,
)
from whoknows.formats.source import InputFile
from whoknows.formats.tools import read_tool

_NO_OPTIONS: Final = ReadOptions()


def read(
    path: Path,
    filename: str,
    options: ReadOptions = _NO_OPTIONS,
    save_image: Callable[[bytes], str] = lambda data: sha256(data).hexdigest(),
    *,
    former_classes: Mapping[str, str] = {},
    expect_answers: bool = False,
    questions: Questions | None = None,
    fields: Sequence[str] | None = None,
) -> Reading:
    """Recognise the file at `path`, which the user knows as `filename`.

    `save_image` stores an image that has been checked, and returns its name. Without `questions`
    the file is read for one choice. `fields` are those of the items that a project already has.
    """
    if not path.is_file():
        raise InvalidInput(f"There is no file {filename}.")
    if (size := path.stat().st_size) > FILE_BYTES:
        raise TooLarge(f"{filename} takes {size:,} bytes; the limit is {FILE_BYTES:,}.")
    images, allowed = Images(save_image), min(allowance(size), UNPACKED_BYTES)
    asked = Asked(questions, options.question)
    if not options.classes:
        words = asked.only.words if asked.only else [n for q in asked.all for n in q.classes.names]
        options = options.model_copy(update={"classes": words})
    source = InputFile(
        filename,
        lambda: path.open("rb"),
        size,
        options,
        images,
        former_classes,
        allowed,
        asked,
        fields,
    )
    sheet = read_sheet(source)
    if not sheet.sample:
        raise InvalidInput(f"{source.name} has no rows of data.")
    try:
        reading = read_tool(source, sheet)
        if reading is None and len(sheet.files) > 1:
            message = f"{source.name} holds several tables ({names.listed(sheet.files)})."
            choice = OpenOption(option="sheet", choices=list(sheet.files))
            raise Unclear(f"{message} Name one with `sheet`.", choice)
        reading = reading or read_table(source, sheet, expect_answers=expect_answers)
        _check_predictions(options, reading.layout)
    except Unclear:
        raise
    except InvalidInput as error:  # With the columns, a page can offer other roles for them.
        raise Unclear(str(error), layout=Roles(source, sheet).layout()) from None
    source.meter = lambda: 0.0
    return reading


def _check_predictions(options: ReadOptions, layout: Layout) -> None:
    if any(column.role == "prediction" for column in layout.columns):
        if options.confidence and not options.prediction:
            raise InvalidInput("This file's predictions have their own scores. Omit `confidence`.")
    elif options.prediction:
        raise InvalidInput(f"Column {options.prediction[0]!r:.60} holds this file's answers.")
    elif options.confidence or options.model:
        raise InvalidInput(
            f"`{'confidence' if options.confidence else 'model'}` speaks of a model's labels. "
            "Name their column with `prediction`."
        )


def read_labelled(
    path: Path, options: ReadOptions = _NO_OPTIONS, questions: Questions | None = None
) -> tuple[list[Item], Layout]:
    """The items of a file in which every one has its true class, or a value for each question."""
    reading = read(path, path.name, options, questions=questions)
    columns = reading.layout.columns
    if not any(column.role in ("label", "gold") for column in columns):
        likely = [
            column.name for column in columns if names.key(column.name) in names.LABEL_PERHAPS
        ]
        if len(likely) != 1:
            raise InvalidInput(
                f"{path.name} has no label column among {names.listed(c.name for c in columns)}. "
                "Name it with `label`."
            )
        reading = read(
            path, path.name, options.model_copy(update={"label": likely[0]}), questions=questions
        )
    items, ledger, blanks = [], Ledger(), 0
    asked = [question.name for question in questions or ()] or ["label"]
    multis = [question.name for question in questions or () if question.takes_several]
    for number, item in reading.items(ledger):
        if shows_nothing(item):
            ledger.leave_out("items", NOTHING_TO_SHOW, number)
            continue
        if blank := {name: list[str]() for name in multis if name not in (item.labels or ())}:
            item, blanks = replace(item, labels=(item.labels or {}) | blank), blanks + 1
        lacking = [name for name in asked if name not in (item.labels or ())]
        if item.label is None and lacking:
            raise InvalidInput(f"Row {number} has no {lacking[0]}, and every item needs one.")
        items.append(item)
    reading.layout.notes += [f"Rows whose blank is read as no class: {blanks:,}."] * bool(blanks)
    reading.layout.notes += [tally.sentence() for tally in ledger.tallies(reading.place)]
    if not items:
        raise InvalidInput(f"{path.name} has nothing to show. Name a column with `text`.")
    return items, reading.layout
