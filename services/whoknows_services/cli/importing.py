"""`whoknows import`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whoknows_services.cli.common import (
    DEFAULT_URL,
    ProjectName,
    Token,
    Url,
    open_project,
    plain,
    print_table,
    progress_bar,
)
from whoknows_services.cli.status import NO_WORKER

if TYPE_CHECKING:
    from whoknows.schemas.items import Import

# A worker that is up takes a job at once, and one that is starting within about this long.
QUEUED_SECONDS = 5

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column with this role.")]


def import_file(
    project: ProjectName,
    file: Annotated[Path, typer.Argument(help="A table, another tool's export, or a folder.")],
    id: Column = None,
    text: Column = None,
    image: Column = None,
    audio: Column = None,
    label: Column = None,
    gold: Column = None,
    labeler: Column = None,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that the learner reads.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column to carry to the export, and not to use."),
    ] = None,
    category: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A feature whose numbers are codes.")
    ] = None,
    format: Annotated[str | None, typer.Option(help="Where the file's name misleads.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The Excel sheet.")] = None,
    header: Annotated[int | None, typer.Option(help="The header's row, or 0 for none.")] = None,
    separator: Annotated[str | None, typer.Option(help="The character between cells.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252.")] = None,
    quotes: Annotated[
        bool | None, typer.Option("--quotes/--no-quotes", help="Whether quotes enclose cells.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how it is read.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a file's items, and its answers if it has any. All of it goes in, or none."""
    found = open_project(project, url, token)
    with progress_bar() as bar:
        task = bar.add_task("Uploading", total=None)
        check_at: float | None = None

        def show(job: "Import") -> None:
            nonlocal check_at
            check_at = check_at or time.monotonic() + QUEUED_SECONDS
            if job.status == "queued" and time.monotonic() >= check_at:
                check_at = time.monotonic() + QUEUED_SECONDS
                if found.status().needs_worker:
                    bar.console.out(f"Waiting for a worker: {NO_WORKER}.", highlight=False)
                    check_at = float("inf")
            doing = "Importing" if job.status == "running" else "Waiting for a worker"
            bar.update(task, description=doing, total=1, completed=job.progress)

        job = found.import_file(
            file,
            dry_run=dry_run,
            progress=show,
            id=id,
            text=text,
            image=image,
            audio=audio,
            label=label,
            gold=gold,
            labeler=labeler,
            features=feature,
            keep=keep,
            categories=category,
            quotes=quotes,
            format=format,
            sheet=sheet,
            header=header,
            separator=separator,
            decimal=decimal,
            encoding=encoding,
        )
    _report(job)


def _report(job: "Import") -> None:
    if job.layout is not None:
        if job.dry_run:
            typer.echo(f"Read as {job.layout.format}:")
            print_table(["column", "role"], ((c.name, c.role) for c in job.layout.columns))
            for item in job.preview:
                typer.echo(f"  {plain(item.model_dump_json(exclude_none=True)):.160}")
        for note in job.layout.notes:
            typer.echo(plain(note))
        known = [column.name for column in job.layout.columns if column.role == "label"]
        # The reader of a labels export has a note of its own on which labels count.
        if known and "labels export" not in job.layout.format:
            typer.echo(
                f"Rows with a value in {known[0]!r} count as labelled; --keep sets that aside."
            )
    answers = f" and {job.answers:,} answers" if job.answers else ""
    existing = f"; {job.existing:,} were already there" if job.existing else ""
    typer.echo(f"{'Would add' if job.dry_run else 'Added'} {job.added:,} items{answers}{existing}.")
