"""Fields, their Markdown, and preferences, in a browser."""

from playwright.sync_api import expect
from tests.support import eventually
from tests.web.support import (
    MARKUP,
    PHONE,
    STARS,
    assert_usable,
    label_link,
    press,
    saved,
    shown,
    standing,
)

RICH = (
    f"**Bold** {MARKUP}\n[safe](https://a.test/) [unsafe](javascript:alert(1)) "
    f"![pixel](https://a.test/p.png)\n\n|{'wide|' * 30}\n|{'-|' * 30}\n\n```\n{'x' * 300}\n```"
)
# Names that JavaScript would sort by itself.
MODELS = ["20", "7"]
BETTER = {"name": "better", "kind": "choice", "classes": ["big", "small", "tie"]}
BETTER |= {"compares": MODELS}


def pairs(count):
    fields = {"prompt": "Say it.", "20": "By big", "7": "By small"}
    return [{"id": f"p{n}", "fields": fields} for n in range(count)]


def titles(page):
    return page.locator(".item-field > h2")


def sides(page):
    shown(page)
    return [text.removeprefix("By ") for text in page.locator(".pair .prose").all_inner_texts()]


def test_fields_are_markdown_in_their_order_and_html_stays_text(make_project, visit):
    item = {"id": "a", "text": "**plain**", "fields": {"z": RICH, "2": "two", MARKUP: "", "1": "x"}}
    page = visit(label_link(make_project([item], guidelines="Go by *tone*.")), **PHONE)
    expect(page.locator(".item strong")).to_have_text("Bold")
    expect(titles(page)).to_have_text(["z", "2", MARKUP, "1"])
    expect(page.locator(".item .text")).to_have_text("**plain**")
    expect(page.locator(".guidelines em")).to_have_text("tone")
    expect(page.locator(".markdown p").first).to_contain_text(MARKUP)
    links = page.locator(".item a")
    expect(links).to_have_text(["safe", "Image: pixel"])
    expect(links.first).to_have_attribute("target", "_blank")
    expect(links.first).to_have_attribute("rel", "noopener noreferrer")
    assert page.locator(".item :is(b, img)").count() == 0
    assert_usable(page)
    press(page, ".")
    assert page.locator(".item .prose").first.text_content() == RICH


def test_markdown_is_ready_ahead_and_is_asked_for_only_where_it_shows(make_project, visit):
    items = [{"id": f"m{n}", "fields": {"body": f"*{n}*"}} for n in range(8)]
    replies = []

    def listen(page):
        page.on("requestfinished", lambda r: r.url.endswith("/markdown") and replies.append(r))

    for project in (make_project(), make_project(items, markdown=False)):
        page = visit(label_link(project), prepare=listen)
        press(page, "1")
        saved(page)
    expect(page.locator(".prose").first).to_contain_text("*")
    assert not replies

    page = visit(label_link(make_project(items)), prepare=listen)
    eventually(lambda: page.title() and len(replies) == 4)
    page.route("**/markdown", lambda route: None)  # From here on, none arrives.
    for _ in range(3):
        press(page, "1")
        expect(page.locator(".item em")).to_have_text(shown(page)[1:])


def test_a_preference_is_blind_and_means_the_side_on_screen(make_project, visit):
    page = visit(label_link(project := make_project(pairs(24), questions=[BETTER])))
    expect(titles(page)).to_have_text(["prompt", "First", "Second"])
    expect(page.locator(".picker strong")).to_have_text(["First", "Second", "tie"])
    left, right = (side.bounding_box() for side in page.locator(".pair > *").all())
    assert (left["y"], left["x"] < right["x"]) == (right["y"], True)
    assert_usable(page)

    expected, orders = {}, set()
    for key, side in [("1", 0), ("ArrowLeft", 0), ("2", 1), ("ArrowRight", 1)] * 5:
        orders.add(tuple(order := sides(page)))
        expected[press(page, key)] = order[side]
    expect(page.locator(".last")).to_have_text("Last: Second")
    saved(page)
    page.keyboard.press("Shift+ArrowLeft")
    saved(page)
    order = sides(page)
    expected[press(page, "1")] = order[0]
    expected[press(page, "3")] = "tie"
    saved(page)
    assert len(orders) == 2  # Chance alone fails this twice in a million runs.
    assert {id: answer.label for id, answer in standing(project).items()} == expected


def test_names_show_where_another_question_speaks_of_one_and_stack_on_a_phone(make_project, visit):
    about = STARS | {"description": "How good is answer 7?"}
    page = visit(label_link(make_project(pairs(1), questions=[BETTER, about])), **PHONE)
    names = [{"big": "20", "small": "7"}[side] for side in sides(page)]
    expect(titles(page)).to_have_text(["prompt", *names])
    expect(page.locator(".picker strong")).to_have_text([*names, "tie"])
    upper, lower = (side.bounding_box() for side in page.locator(".pair > *").all())
    assert (upper["x"], upper["y"] < lower["y"]) == (lower["x"], True)
