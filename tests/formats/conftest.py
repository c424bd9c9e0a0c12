import io
import itertools
import json
import zipfile

import pytest
from PIL import Image

from whoknows.formats import Ledger, ReadOptions, read


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Stores content as an upload is stored: under a name that tells nothing."""
    folder, numbers = tmp_path_factory.mktemp("uploads"), itertools.count()

    def store(content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = folder / f"upload{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return store


@pytest.fixture(scope="session")
def reading(stored):
    def open_reading(content, name="data.csv", **options):
        more = {
            n: options.pop(n) for n in ("expect_answers", "questions", "fields") if n in options
        }
        return read(stored(content), name, ReadOptions(**options), **more)

    return open_reading


@pytest.fixture(scope="session")
def items(reading):
    return lambda *file, **options: [item for _, item in reading(*file, **options).items(Ledger())]


@pytest.fixture(scope="session")
def said():
    """A reading's answers as (item, labeler, label)."""
    return lambda reading: [(a.item, a.labeler, a.label) for _, a in reading.answers(Ledger())]


@pytest.fixture(scope="session")
def left_out():
    """The first rows that a reading leaves out, by reason."""

    def rows(reading):
        ledger = Ledger()
        for part in (reading.items, reading.answers, reading.predictions):
            list(part(ledger))
        return {tally.reason: tally.rows for tally in ledger.tallies(reading.place)}

    return rows


@pytest.fixture(scope="session")
def zipped():
    def pack(files):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return out.getvalue()

    return pack


@pytest.fixture(scope="session")
def png():
    def draw(colour):
        out = io.BytesIO()
        Image.new("RGB", (8, 8), colour).save(out, "PNG")
        return out.getvalue()

    return draw
