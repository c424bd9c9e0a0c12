"""`whoknows status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from whoknows.domain.units import percent, plural
from whoknows_services.cli.common import (
    DEFAULT_URL,
    AsJson,
    ProjectName,
    Token,
    Url,
    open_project,
    print_table,
)

if TYPE_CHECKING:
    from whoknows.domain.progress import Interval
    from whoknows.schemas.projects import ProjectStatus
    from whoknows.schemas.questions import QuestionStatus

NO_WORKER = "none is running; unless one is just starting, run `whoknows worker`"
UNFINISHED = 3  # An error exits with 1, and a wrong option with 2.


def status(
    project: ProjectName,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for background work first.")] = False,
    until_done: Annotated[
        bool,
        typer.Option(
            "--until-done",
            help=f"Wait for the labelers too. Exits with {UNFINISHED} unless it is then finished.",
        ),
    ] = False,
    timeout: Annotated[float | None, typer.Option(min=0, help="The most seconds to wait.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Show how far a project has come, and how far it has to go."""
    found = open_project(project, url, token)
    waiting = found.wait_until_done if until_done else found.wait
    patience = () if timeout is None else (timeout,)
    state = waiting(*patience) if wait or until_done else found.status()
    if as_json:
        typer.echo(state.model_dump_json(indent=2))
    else:
        _show(state)
    if until_done and state.state != "finished":
        raise typer.Exit(UNFINISHED)


def _show(state: "ProjectStatus") -> None:
    print_table(None, _lines(state))
    several = len(state.questions) > 1
    if several:
        typer.echo()
        header = ["question", "kind", "settled", "open", "accuracy, by the check", "expected"]
        print_table(header, map(_question, state.questions))
    for question in state.questions:
        if question.accuracy is not None and (classes := question.class_accuracy.items()):
            typer.echo()
            rows = ((name, _interval(c.precision), _interval(c.recall)) for name, c in classes)
            print_table(
                [f"class of {question.name}" if several else "class", "precision", "recall"], rows
            )
    if any(step.answers for step in state.forecast):
        typer.echo("\nWhat more answers would buy, by the model's unchecked expectation:")
        rows = (
            (f"{step.stop_below:g}", f"{step.answers:,}", percent(step.expected_accuracy))
            for step in state.forecast
        )
        print_table(["stop below", "more answers", "expected accuracy"], rows)


def _question(q: "QuestionStatus") -> tuple[str, ...]:
    expected = "-" if q.expected_accuracy is None else f"{percent(q.expected_accuracy)}, unchecked"
    return q.name, q.kind, f"{q.settled:,}", f"{q.open:,}", _interval(q.accuracy), expected


def checked_accuracy(accuracy: "Interval | None") -> str:
    if accuracy is None:
        return "not checked"
    return f"{_interval(accuracy)}, by a check of {plural(accuracy.sample, 'item')}"


def expected_accuracy(share: float) -> str:
    return f"{percent(share)}, the model's own unchecked expectation"


def _interval(share: "Interval | None") -> str:
    if share is None:
        return "-"
    return f"{percent(share.value)} ({percent(share.low)} to {percent(share.high)})"


def _lines(s: "ProjectStatus") -> Iterator[tuple[str, str]]:
    yield "project", f"{s.name} ({s.id}), strategy {s.strategy}"
    yield "state", s.state.replace("_", " ")
    yield "next step", s.next_step
    unsettled = f"{s.in_review:,} in review, {s.unknown:,} unknown, {s.open:,} open"
    yield "items", f"{s.items:,}: {s.settled:,} settled, {unsettled}"
    guesses = f"{s.guesses:,} guess{'es' * (s.guesses != 1)}"
    kinds = f"{s.sure_answers:,} sure, {guesses}, {s.dont_know:,} don't know"
    yield "answers", f"{s.answers:,}: {kinds}"
    if s.predictions:
        yield "predictions", f"{s.predictions:,}"
    yield "verdicts", f"{s.accepted:,} accepted, {s.rejected:,} rejected"
    budget = "" if s.settings.budget is None else f" of {s.settings.budget:,.2f}"
    yield "spent", f"{s.spent:,.2f}{budget}"
    weakest = ", on the weakest question" if len(s.questions) > 1 else ""
    if any(question.kind != "text" for question in s.questions):
        yield "accuracy", checked_accuracy(s.accuracy) + (weakest if s.accuracy else "")
    if (target := s.settings.target_accuracy) is not None:
        proved = s.accuracy is not None and s.accuracy.low >= target
        yield "target", f"{percent(target)}, {'proved by the check' if proved else 'not proved'}"
    if s.expected_accuracy is not None:
        yield "expected", expected_accuracy(s.expected_accuracy) + weakest
    if s.answers_needed:
        yield "still needed", f"about {plural(s.answers_needed, 'answer')}"
    yield "features", s.features.summary
    yield "pending", f"{s.pending:,}"
    if s.needs_worker:
        yield "worker", NO_WORKER
    if s.import_error is not None:
        yield "last import failed", s.import_error
    for task, error in s.errors.items():
        yield f"{task} failed", error
    for id, error in s.webhook_errors.items():
        yield f"webhook {id} failed", error
