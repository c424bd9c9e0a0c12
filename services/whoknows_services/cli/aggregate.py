"""`whoknows aggregate`."""

from pathlib import Path
from typing import Annotated

import typer

from whoknows.domain.encoder import AUTO
from whoknows.errors import InvalidInput
from whoknows_services.cli import reading
from whoknows_services.cli.common import Encoder, plain
from whoknows_services.cli.export import save
from whoknows_services.cli.questions import questions_in
from whoknows_services.cli.report import print_questions, print_report


def aggregate(
    answers: Annotated[Path, typer.Option(help="A table of answers, or another tool's export.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The labels, as csv, jsonl, parquet or xlsx.")
    ],
    items: Annotated[
        Path | None, typer.Option(help="Texts, features or images, which improve the labels.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Save the whole report as JSON, with several questions by name."),
    ] = None,
    id: reading.Column = None,
    text: reading.Texts = None,
    field: reading.Fields = None,
    image: reading.Column = None,
    audio: reading.Column = None,
    label: reading.Column = None,
    question: reading.Questions = None,
    stated: reading.Stated = None,
    kind: reading.Kind = None,
    scale: reading.Scale = None,
    gold: reading.Column = None,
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
    encoder: Encoder = AUTO,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Turn answers that are already collected into labels and a report. It needs no server."""
    given = reading.read_options(locals())
    from pydantic_core import to_json

    from whoknows import formats
    from whoknows.aggregation import aggregate_files
    from whoknows.schemas.common import validated

    written_as = out.suffix[1:].lower() if out.suffix[1:].lower() in formats.WRITERS else "csv"
    _check_outputs([out, report], [answers, items, stated])
    options = validated(formats.ReadOptions, given)

    asked = questions_in(stated) if stated else None
    outcome = aggregate_files(
        answers, items, options, questions=asked, kind=kind, scale=scale, seed=seed, encoder=encoder
    )
    save(formats.write(written_as, outcome.table(written_as)), out)
    several = len(outcome.indexed.questions) > 1
    if report is not None:
        save([to_json(outcome.reports if several else outcome.report, indent=2)], report)
    for note in outcome.notes:
        typer.echo(reading.with_flags(note), err=True)
    if several:
        print_questions(list(outcome.reports.values()))
        typer.secho(f"\nOn {plain(outcome.report.question)} (--report saves all)", bold=True)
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
