"""Markdown as the service renders it. These need no browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.web.support import MARKUP

from whoknows.domain import limits
from whoknows_services.web.markdown import render

TAGS = {"p", "br", "hr", "em", "strong", "s", "code", "pre", "a", "blockquote", "ul", "ol", "li"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", *(f"h{n}" for n in range(1, 7))}
PIECES = [*"*_`[]()<>!#|-:\\\n a", "](", "![", "\n\n", "1. ", "```", "|-:|\n", "https://a.test"]
PIECES += ["javascript:", "data:image/png;", "//a.test", "<script>", "[a](", "&#106;"]


def walk(nodes):
    for node in nodes:
        yield node
        yield from () if isinstance(node, str) else walk(node.children)


def words(text):
    return "".join(node for node in walk(*render([text])) if isinstance(node, str))


def test_the_route_gives_tables_breaks_and_numbers(quiet, make_project):
    texts = ["a\n**b**", "|n|\n|-:|\n|`1`|", "3. c"]
    path = f"/v1/projects/{make_project(0).id}/markdown"
    lines, (table,), numbers = quiet.request("POST", path, json={"texts": texts}).json()["texts"]
    bold = {"tag": "strong", "children": ["b"]}
    assert lines == [{"tag": "p", "children": ["a", {"tag": "br"}, bold]}]
    code = {"tag": "code", "children": ["1"]}
    cell = {"tag": "td", "attributes": {"data-align": "right"}, "children": [code]}
    assert table["children"][1]["children"] == [{"tag": "tr", "children": [cell]}]
    item = {"tag": "li", "children": ["c"]}
    assert numbers == [{"tag": "ol", "attributes": {"start": "3"}, "children": [item]}]


@pytest.mark.parametrize(
    "text", [MARKUP, "<!-- a -->", "[a](javascript:alert(1))", "[a](/v1/me)", "[a]: https://a.test"]
)
def test_html_and_other_links_stay_text(text):
    assert words(text) == text


def test_an_image_becomes_a_link():
    ((paragraph,),) = render(["![a cat](https://a.test/cat.png)"])
    (link,) = paragraph.children
    assert (link.tag, link.attributes) == ("a", {"href": "https://a.test/cat.png"})
    assert link.children == ["Image: ", "a cat"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_gives_an_element_that_runs_or_fetches(text):
    for node in walk(render([text])[0] or ()):
        if not isinstance(node, str):
            assert node.tag in TAGS
            assert node.attributes.keys() <= {"href", "title", "start", "data-align"}
            assert node.attributes.get("href", "https://").startswith("https://")


@pytest.mark.parametrize(
    "hostile",
    ["> " * 30 + "lost", "*" * 500 + "a" + "*" * 500, "![" * (limits.TEXT_LENGTH // 2)],
    ids=["deep", "nested", "slow"],
)
def test_a_hostile_text_is_left_as_it_is_and_spares_the_others(hostile):
    left, spared = render([hostile, "fine"])
    assert left is None
    assert spared[0].children == ["fine"]
