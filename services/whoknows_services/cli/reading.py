"""The options that say how a file is read, and messages that name them as flags."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from whoknows.errors import InvalidInput, WhoknowsError
from whoknows_services.cli.common import plain


def _columns(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="COLUMN", help=help)


Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column with this role.")]
Texts = Annotated[list[str] | None, _columns("--text", "A column of text. Repeat it for several.")]
Fields = Annotated[list[str] | None, _columns("--field", "A column to show under its name.")]
Questions = Annotated[
    list[str] | None,
    typer.Option("--question", metavar="NAME", help="A question to read, if not all of them."),
]
Wide = Annotated[list[str] | None, _columns("--wide", "A column of one labeler's answers.")]
Features = Annotated[list[str] | None, _columns("--feature", "A column that the learner reads.")]
Keep = Annotated[list[str] | None, _columns("--keep", "A column to carry along, and not to use.")]
Categories = Annotated[list[str] | None, _columns("--category", "A feature that holds codes.")]
Classes = Annotated[list[str] | None, typer.Option("--class", help="A class. Repeat it for each.")]
Prediction = Annotated[list[str] | None, _columns("--prediction", "A column of a model's labels.")]
Confidence = Annotated[str | None, _columns("--confidence", "That model's confidence, 0 to 1.")]
Model = Annotated[str | None, typer.Option(help="That model's name, if not its column's.")]
Format = Annotated[str | None, typer.Option(help="Where the file's name misleads.")]
Sheet = Annotated[str | None, typer.Option(help="The Excel sheet, or the table in a ZIP.")]
Header = Annotated[int | None, typer.Option(help="The header's row, or 0 for none.")]
Separator = Annotated[str | None, typer.Option(help="The character between cells.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark.")]
Encoding = Annotated[str | None, typer.Option(help="Such as cp1252.")]
Quotes = Annotated[
    bool | None, typer.Option("--quotes/--no-quotes", help="Whether quotes enclose cells.")
]
Stated = Annotated[
    Path | None,
    typer.Option("--questions", help="A JSON file of the questions, as in the REST call."),
]
Kind = Annotated[
    str | None, typer.Option(help="choice, multi, rating or text, where the values mislead.")
]
Scale = Annotated[
    tuple[int, int] | None,
    typer.Option(metavar="LOW HIGH", help="A rating's scale. By default, what the values span."),
]

_FLAGS = {"features": "feature", "categories": "category", "classes": "class"}


class ReadsFiles(TyperCommand):
    """A command in which no option loses a value, and whose errors name options as flags."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InvalidInput(f"{option.opts[0]} is given {count} times, but takes one value")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except WhoknowsError as error:
            error.args = (with_flags(str(error)),)
            raise


def read_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that are `ReadOptions`, and were given."""
    from whoknows.formats import ReadOptions

    return {n: v for n in ReadOptions.model_fields if (v := arguments.get(n)) not in (None, [])}


def with_flags(message: str) -> str:
    from whoknows.formats import ReadOptions

    def flag(found: re.Match[str]) -> str:
        if found[1] not in (*ReadOptions.model_fields, "kind", "scale", "questions"):
            return found[0]
        return "--" + _FLAGS.get(found[1], found[1]).replace("_", "-")

    return re.sub(
        r"`(\w+)`", flag, plain(message).replace("set `quotes` to false", "use --no-quotes")
    )
