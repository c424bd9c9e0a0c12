"""What commands share: reaching the service, and printing."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import typer

from whoknows.errors import InvalidInput

if TYPE_CHECKING:
    from rich.progress import Progress

    from whoknows.client import Operator, Project

DEFAULT_URL = "http://127.0.0.1:8000"
# At a terminal, a service that is down should be reported, not waited for.
PATIENCE = 3

Url = Annotated[str, typer.Option(envvar="WHOKNOWS_URL", help="The service's address.")]
Token = Annotated[
    str | None,
    typer.Option(envvar="WHOKNOWS_ADMIN_TOKEN", help="The operator's token, or a manager's."),
]
ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="The project's name or id.")]
Encoder = Annotated[
    str, typer.Option(help="A pretrained model for features: auto, none, a hub name or a folder.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def connect(url: str, token: str | None) -> "Operator":
    from whoknows.client import Operator
    from whoknows_services.local import folder

    # The token that `serve` keeps in its default folder never leaves this machine.
    if token is None and urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1"):
        token = folder.stored_token(folder.DEFAULT)
    if token is None:
        raise InvalidInput("set WHOKNOWS_ADMIN_TOKEN to the token that `whoknows serve` printed")
    return Operator(url, token, patience=PATIENCE)


def open_project(name: str, url: str, token: str | None) -> "Project":
    return connect(url, token).project(name)


def assignments(pairs: Sequence[str] | None) -> dict[str, Any]:
    """NAME=VALUE options, each value read as JSON where it is that."""
    values: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise InvalidInput(f"--set {pair}: write NAME=VALUE")
        values[name] = value
        with suppress(ValueError):
            values[name] = json.loads(value)
    return values


def plain(value: object) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in str(value))


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(plain(name))) for name in header or ())
    table = Table(*columns, box=None, pad_edge=False, show_header=header is not None)
    for row in rows:
        table.add_row(*(Text(plain(cell), overflow="fold") for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 1000
    console.print(table)


def progress_bar(*columns: Any) -> "Progress":
    """On a terminal only, and gone once the work is done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
