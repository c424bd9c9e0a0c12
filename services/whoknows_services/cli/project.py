"""`whoknows project`: the life of a project, its classes and its items."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from whoknows.domain.units import percent, plural
from whoknows.errors import InvalidInput
from whoknows_services.cli.common import (
    DEFAULT_URL,
    ProjectName,
    Token,
    Url,
    assignments,
    connect,
    open_project,
    print_table,
)
from whoknows_services.cli.questions import (
    FORMS,
    decision_of,
    label,
    question_of,
    questions_in,
    said,
    texts,
)

if TYPE_CHECKING:
    from whoknows.client import Operator

app = typer.Typer(help="Create, change and delete projects.", no_args_is_help=True)

Strategy = Annotated[str | None, typer.Option(help="crowd, eial, pial, inal, tral or rand.")]
Guidelines = Annotated[Path | None, typer.Option(help="A text file that labelers are shown.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting, as budget=500.")
]
Which = Annotated[str | None, typer.Option(help="Its question, where the project has several.")]
Items = Annotated[list[str], typer.Argument(metavar="ITEM...", help="Item ids.")]


@app.command()
def create(
    name: str,
    classes: Annotated[
        list[str] | None,
        typer.Option(help="The classes, with commas between, or the option once for each."),
    ] = None,
    question: Annotated[
        list[str] | None, typer.Option(help=f"In their place, once for each question: {FORMS}.")
    ] = None,
    questions_file: Annotated[
        Path | None,
        typer.Option("--questions", help="Or a JSON file of questions, as in the REST call."),
    ] = None,
    strategy: Strategy = None,
    guidelines: Guidelines = None,
    settings: Settings = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Create a project, and print its id."""
    if sum(map(bool, (classes, question, questions_file))) != 1:
        raise InvalidInput("give one of --classes, --question and --questions")
    asked = questions_in(questions_file) if questions_file else [*map(question_of, question or ())]
    names = classes[0].split(",") if classes and len(classes) == 1 else classes or None
    if names and len(names) == 1:
        raise InvalidInput(
            f"--classes {names[0]!r} is one class: put commas between two or more, as in a,b,c"
        )
    operator = connect(url, token)
    _check_unused(operator, name)
    changes = _changes(strategy, guidelines, settings)
    typer.echo(operator.create_project(name, names, questions=asked or None, **changes).id)


@app.command("list")
def list_projects(url: Url = DEFAULT_URL, token: Token = None) -> None:
    """List the projects."""
    rows = (
        (p.id, p.name, p.strategy, p.state, f"{p.items:,}", f"{p.settled:,}", f"{p.answers:,}")
        for p in connect(url, token).projects()
    )
    print_table(["id", "name", "strategy", "state", "items", "settled", "answers"], rows)


@app.command()
def edit(
    project: ProjectName,
    name: str | None = None,
    strategy: Strategy = None,
    guidelines: Guidelines = None,
    settings: Settings = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Change a project's name, strategy, guidelines or settings."""
    operator = connect(url, token)
    found = operator.project(project)
    if name is not None:
        _check_unused(operator, name, but=found.id)
    found.change(**{"name": name} | _changes(strategy, guidelines, settings))


@app.command()
def pause(project: ProjectName, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Hand out no more queries. Answers to open ones are still taken."""
    open_project(project, url, token).change(paused=True)


@app.command()
def resume(project: ProjectName, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Hand out queries again."""
    open_project(project, url, token).change(paused=False)


@app.command("continue")
def go_on(project: ProjectName, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Ask for more answers: lower stop_below to the next step that buys some."""
    step = open_project(project, url, token).go_on()
    typer.echo(
        f"stop_below is now {step.stop_below:g}: about {plural(step.answers, 'more answer')}, "
        f"after which the model's unchecked expectation is {percent(step.expected_accuracy)}."
    )


@app.command()
def delete(
    project: ProjectName,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Delete a project for good."""
    found = open_project(project, url, token)
    if not yes:
        typer.confirm(f"Delete {project} and its {found.status().answers:,} answers?", abort=True)
    found.delete()


@app.command()
def add_class(
    project: ProjectName,
    name: str,
    description: str = "",
    question: Which = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a class."""
    open_project(project, url, token).add_class(name, description, question=question)


@app.command()
def edit_class(
    project: ProjectName,
    name: str,
    rename_to: str | None = None,
    description: str | None = None,
    question: Which = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Rename or describe a class."""
    open_project(project, url, token).change_class(
        name, rename_to=rename_to, description=description, question=question
    )


@app.command()
def merge_classes(
    project: ProjectName,
    name: str,
    into: str,
    question: Which = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """End the class NAME, and count its answers as INTO."""
    open_project(project, url, token).merge_classes(name, into, question=question)


@app.command()
def remove_items(
    project: ProjectName, items: Items, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Take items out of the pool."""
    open_project(project, url, token).remove_items(items)


@app.command()
def review_queue(project: ProjectName, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """List the items in review with their answers, the most valuable first."""
    rows = (
        (
            *(entry.item.id, label(entry), entry.source),
            ", ".join(
                f"{a.labeler}: {said(a, ' (a guess)')}"
                for a in entry.answers
                if not (a.undone or a.excluded)
            ),
            next(iter(texts(entry.item).values()), "")[:80],
        )
        for entry in open_project(project, url, token).review_queue()
    )
    print_table(["item", "label", "source", "answers", "text"], rows)


@app.command()
def review(
    project: ProjectName,
    item: str,
    values: Annotated[
        list[str],
        typer.Argument(
            metavar="LABEL...", help="Or NAME=VALUE for each question. | joins classes."
        ),
    ],
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Decide an item's label."""
    found = open_project(project, url, token)
    found.review(item, decision_of(values, [each.name for each in found.status().questions]))


@app.command()
def reopen(project: ProjectName, items: Items, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Have labelers look at items again."""
    open_project(project, url, token).reopen(items)


def _check_unused(operator: "Operator", name: str, but: str | None = None) -> None:
    """Commands find a project by its name, so two of one name would be hard to reach."""
    for other in operator.projects():
        if other.name == name.strip() and other.id != but:
            raise InvalidInput(f"project {other.id} is already named {name!r}: choose another name")


def _changes(
    strategy: str | None, guidelines: Path | None, settings: list[str] | None
) -> dict[str, Any]:
    changes = {"strategy": strategy} | assignments(settings)
    if guidelines is not None:
        import chardet

        raw = guidelines.read_bytes()
        changes["guidelines"] = raw.decode(chardet.detect(raw)["encoding"] or "utf-8", "replace")
    return changes
