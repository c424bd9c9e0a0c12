"""Finds the browser. Run as a script, it says how to get one where there is none."""

import os
import shutil
from contextlib import contextmanager

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
ADVICE = (
    "No Chromium was found, so the pages cannot be tested in a browser. Install it "
    "(`apt-get install chromium`), or set CHROMIUM to the path of Chromium or Chrome."
)


def find():
    named = os.environ.get("CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else NAMES)), None)


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    if (path := find()) is None:
        raise FileNotFoundError(ADVICE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as it:
        yield it


if __name__ == "__main__" and find() is None:
    print(ADVICE)  # noqa: T201
