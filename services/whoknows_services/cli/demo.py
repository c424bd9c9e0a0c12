"""`whoknows demo`: the service, a project of handwritten digits, and a simulated crowd."""

import os
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from whoknows.errors import NotFound, Unauthorized
from whoknows_services.cli.serve import local_service

# Seconds for an answer: slow enough to watch on the dashboard.
THINK = 0.7


def demo(
    data: Annotated[
        Path | None, typer.Option(help="Where to keep it. Default: a folder that is removed after.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Default: any free port.", show_default=False)
    ] = 0,
    exit: Annotated[bool, typer.Option("--exit", help="End after the summary.")] = False,
) -> None:
    """Watch a simulated crowd label handwritten digits to the end, then join in."""
    os.environ.setdefault("WHOKNOWS_LOG_LEVEL", "warning")  # The demo tells its own story.
    with ExitStack() as stack:
        data = data or Path(stack.enter_context(TemporaryDirectory(prefix="whoknows-demo-")))
        service = stack.enter_context(local_service(data, "127.0.0.1", port))
        typer.echo(f"whoknows is serving at {service.url}")

        from whoknows.client import Operator
        from whoknows_services.cli.digits import Digits

        digits = Digits(Operator(service.url, service.token))
        project = digits.project
        links = (
            f"Dashboard: {service.url}/#token={service.token}&project={project.id}\n"
            f"Join in:   {service.url}/label#invite={project.invite().token}"
        )
        if not exit:
            project.map()  # So that the dashboard opens with it.
            typer.echo(links)
        digits.finish(think=0.15 if exit else THINK)
        digits.print_summary()
        if exit:
            return
        project.map()
        typer.echo(f"\n{links}")
        typer.echo(f"By REST:   Authorization: Bearer {project.add_labeler('you').token}")
        typer.echo(f"Check it:  {service.url}/label#token={project.check(20).token}")
        typer.echo(
            "To have more to label, go on from the dashboard's overview. The crowd will too."
        )
        typer.echo("Press Ctrl-C to stop.")
        with suppress(
            NotFound, Unauthorized
        ):  # A visitor may delete the project, or a labeler's token.
            while True:
                time.sleep(1)
                if project.status().open:
                    digits.work(THINK)
        threading.Event().wait()
