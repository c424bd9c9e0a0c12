"""`whoknows report`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from whoknows.domain.units import percent
from whoknows_services.cli import questions
from whoknows_services.cli.common import (
    DEFAULT_URL,
    AsJson,
    ProjectName,
    Token,
    Url,
    open_project,
    plain,
    print_table,
)

if TYPE_CHECKING:
    from whoknows.domain.progress import Interval
    from whoknows.domain.questions import Value
    from whoknows.schemas.items import LabelledItem
    from whoknows.schemas.questions import QuestionLabel
    from whoknows.schemas.reports import LabelerReport, Report

# What fits a few screens. The JSON has the rest.
MOST_LABELERS, MOST_ROWS = 40, 10
TRAITS = {
    "misses": "share of classes missed",
    "extras": "extra ticks an item",
    "bias": "bias, in points",
    "noise": "noise, in points",
}
NOTHING = "-"
# One request waits 25 s, and a large project's first report can take longer.
WAITS = 4
METRICS = {"masi": " (MASI)", "interval": " (interval)"}
RULES = {
    "multi": "An answer is right, and two agree, where every class is the same.",
    "rating": "A rating is right, and two agree, within {:g}.",
}


def report(
    project: ProjectName,
    question: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the first that has a consensus.")
    ] = None,
    item: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Show one item's answers, and why each labeler got it."),
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Show how good each labeler is and where, how they agree, and which labels to doubt."""
    found = open_project(project, url, token)
    if item is not None:
        history = found.item(item)
        return typer.echo(history.model_dump_json(indent=2)) if as_json else _print_item(history)
    for _ in range(WAITS):
        if not (made := found.report(question=question)).stale:
            break
    if made.stale:
        cause = "; ".join(found.status().errors.values()) or "the workers are busy, or none runs"
        typer.echo(f"This report lacks the latest changes: {plain(cause)}.", err=True)
    if as_json:
        return typer.echo(made.model_dump_json(indent=2))
    status = found.status()
    if len(names := [each.name for each in status.questions]) > 1:
        typer.echo(plain(f"On {made.question}, of {', '.join(names)}. Choose with --question."))
    return print_report(made, selective=status.strategy == "crowd")


def print_questions(reports: Sequence["Report"]) -> None:
    print_table(
        ["question", "kind", "answers", "agreement", "alpha"],
        [
            (r.question, r.kind, f"{r.answers:,}", _percent(r.agreement), _number(r.alpha))
            for r in reports
        ],
    )


def print_report(report: "Report", *, selective: bool = False) -> None:
    """`selective` says that the items with several answers are no fair sample."""
    if not report.labelers:
        return typer.echo("There are no answers yet.")
    typer.echo(f"Answers: {report.answers:,}. Labelers: {len(report.labelers):,}.")
    if report.kind == "text":
        counts = [
            (a.id, f"{a.answers:,}", _number(a.seconds, 1), _marks(a)) for a in report.labelers
        ]
        return _section("Labelers", ["labeler", "answers", "seconds", ""], counts, MOST_LABELERS)
    if rule := RULES.get(report.kind):
        typer.echo(rule.format(report.tolerance))
    if report.agreement is not None:
        metric = METRICS.get(str(report.metric), "")
        typer.echo(
            f"Two sure answers on one item agree {percent(report.agreement)} of the time. "
            f"Krippendorff's alpha{metric}: {_number(report.alpha)}."
        )
        if selective:
            typer.echo("Both run low, as second opinions are mostly asked on doubtful answers.")
    labelers = sorted(report.labelers, key=lambda labeler: (not labeler.flagged, -labeler.answers))
    traits = list(dict.fromkeys(name for labeler in labelers for name in labeler.traits))
    header = ["labeler", "answers", "accuracy", "95% interval", "unsure", "agreement", "seconds"]
    _section(
        "Labelers",
        [*header, *(TRAITS.get(name, name) for name in traits), ""],
        [(*_standing(a), *(_number(a.traits.get(t)) for t in traits), _marks(a)) for a in labelers],
        MOST_LABELERS,
    )
    _section(
        "Areas and mistakes",
        ["labeler", "finding", "where"],
        [row for labeler in labelers for row in _remarks(labeler)],
        MOST_LABELERS,
    )
    columns = 5 if report.kind == "choice" else 4
    _section(
        "Pairs",
        ["labeler", "with", "items", "agreement", "Cohen's kappa"][:columns],
        [
            (p.first, p.second, f"{p.items:,}", _percent(p.agreement), _number(p.kappa))[:columns]
            for p in report.pairs
        ],
    )
    return _section(
        "Labels most likely to be wrong",
        ["item", "label", "from", "chance wrong", "perhaps", "answers"],
        [
            (
                s.item,
                _value(s.label),
                "import" if s.known else "crowd",
                _percent(s.doubt),
                _value(s.alternative),
                s.answers,
            )
            for s in report.suspects
        ],
    )


def _standing(labeler: "LabelerReport") -> Sequence[str]:
    return (
        labeler.id,
        f"{labeler.answers:,}",
        *(("trusted", NOTHING) if labeler.trusted else _interval(labeler.accuracy)),
        _percent(labeler.dont_know_rate),
        _percent(labeler.agreement),
        _number(labeler.seconds, 1),
    )


def _marks(labeler: "LabelerReport") -> str:
    return ", ".join(["flagged"] * labeler.flagged + ["excluded"] * labeler.excluded)


def _remarks(labeler: "LabelerReport") -> Iterator[Sequence[str]]:
    for kind, areas in (("strong in", labeler.strong), ("weak in", labeler.weak)):
        if areas:
            yield labeler.id, kind, "; ".join(f"{a.name} ({_percent(a.score)})" for a in areas)
    mistakes = [cell for cell in labeler.confusion if cell.truth != cell.label and cell.count > 2]
    if mistakes and not labeler.flagged:
        worst = max(mistakes, key=lambda cell: cell.count)
        yield (
            labeler.id,
            "confuses",
            f"says {worst.label} for {worst.truth} ({worst.count:,} times)",
        )


def _print_item(item: "LabelledItem") -> None:
    shown = [(name, f"{text:.500}") for name, text in questions.texts(item.item).items()]
    labels = [(name, _label(label)) for name, label in item.labels.items()]
    print_table(None, [("item", item.item.id), *shown, *labels, ("state", item.state)])
    rows = [
        (
            a.labeler,
            questions.said(a, " (guess)"),
            "undone" if a.undone else "excluded" if a.excluded else a.verdict or "",
            a.purpose.replace("_", " "),
            _number(a.why.informativeness if a.why else None),
            _percent(a.why.knows if a.why else None),
            _percent(a.why.reliability if a.why else None),
        )
        for a in item.answers
    ]
    header = ["labeler", "answer", "", "asked as", "informativeness", "knows", "reliability"]
    _section("Answers", header, rows, len(rows))
    decisions = [
        (f"{d.at:%Y-%m-%d %H:%M}", d.action, questions.values(d.labels), d.by or "the operator")
        for d in item.decisions
    ]
    _section("Decisions", ["when", "what", "label", "by"], decisions, len(decisions))


def _label(label: "QuestionLabel") -> str:
    if label.value is None:
        return NOTHING
    error = f" ± {label.error:.2g}" if label.error else ""
    confidence = "" if label.confidence is None else f"{_percent(label.confidence)}, "
    return f"{_value(label.value)}{error} ({confidence}{label.source})"


def _value(value: "Value | None") -> str:
    return NOTHING if value is None else questions.values({"": value})


def _section(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], most: int = MOST_ROWS
) -> None:
    if rows:
        more = f" ({most} of {len(rows):,}; the JSON report has all)" if len(rows) > most else ""
        typer.secho(f"\n{title}{more}", bold=True)
        print_table(header, rows[:most])


def _interval(estimate: "Interval | None") -> tuple[str, str]:
    if estimate is None:
        return NOTHING, "unchecked"
    return _percent(estimate.value), f"{_percent(estimate.low)} to {_percent(estimate.high)}"


def _percent(share: float | None) -> str:
    return NOTHING if share is None else percent(share, 0)


def _number(value: float | None, digits: int = 2) -> str:
    return NOTHING if value is None else f"{value:.{digits}f}"
