"""Markdown as a tree of elements. A page builds those one by one, and so never parses markup."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from whoknows.schemas.markdown import Element

Nodes: TypeAlias = list[Element | str]

# Of CPU, for one call. The longest field takes 0.16 s as prose, and a hostile 5 kB table 0.8 s.
SECONDS = 0.25
# The parser drops whatever lies 20 levels deep, and one list takes two.
DEPTH = 18
LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)


class _TooMuch(Exception):
    pass


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return LINK.match(url) is not None


def _guard(state: StateBlock | StateInline, *_: object) -> bool:
    """A rule that matches nothing. It is tried first, at every line and every mark."""
    if state.level >= DEPTH or time.thread_time() > state.env["deadline"]:
        raise _TooMuch
    return False


_parser = _Parser("commonmark", {"html": False, "breaks": True})
# An entity is HTML, which stays text. A link's definition would hide its line from labelers.
_parser.enable(["table", "strikethrough"]).disable(["entity", "reference"])
_parser.block.ruler.before("table", "guard", _guard, {"alt": ["paragraph", "blockquote", "list"]})
_parser.inline.ruler.before("text", "guard", _guard)


def render(texts: Sequence[str]) -> list[Nodes | None]:
    """A text that is too deep or too slow to read gives None. Short ones get their time first."""
    env = {"deadline": time.thread_time() + SECONDS}
    trees: dict[str, Nodes | None] = dict.fromkeys(texts)
    for text in sorted(trees, key=len):
        try:
            trees[text] = _nodes(iter(_parser.parse(text, env)), 0)
        except _TooMuch:
            continue
    return [trees[text] for text in texts]


def _nodes(tokens: Iterator[Token], depth: int) -> Nodes:
    """Takes tokens up to the one that closes the present element."""
    if depth > 2 * DEPTH:
        raise _TooMuch
    nodes: Nodes = []
    for token in tokens:
        if token.nesting < 0:
            break
        inside = _nodes(tokens if token.nesting else iter(token.children or ()), depth + 1)
        nodes += _shown(token, inside)
    return nodes


def _shown(token: Token, inside: Nodes) -> Nodes:
    if token.type == "inline" or token.hidden:
        return inside
    match token.type:
        case "text" | "text_special":
            return [token.content] if token.content else []
        case "code_inline":
            return [Element(tag="code", children=[token.content])]
        case "fence" | "code_block":
            return [Element(tag="pre", children=[token.content])]
        case "image":  # Fetching it would tell its host who labels what.
            words: Nodes = ["Image: ", *(inside or [str(token.attrs["src"])])]
            return [Element(tag="a", attributes={"href": str(token.attrs["src"])}, children=words)]
    attributes = {name: str(value) for name, value in token.attrs.items()}
    if "style" in attributes:  # A column's alignment. The pages' policy allows no inline style.
        attributes["data-align"] = attributes.pop("style").removeprefix("text-align:")
    return [Element(tag=token.tag, attributes=attributes, children=inside)]
