"""`whoknows export`."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whoknows.errors import Unavailable
from whoknows_services.cli.common import (
    DEFAULT_URL,
    ProjectName,
    Token,
    Url,
    open_project,
    progress_bar,
)

# Long enough for the last answers of most projects, and short while labeling still goes on.
CATCH_UP_SECONDS = 15


class What(StrEnum):
    LABELS = "labels"
    ANSWERS = "answers"
    MODEL = "model"


def export(
    project: ProjectName,
    what: Annotated[What, typer.Argument()] = What.LABELS,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", dir_okay=False, help="Default: standard output.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, jsonl, parquet, xlsx, label-studio, label-studio-config, argilla, "
            "argilla-settings, crowd-kit or cleanlab. Default: by the ending of --out, or else csv."
        ),
    ] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Save the labels, the answers or the trained model."""
    found = open_project(project, url, token)
    try:
        found.wait(CATCH_UP_SECONDS)
    except Unavailable:
        typer.echo("Learning is still catching up, so the newest answers may not show.", err=True)
    format = format or (out and out.suffix[1:].lower()) or "csv"
    if format in ("crowd-kit", "cleanlab") and out and out.suffix.lower() == ".parquet":
        format += "-parquet"
    chunks = found.export(what, None if what == What.MODEL else format)
    if out is None:
        sys.stdout.buffer.writelines(chunks)
    else:
        save(chunks, out)


def save(chunks: Iterable[bytes], out: Path) -> None:
    """An earlier file stays as it was unless the whole of the new one arrives."""
    from rich.progress import FileSizeColumn, SpinnerColumn

    partial = out.with_name(f".{out.name}.partial")
    try:
        with partial.open("wb") as file, progress_bar(SpinnerColumn(), FileSizeColumn()) as bar:
            task = bar.add_task("", total=None)
            for chunk in chunks:
                bar.advance(task, file.write(chunk))
        partial.replace(out)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(out)
        raise
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            partial.unlink()
