"""`whoknows aggregate`."""

from pathlib import Path
from typing import Annotated

import typer

from whoknows.errors import InvalidInput
from whoknows_services.cli.common import plain
from whoknows_services.cli.export import save
from whoknows_services.cli.importing import Column
from whoknows_services.cli.report import print_report

Columns = list[str] | None


def aggregate(
    answers: Annotated[Path, typer.Option(help="A table of answers, or another tool's export.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The labels, as csv, jsonl, parquet or xlsx.")
    ],
    items: Annotated[
        Path | None, typer.Option(help="Texts, features or images, which improve the labels.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Save the whole report, as JSON.")] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", help="Each class. Default: the labels given.")
    ] = None,
    id: Column = None,
    labeler: Column = None,
    label: Column = None,
    text: Column = None,
    feature: Annotated[Columns, typer.Option(metavar="COLUMN", help="One to learn from.")] = None,
    keep: Annotated[Columns, typer.Option(metavar="COLUMN", help="One to leave unused.")] = None,
    format: Annotated[str | None, typer.Option(help="Where the answers' name misleads.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The answers' Excel sheet.")] = None,
    header: Annotated[int | None, typer.Option(help="Their header's row, or 0 for none.")] = None,
    separator: Annotated[str | None, typer.Option(help="The character between cells.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252.")] = None,
    encoder: Annotated[str | None, typer.Option(help="A pretrained model for features.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Turn answers that are already collected into labels and a report. It needs no server."""
    from whoknows import formats
    from whoknows.aggregation import aggregate_files
    from whoknows.schemas.common import validated

    written_as = out.suffix[1:].lower() if out.suffix[1:].lower() in formats.WRITERS else "csv"
    _check_outputs([out, report], [answers, items])
    columns = {"id": id, "labeler": labeler, "label": label, "text": text}
    lists = {"classes": classes or [], "features": feature or [], "keep": keep or []}
    shape = {"format": format, "sheet": sheet, "header": header, "separator": separator}
    spelling = {"decimal": decimal, "encoding": encoding}
    options = validated(formats.ReadOptions, columns | lists | shape | spelling)

    outcome = aggregate_files(answers, items, options, seed=seed, encoder=encoder)
    save(formats.write(written_as, outcome.table()), out)
    if report is not None:
        save([outcome.report.model_dump_json(indent=2).encode()], report)
    for note in outcome.notes:
        typer.echo(plain(note), err=True)
    print_report(outcome.report)
    typer.echo(f"\nWrote {len(outcome.indexed.items):,} items to {plain(out)}.")


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work, so that neither it nor an input is lost."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InvalidInput(f"{path} is named twice, and would be overwritten")
        if path.is_dir() or not path.parent.is_dir():
            raise InvalidInput(f"{path} is not a file in a folder that exists")
        taken.add(path.resolve())
