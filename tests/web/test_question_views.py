"""Questions of every kind in review and in the dashboard."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect
from tests.support import eventually, truth
from tests.web.support import (
    EVERY_KIND,
    MARKUP,
    PHONE,
    WHY,
    assert_usable,
    choose_file,
    click,
    come_back,
    dashboard_link,
    go,
    heading,
    press,
    review_link,
    saved,
    shown,
)

from whoknows.schemas.answers import Answer

SAID = {"topic": "dog", "moods": ["calm", "sad"], "stars": 4, "why": MARKUP}


@pytest.fixture
def flagged(quiet, make_project, hire):
    """Three items, which Ann has answered and flagged as broken."""
    project = make_project(3, questions=EVERY_KIND)
    answers = {name: {"value": value, "sure": True} for name, value in SAID.items()}
    hire(project, "ann").work(lambda _: Answer(answers=answers, broken=True, comment="Cut off"), 3)
    assert quiet.learn(project).in_review == 3
    return project


def values(project, id):
    return {name: label.value for name, label in project.item(id).labels.items()}


def test_a_reviewer_sees_all_that_was_said_and_starts_from_the_consensus(flagged, visit):
    page = visit(review_link(flagged))
    stars = flagged.item(shown(page)).labels["stars"]
    expect(page.get_by_text("1 labeler flagged it as broken.")).to_be_visible()
    expect(page.locator(".responses dd")).to_have_text(["dog", "calm, sad", "4", MARKUP])
    expect(page.locator(".comment")).to_have_text("Cut off")
    expect(page.locator(".chances .meter")).to_have_count(3)
    rating = page.locator(".consensus strong").last.inner_text().split("±")
    assert list(map(float, rating)) == pytest.approx([stars.value, stars.error], abs=0.006)
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)
    assert_usable(page)

    accepted = press(page, "Enter")
    edited = press(page, "1", "3")
    saved(page)
    page.reload()
    assert press(page, "ArrowDown", "ArrowDown", "2", "Control+Enter") == edited
    reopened = shown(page)
    click(page, "Reopen")
    expect(heading(page, "Nothing to review")).to_be_visible()
    assert values(flagged, accepted) == SAID
    assert values(flagged, edited) == SAID | {"topic": "cat", "moods": ["calm"], "stars": 2}
    assert [decision.action for decision in flagged.item(reopened).decisions] == ["reopen"]


def test_the_operator_removes_corrects_and_filters_on_a_phone(quiet, flagged, visit):
    page = visit(dashboard_link(flagged, quiet), **PHONE)
    go(page, "Review")
    removed = shown(page)
    assert_usable(page)
    click(page, "Remove")
    click(page, "Remove item")
    eventually(lambda: [entry.item.id for entry in flagged.items(state="removed")] == [removed])

    go(page, "Items")
    page.get_by_label("State").select_option("review")
    expect(page.locator(".item-id")).to_have_count(2)
    id = page.locator(".item-id").first.inner_text()
    page.locator(".item-link").first.click()
    page.get_by_text("Set its labels").click()
    click(page, "glad")
    assert_usable(page)
    click(page, "Decide")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert values(flagged, id)["moods"] == ["calm", "glad", "sad"]
    quiet.learn(flagged)
    page.get_by_label("State").select_option("")
    page.get_by_label("Label", exact=True).select_option(label="glad")
    # The learner may give the class to other items too.
    glad = [
        found.item.id for found in flagged.items() if "glad" in (found.labels["moods"].value or ())
    ]
    expect(page.locator(".item-id")).to_have_text(glad)
    expect(page.locator(".said").nth(glad.index(id)).locator("> span")).to_have_text(
        ["topic dog", "moods calm, glad, sad", "stars 4"]
    )


def test_a_project_is_made_with_every_kind_and_takes_a_file_of_fields(service, operator, visit):
    page = visit(f"{service.url}/#token={service.token}", failing=True)
    expect(page.get_by_role("combobox", name="Project")).to_be_visible()
    page.goto(f"{service.url}/#/new")
    page.get_by_label("Name").fill("every kind")
    asked = [
        ("preference", {"Column": "better", "One field": "a", "The other field": "b"}),
        ("choice", {"Column": "dropped"}),
        ("multi", {"Column": "faults", "Classes": "rude, wrong | It is untrue"}),
        ("rating", {"Column": "margin", "Lowest": "3", "Highest": "-3"}),
        ("text", {"Column": "why", "What labelers are asked": "Why so?"}),
    ]
    for _ in asked[1:]:
        click(page, "Add a question")
    for number, (kind, filled) in enumerate(asked, 1):
        group = page.get_by_role("group", name=f"Question {number}")
        group.get_by_label("Kind of question").select_option(kind)
        for label, value in filled.items():
            group.get_by_label(re.compile(f"^{label}")).fill(value)
    click(page, "Remove question 2")
    page.reload()
    click(page, "Create project")
    expect(page.get_by_role("alert")).to_contain_text("Question 3: scale: give its low end")
    assert_usable(page)
    page.get_by_label("Highest").fill("9")
    click(page, "Create project")

    expect(heading(page, "Import")).to_be_visible()
    choose_file(page, "pairs.csv", b"prompt,a,b,margin\nSay hello,Hello there,Go away,7\n")
    expect(page.locator(".lines > span")).to_have_text(
        ["prompt Say hello", "a Hello there", "b Go away"]
    )
    click(page, "Import 1 item")
    expect(heading(page, "Imported")).to_be_visible()
    go(page, "Settings")
    faults = page.locator(".card").filter(has=heading(page, "Classes of faults"))
    faults.get_by_role("button", name="Add a class").click()
    page.get_by_role("dialog").get_by_label("Name").fill("long")
    click(page, "Add")
    expect(faults.locator("tbody tr")).to_have_count(3)

    project = operator.project("every kind")
    better, faults, margin, why = project.wait().questions
    assert (better.compares, better.classes) == (("a", "b"), ["a", "b", "tie"])
    assert (faults.kind, faults.classes) == ("multi", ["rude", "wrong", "long"])
    assert (margin.scale, why.description, why.required) == ((3, 9), "Why so?", False)
    assert next(project.items()).labels["margin"].value == 7


def test_a_project_of_texts_shows_no_accuracy(quiet, make_project, hire, visit):
    hire(project := make_project(2, questions=[WHY])).work(lambda _: {"why": "So."}, 2)
    quiet.learn(project)
    page = visit(dashboard_link(project, quiet))
    expect(page.locator(".figure > .muted")).to_have_text(["Settled", "Spent"])
    expect(page.locator(".card h2")).to_have_text(["Questions", "Answers"])
    go(page, "Labelers")
    expect(page.get_by_role("button", name="labeler", exact=True)).to_be_visible()
    go(page, "Items")
    expect(page.locator(".item-id")).to_have_count(2)


def test_figures_and_the_map_are_of_the_chosen_question(quiet, make_project, visit):
    project = make_project(90, questions=EVERY_KIND)
    rows = [
        f"i{n},{name},{truth(f'i{n}')},{('calm', 'glad|sad')[n % 2]},{min(1 + n % 5 + bias, 5)}"
        for n in range(90)
        for name, bias in (("ann", 0), ("bob", 0), ("cy", 0), ("kind", 1))
    ]
    content = "\n".join(["item,labeler,topic,moods,stars", *rows])
    quiet.request("POST", f"/v1/projects/{project.id}/imports?filename=a.csv", content=content)
    status = quiet.learn(project)
    page = visit(dashboard_link(project, quiet))
    for question in status.questions[:3]:
        cells = page.get_by_role("row", name=question.name).get_by_role("cell")
        expect(cells.nth(2)).to_have_text(str(question.settled))
    page.get_by_label("Question", exact=True).select_option("stars")
    bars = page.locator(".card").filter(has=heading(page, "Balance of stars")).locator(".number")
    counts = status.questions[2].class_counts
    expect(bars).to_have_text([str(counts.get(str(n), 0)) for n in range(1, 6)])

    def made(task):
        read = partial(getattr(project, task), question="stars", wait=0)
        eventually(lambda: not read().stale or quiet.run(task, project))
        come_back(page)
        return read()

    bands = made("map").classes
    click(page, "Labels")
    expect(page.locator(".legend .key")).to_have_text(bands)
    assert_usable(page)
    go(page, "Labelers")
    report = made("report")
    expect(page.get_by_text(f"α {report.alpha:.2f}, interval")).to_be_visible()
    expect(page.get_by_text("Cohen")).to_have_count(0)
    click(page, "kind")
    expect(page.locator(".figure", has_text="Bias").locator("strong")).to_contain_text("+")
    expect(page.locator(".matrix")).to_have_count(0)
