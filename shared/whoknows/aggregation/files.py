"""Aggregating files, in any format that the service imports."""

from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

from whoknows import formats
from whoknows.aggregation.collected import (
    Collected,
    Pool,
    answered_or_shown,
    collect_answers,
    collect_items,
)
from whoknows.aggregation.indexing import Indexed, index
from whoknows.aggregation.outcome import Outcome, work_out
from whoknows.domain.encoder import AUTO
from whoknows.domain.questions import Questions
from whoknows.domain.questions.multi import SEPARATOR
from whoknows.errors import InvalidInput
from whoknows.formats import Ledger, Reading, ReadOptions
from whoknows.schemas.questions import stated_questions

# With a file of items, these options speak of it. Those of the second group speak of both files.
OF_ITEMS = {"text", "field", "image", "audio", "features", "categories", "keep", "gold"}
OF_ITEMS |= {"prediction", "confidence", "model"}
OF_BOTH = {"classes", "question", "encoding", "decimal"}
_NO_OPTIONS = ReadOptions()

Bodies = Sequence[Mapping[str, Any]]
"""Questions, shaped as in the request that makes a project."""


class Asking(NamedTuple):
    """The questions, or what holds for every one. The rest is worked out from the answers."""

    kind: str | None = None
    scale: tuple[int, int] | None = None
    questions: Questions | None = None

    @classmethod
    def of(
        cls, kind: str | None, scale: tuple[int, int] | None, questions: Bodies | None
    ) -> "Asking":
        if questions and (kind or scale):
            raise InvalidInput("With `questions`, omit `kind` and `scale`: each has its own.")
        return cls(kind, scale, stated_questions(questions))


class Answered(NamedTuple):
    """What a file of answers holds."""

    questions: Questions | None
    """None is one choice."""
    collected: Collected
    pool: Pool
    layout: formats.Layout
    notes: list[str]


def aggregate_files(
    answers: Path,
    items: Path | None = None,
    options: ReadOptions = _NO_OPTIONS,
    *,
    questions: Bodies | None = None,
    kind: str | None = None,
    scale: tuple[int, int] | None = None,
    seed: int = 0,
    encoder: str | None = AUTO,
) -> Outcome:
    """`items` is a file or a folder of images. Without it, any items among the answers are used."""
    return work_out(
        index_files(answers, items, options, Asking.of(kind, scale, questions), seed, encoder)
    )


def index_files(
    answers: Path,
    items: Path | None,
    options: ReadOptions,
    asking: Asking,
    seed: int,
    encoder: str | None,
) -> Indexed:
    with TemporaryDirectory() as folder:
        found = read_answers(answers, options, asking, Path(folder), with_items=not items)
        return index_with(found, items, options, Path(folder), seed, encoder)


def read_answers(
    path: Path, options: ReadOptions, asking: Asking, scratch: Path, *, with_items: bool
) -> Answered:
    own, path = options if with_items else split(options)[0], _packed(path, scratch)
    kind, scale, stated = asking
    questions, ledger = (
        stated or formats.find_questions(path, path.name, own, kind, scale),
        Ledger(),
    )
    reading = _read(path, own, scratch, questions, expect_answers=True)
    pool = collect_items(reading, ledger, partial(_load_image, scratch)) if with_items else Pool()
    collected = collect_answers(reading, ledger, pool)
    if not (questions or kind or options.classes) and SEPARATOR in "".join(collected.label.names):
        # Only the first answers were looked at, and each of those has one class.
        return read_answers(path, options, Asking("multi"), scratch, with_items=with_items)
    notes = [*notes_of(reading, ledger), *formats.describe(None if stated else questions)]
    return Answered(questions, collected, pool, reading.layout, notes)


def index_with(
    found: Answered,
    items: Path | None,
    options: ReadOptions,
    scratch: Path,
    seed: int,
    encoder: str | None,
) -> Indexed:
    questions, collected, pool, _, notes = found
    if items:
        pool, more = _read_pool(items, split(options)[1], scratch, questions)
        notes = notes + more
    pool, idle = answered_or_shown(pool, collected)
    notes = list(dict.fromkeys(notes + idle))
    return index(collected, pool, questions or options.classes, seed, encoder, notes)


def notes_of(reading: Reading, ledger: Ledger) -> list[str]:
    return [*reading.layout.notes, *(tally.sentence() for tally in ledger.tallies(reading.place))]


def split(options: ReadOptions) -> tuple[ReadOptions, ReadOptions]:
    """The options for the answers, and those for the items."""
    return (
        ReadOptions(**options.model_dump(exclude=OF_ITEMS)),
        ReadOptions(**options.model_dump(include=OF_ITEMS | OF_BOTH)),
    )


def _read_pool(
    path: Path, options: ReadOptions, scratch: Path, questions: Questions | None
) -> tuple[Pool, list[str]]:
    """The items, whose images stay in `scratch`, and the notes on how they were read."""
    ledger = Ledger()
    try:
        reading = _read(_packed(path, scratch), options, scratch, questions, expect_answers=False)
        pool = collect_items(reading, ledger, partial(_load_image, scratch))
    except InvalidInput as error:
        raise InvalidInput(f"In the items: {error}") from None
    if not (pool.items or pool.predictions):
        raise InvalidInput(f"{path.name} holds no items.")
    return pool, notes_of(reading, ledger)


def _read(
    path: Path,
    options: ReadOptions,
    scratch: Path,
    questions: Questions | None,
    *,
    expect_answers: bool,
) -> Reading:
    def save_image(data: bytes) -> str:
        name = sha256(data).hexdigest()
        (scratch / name).write_bytes(data)
        return name

    return formats.read(
        path, path.name, options, save_image, expect_answers=expect_answers, questions=questions
    )


def _packed(path: Path, scratch: Path) -> Path:
    """A folder is read as an archive of it."""
    if path.is_dir():
        packed = Path(mkdtemp(dir=scratch), f"{path.resolve().name}.zip")
        formats.pack_folder(path, path := packed)
    return path


def _load_image(scratch: Path, name: str) -> bytes:
    if not (scratch / name).is_file():
        raise InvalidInput(f"The image {name!r:.80} is not among the files.")
    return (scratch / name).read_bytes()
