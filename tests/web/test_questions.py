"""Answering questions of every kind, in a browser."""

import json

from playwright.sync_api import expect
from tests.support import texts
from tests.web.support import (
    EVERY_KIND,
    MOODS,
    PHONE,
    STARS,
    TOPIC,
    WHY,
    assert_usable,
    click,
    come_back,
    heading,
    label_link,
    press,
    responses,
    saved,
    shown,
    standing,
)

# Every key that means something to the page.
SHORTCUTS = "1 0 ? . / ! - 2"


def said(page, project):
    saved(page)
    return {id: responses(answer) for id, answer in standing(project).items()}


def question(page, name):
    return page.get_by_role("group", name=name, exact=True)


def chosen(page):
    return page.locator(".option[aria-pressed=true] strong")


def test_every_kind_on_one_screen_by_keyboard(make_project, visit):
    page = visit(label_link(project := make_project(questions=EVERY_KIND)))
    first = press(page, "2", "1", "2", "3", "2", "Enter", "4")
    page.keyboard.type(SHORTCUTS)
    press(page, "ArrowLeft", "Shift+ArrowLeft", "End", "Shift+Enter", "x")
    assert_usable(page)
    press(page, "Enter")
    expect(page.locator(".last")).to_contain_text("dog · calm, sad · 4")
    brief = press(page, "1", "0", "1", "Enter")
    unsure = press(page, "Space", "Space", "2", "Space", "Enter", "1", "Space", "5", "4", "Enter")
    assert said(page, project) == {
        first: {"topic": "dog", "moods": ["calm", "sad"], "stars": 4, "why": f"{SHORTCUTS}\nx"},
        brief: {"topic": "cat", "moods": [], "stars": 1, "why": (None,)},
        unsure: {"topic": (None,), "moods": (["glad"],), "stars": (5,), "why": (None,)},
    }
    guesses = standing(project)[unsure].answers
    assert (guesses["moods"].confidence, guesses["stars"].confidence) == (0.3, 0.85)


def test_a_missing_answer_is_pointed_out_on_a_phone(make_project, visit):
    page = visit(
        label_link(project := make_project(questions=EVERY_KIND)), color_scheme="dark", **PHONE
    )
    id = shown(page)
    click(page, "dog")
    click(page, "Send")
    expect(page.locator(".problem:visible")).to_have_count(2)
    expect(question(page, "moods").get_by_role("alert")).to_contain_text("needs an answer")
    assert_usable(page)
    click(page, "None of these")
    click(page, "3")
    assert not said(page, project)
    click(page, "Send")
    assert said(page, project) == {id: {"topic": "dog", "moods": [], "stars": 3, "why": (None,)}}


def test_a_short_scale_takes_one_key_and_a_long_one_a_number(make_project, visit):
    page = visit(label_link(project := make_project(questions=[STARS | {"scale": [1, 10]}])))
    expected = {press(page, "0"): {"stars": 10}, press(page, "3"): {"stars": 3}}
    assert said(page, project) == expected

    page = visit(label_link(project := make_project(questions=[STARS | {"scale": [-100, 100]}])))
    typed = press(page, "Enter", *"-420", "Enter")
    expect(page.get_by_text("Give a whole number from -100 to 100.")).to_be_visible()
    assert_usable(page)
    press(page, "Backspace", "Enter")
    zero = press(page, "0", "Enter")
    page.get_by_role("slider").focus()
    slid = press(page, "End", "ArrowLeft", "Enter")
    assert said(page, project) == {typed: {"stars": -42}, zero: {"stars": 0}, slid: {"stars": 99}}


def test_a_number_off_the_scale_is_not_dropped_from_an_optional_question(make_project, visit):
    size = STARS | {"scale": [0, 50], "required": False}
    page = visit(label_link(project := make_project(questions=[TOPIC, size])))
    id = press(page, "1", "5", "1", "Control+Enter")
    expect(page.get_by_text("Give a whole number from 0 to 50.")).to_be_visible()
    press(page, "5", "Enter")
    assert said(page, project) == {id: {"topic": "cat", "stars": 5}}


def test_many_classes_are_ticked_by_typing(make_project, visit):
    classes = [f"{a} {b}" for a in ("card", "cash", "wire") for b in ("fee", "lost", "late", "ok")]
    page = visit(label_link(project := make_project(questions=[MOODS | {"classes": classes}])))
    some = press(page, *"wire lo", "Enter", *"fee", "2", *"zebra", "Enter", "Escape")
    expect(page.locator(".ticked .badge")).to_have_text(["cash fee", "wire lost"])
    assert_usable(page)
    press(page, "Enter")
    none = press(page, "-")
    assert said(page, project) == {some: {"moods": ["cash fee", "wire lost"]}, none: {"moods": []}}


def test_a_lone_text_is_typed_at_once_and_can_be_unknown(make_project, visit):
    page = visit(label_link(project := make_project(questions=[WHY])))
    written = press(page, "Space", "Enter", "Backspace", *"It is 2", "Enter")
    unknown = press(page, "Escape", "Space", "Space")
    assert said(page, project) == {written: {"why": "It is 2"}, unknown: {"why": (None,)}}


def test_one_choice_takes_a_comment_and_the_flag(make_project, visit):
    page = visit(label_link(project := make_project()))
    commented = press(page, "/", *SHORTCUTS, "Enter", "1", "ArrowLeft")
    expect(page.get_by_label("Your comment")).to_have_value(SHORTCUTS)
    press(page, "2")
    broken = press(page, "Shift+!", *"cut off")
    assert_usable(page)
    press(page, "Enter")
    mistaken = press(page, "Shift+!", "Enter", "ArrowLeft", "1")
    saved(page)
    assert {id: (a.label, a.comment, a.broken) for id, a in standing(project).items()} == {
        commented: ("dog", SHORTCUTS, False),
        broken: (None, "cut off", True),
        mistaken: ("cat", None, False),
    }


def test_a_draft_outlives_a_reload_a_refusal_and_an_undo(make_project, visit):
    page = visit(label_link(project := make_project(1, questions=EVERY_KIND)), failing=True)

    def assert_kept():
        expect(chosen(page)).to_have_text(["dog", "glad", "4"])
        expect(page.get_by_role("textbox", name="why")).to_have_value("long")

    id = press(page, "2", "2", "Enter", "4", *"long")
    page.reload()
    assert_kept()
    error = json.dumps({"code": "invalid_input", "message": "answers.why: it will not do"})
    page.route("**/answer*", lambda route: route.fulfill(status=422, body=error), times=1)
    press(page, "Enter")
    expect(page.locator(".refusals")).to_contain_text("it will not do")
    assert_kept()
    click(page, "Dismiss")
    press(page, "Control+Enter")
    saved(page)
    page.keyboard.press("ArrowLeft")
    assert_kept()
    press(page, "ArrowDown", "ArrowDown", "5", "Enter")
    assert said(page, project) == {
        id: {"topic": "dog", "moods": ["glad"], "stars": 5, "why": "long"}
    }


def test_an_answer_is_finished_with_the_classes_that_it_began_with(make_project, visit):
    page = visit(label_link(project := make_project(questions=[MOODS, TOPIC])))
    begun = press(page, "2")
    project.change_class("glad", rename_to="happy", question="moods")
    project.change(guidelines="Glad is now happy.")
    come_back(page)
    expect(page.get_by_text("Glad is now happy.")).to_be_visible()
    press(page, "3", "Enter", "1")
    expect(page.get_by_role("dialog")).to_contain_text("New: happy")
    assert said(page, project) == {begun: {"moods": ["happy", "sad"], "topic": "cat"}}


def test_the_difficulty_is_asked_once_for_an_item(make_project, visit):
    page = visit(label_link(project := make_project(questions=[TOPIC, STARS], doubt="difficulty")))
    id = press(page, "Space", "1", "3", "Space", "2")
    assert said(page, project) == {id: {"topic": ("cat",), "stars": (2,)}}
    assert standing(project)[id].difficulty == 0.6


def test_practice_judges_each_question(make_project, visit):
    labels = {"topic": "cat", "moods": ["calm"], "stars": 4}
    gold = {"id": "g", "text": "purrs", "labels": labels, "gold": True}
    project = make_project([gold, *texts(2)], questions=[TOPIC, MOODS, STARS], practice=1)
    page = visit(label_link(project))
    press(page, "Space", "Space", "1", "Enter", "2")
    expect(heading(page, "Not quite")).to_be_visible()
    expect(page.locator(".feedback")).to_have_text(
        ["topic is cat. Good to say so", "moods is calm. Right", "stars is 4. Not quite"]
    )
