"""Markdown going in, and its elements coming out."""

from typing import Annotated

from pydantic import BaseModel, Field

from whoknows.domain import limits
from whoknows.schemas.common import Body


class Markdown(Body):
    texts: list[Annotated[str, Field(max_length=limits.TEXT_LENGTH)]] = Field(
        max_length=limits.FIELDS, examples=[["**Read** it all."]]
    )


class Element(BaseModel):
    tag: str = Field(description="As in HTML.")
    attributes: dict[str, str] = {}
    children: "list[Element | str]" = Field(default=[], description="A string is plain text.")


class Rendered(BaseModel):
    texts: list[list[Element | str] | None] = Field(
        description="Null for a text that is too deep or too slow to read. Show that as it is."
    )
