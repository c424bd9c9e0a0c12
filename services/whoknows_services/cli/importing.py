"""`whoknows import`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whoknows.errors import InvalidInput
from whoknows_services.cli import reading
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


def import_file(
    project: ProjectName,
    file: Annotated[Path, typer.Argument(help="A table, another tool's export, or a folder.")],
    id: reading.Column = None,
    text: reading.Texts = None,
    field: reading.Fields = None,
    image: reading.Column = None,
    audio: reading.Column = None,
    label: reading.Column = None,
    gold: reading.Column = None,
    question: reading.Questions = None,
    labeler: reading.Column = None,
    wide: reading.Wide = None,
    prediction: reading.Prediction = None,
    confidence: reading.Confidence = None,
    model: reading.Model = None,
    features: reading.Features = None,
    keep: reading.Keep = None,
    categories: reading.Categories = None,
    classes: reading.Classes = None,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
    header: reading.Header = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
    encoding: reading.Encoding = None,
    quotes: reading.Quotes = None,
    labeler_prefix: Annotated[
        str | None, typer.Option(help="Put this before each labeler's name.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take the file's version of what differs.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how it is read.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a file's items, with its answers and predictions. All of it goes in, or none."""
    options = reading.read_options(locals())
    from whoknows.client.project import ImportFailed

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

        try:
            job = found.import_file(file, dry_run=dry_run, update=update, progress=show, **options)
        except ImportFailed as error:
            if error.job.new_labels:
                raise InvalidInput(f"{error} To add one: whoknows project add-class.") from None
            raise
        except KeyboardInterrupt:
            what = "The import" if check_at else "If the whole file had arrived, its import"
            goes_on = f"{what} goes on. Follow it with: whoknows status {found.id}"
            bar.console.out("A dry run adds nothing." if dry_run else goes_on, highlight=False)
            raise
    _report(job)


def _report(job: "Import") -> None:
    from whoknows.formats.names import listed

    if job.layout is not None:
        if job.dry_run:
            typer.echo(f"Read as {job.layout.format}:")
            print_table(["column", "role"], ((c.name, c.role) for c in job.layout.columns))
            for item in job.preview:
                typer.echo(f"  {plain(item.model_dump_json(exclude_none=True)):.160}")
        for note in job.layout.notes:
            typer.echo(reading.with_flags(note))
        known = [column.name for column in job.layout.columns if column.role == "label"]
        # The reader of a labels export has a note of its own on which labels count.
        if known and "labels export" not in job.layout.format:
            where = listed(known, 5)
            typer.echo(f"Rows with a value in {where} count as labelled; --keep sets that aside.")
    for tally in job.tallies:
        if tally.reason or (tally.unit != "items" and tally.fate == "existing"):
            typer.echo(plain(tally.sentence()))
    changed = {tally.unit for tally in job.tallies if tally.fate == "changed"} - {"predictions"}
    if changed and not job.update:
        typer.echo("To take the file's version of what changed, add --update.")
        if "answers" in changed:
            typer.echo("If its labelers are other people of the same names, add --labeler-prefix.")
    counts = {"answers": job.answers, "predictions": job.predictions}
    more = "".join(f" and {count:,} {unit}" for unit, count in counts.items() if count)
    existing = f"; {job.existing:,} were already there" if job.existing else ""
    typer.echo(f"{'Would add' if job.dry_run else 'Added'} {job.added:,} items{more}{existing}.")
