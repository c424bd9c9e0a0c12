"""Aggregating files, in any format that the service imports."""

from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from whoknows import formats
from whoknows.aggregation.collected import Pool, collect_answers, collect_items
from whoknows.aggregation.indexing import index
from whoknows.aggregation.outcome import Outcome, work_out
from whoknows.errors import InvalidInput
from whoknows.formats import ReadOptions

# With a file of items, these options speak of it. Those of the second group speak of both files.
OF_ITEMS = {"text", "image", "features", "categories", "keep", "gold"}
OF_BOTH = {"classes", "encoding", "decimal"}
_NO_OPTIONS = ReadOptions()


def aggregate_files(
    answers: Path,
    items: Path | None = None,
    options: ReadOptions = _NO_OPTIONS,
    *,
    seed: int = 0,
    encoder: str | None = None,
) -> Outcome:
    """`items` is a file or a folder of images. Without it, any items among the answers are used."""
    for_answers, for_items = split(options) if items else (options, options)
    reading = formats.read_answers(answers, answers.name, for_answers)
    collected = collect_answers(reading)
    with TemporaryDirectory() as folder:
        notes = reading.layout.notes
        pool = Pool() if items else collect_items(reading)
        # Images are saved only by a reading that is told where.
        if items or any(item.image and "/" not in item.image for item in pool.items):
            pool, more = read_pool(items or answers, for_items, Path(folder))
            notes = list(dict.fromkeys(notes + more))
        return work_out(index(collected, pool, options.classes, seed, encoder), pool, notes)


def split(options: ReadOptions) -> tuple[ReadOptions, ReadOptions]:
    """The options for the answers, and those for the items."""
    return (
        ReadOptions(**options.model_dump(exclude=OF_ITEMS)),
        ReadOptions(**options.model_dump(include=OF_ITEMS | OF_BOTH)),
    )


def read_pool(path: Path, options: ReadOptions, scratch: Path) -> tuple[Pool, list[str]]:
    """The items, whose images stay in `scratch`, and the notes on how they were read."""

    def save_image(data: bytes) -> str:
        name = sha256(data).hexdigest()
        (scratch / name).write_bytes(data)
        return name

    def load_image(name: str) -> bytes:
        if not (name.isalnum() and (scratch / name).is_file()):
            raise InvalidInput(f"The image {name!r:.80} is not in {path.name}.")
        return (scratch / name).read_bytes()

    if path.is_dir():
        formats.pack_folder(path, path := scratch / f"{path.resolve().name}.zip")
    try:
        reading = formats.read(path, path.name, options, save_image)
        pool = collect_items(reading, load_image)
    except InvalidInput as error:
        raise InvalidInput(f"In the items: {error}") from None
    if not pool.items:
        raise InvalidInput(f"{path.name} holds no items.")
    return pool, reading.layout.notes
