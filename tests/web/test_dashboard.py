"""The operator's and the reviewer's pages, in a browser."""

import csv

import pytest
from playwright.sync_api import expect
from tests.faults.servers import serving
from tests.support import eventually, texts, truth
from tests.web.support import (
    MARKUP,
    PHONE,
    add_pictures,
    assert_usable,
    choose_file,
    click,
    dashboard_link,
    give_name,
    go,
    heading,
    press,
    saved,
    shown,
    zipped,
)

from whoknows.client import Operator
from whoknows.model import load_model


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path()


def test_links_for_others_start_with_the_public_address(tmp_path, visit, monkeypatch):
    monkeypatch.setenv("WHOKNOWS_PUBLIC_URL", "https://labels.example/team/")
    with serving(tmp_path, worker=False) as service, Operator(service.url, service.token) as own:
        project = own.create_project("pets", ["cat", "dog"])
        page = visit(f"{service.url}/#token={service.token}&project={project.id}")
        go(page, "Labelers")
        for opener, kind in (("New invite link", "invite"), ("Add one person", "token")):
            click(page, opener)
            page.get_by_role("dialog").get_by_role("textbox").first.fill("ann")
            click(page, "Make link")
            link = page.get_by_role("textbox", name="Link").input_value()
            assert link.startswith(f"https://labels.example/team/label#{kind}=wk_")
            page.keyboard.press("Escape")
        page.close()


def test_from_signing_in_to_the_export_without_a_terminal(service, operator, visit):
    page = visit(f"{service.url}/#/new", failing=True)
    for token in ("wrong…", service.token):
        page.get_by_label("Operator’s token").fill(token)
        click(page, "Sign in")
        if token != service.token:
            expect(page.get_by_text("That is not the operator’s token")).to_be_visible()
            assert_usable(page)

    page.get_by_label("Name").fill("journey")
    page.get_by_label("Classes").fill("cat\ncat")
    click(page, "Create project")
    expect(page.get_by_role("alert")).to_contain_text("listed twice")
    page.get_by_label("Classes").fill("cat | It purrs\n\ndog\n")
    click(page, "Create project")

    rows = "".join(f"{item['id']},{item['text']},x\n" for item in texts(6))
    choose_file(page, "pets.csv", table := f"code,text,owner\n{rows}".encode())
    expect(page.get_by_role("combobox", name="code")).to_have_value("keep")
    page.get_by_role("combobox", name="code").select_option("id")
    expect(page.get_by_role("cell", name="i0", exact=True)).to_be_visible()
    project = operator.project("journey")
    assert (project.status().items, project.status().descriptions["cat"]) == (0, "It purrs")
    assert_usable(page)
    click(page, "Import 6 items")
    expect(heading(page, "Imported")).to_be_visible()
    choose_file(page, "pets.csv", table.replace(b"code", b"id"))
    expect(page.get_by_text("There is nothing to add.")).to_be_visible()

    go(page, "Labelers")
    click(page, "New invite link")
    click(page, "Make link")
    labeler = visit(page.get_by_role("textbox", name="Link").input_value())
    give_name(labeler, "day-shift")
    page.keyboard.press("Escape")
    go(page, "Overview")
    for _ in range(6):
        press(labeler, "1" if truth(shown(labeler)) == "cat" else "2")
    saved(labeler)
    expect(page.locator(".figure", has_text="Spent")).to_contain_text("6 answers")

    go(page, "Settings")
    page.get_by_label("Budget").fill("50")
    click(page, "Save")
    eventually(lambda: project.status().settings.budget == 50)
    click(page, "Edit dog")
    page.get_by_role("dialog").get_by_label("Name").fill("hound")
    click(page, "Save class")
    expect(page.get_by_role("cell", name="hound", exact=True)).to_be_visible()
    assert project.wait().settings.budget == 50

    go(page, "Export")
    with download(page, "Download labels").open(encoding="utf-8-sig") as file:
        labels = {row["item"]: row["label"] for row in csv.DictReader(file)}
    assert labels == {f"i{n}": "hound" if n % 2 else "cat" for n in range(6)}
    assert set(load_model(download(page, "Download model").read_bytes()).classes_) == {
        "cat",
        "hound",
    }


def test_html_named_png_is_refused(service, operator, visit):
    project = operator.create_project("pictures", ["cat", "dog"])
    page = visit(dashboard_link(project, service))
    page.get_by_role("link", name="Import a file").click()
    choose_file(page, "pictures.zip", zipped({"cat.png": "<html><script>alert(1)</script>"}))
    expect(page.locator(".card .callout.bad").first).to_contain_text("cat.png")
    expect(page.get_by_role("button", name="Import")).to_have_count(0)
    assert project.status().items == 0


def test_lists_show_thumbnails(quiet, make_project, visit):
    add_pictures(quiet, project := make_project(0), 3)
    page = visit(dashboard_link(project, quiet))
    go(page, "Items")
    expect(page.locator("td img.loaded")).to_have_count(3)
    assert page.locator("td img").first.evaluate("image => image.naturalWidth") < 400


@pytest.fixture
def crowded(quiet, make_project, hire):
    """One labeler knows only the cats, and one knows everything. Names and texts hold markup."""
    items = [item | {"text": f"{item['text']} {MARKUP}"} for item in texts(80)]
    name = {"cat": "cat", "dog": MARKUP}
    project = make_project(items, classes=name.values(), model_settles=False)
    partial, expert = hire(project, MARKUP), hire(project, "expert")
    for _ in range(6):
        for query in partial.queries(8).queries:
            partial.answer(query, "cat" if truth(query.item.id) == "cat" else None)
        for query in expert.queries(8).queries:
            expert.answer(query, name[truth(query.item.id)])
        quiet.learn(project)
    for task in ("report", "map"):
        quiet.request("GET", f"/v1/projects/{project.id}/{task}?wait=0")
        quiet.run(task, project)
    return project


def test_the_overview_the_map_the_labelers_and_the_items(quiet, crowded, visit):
    status, (partial, _) = crowded.status(), crowded.labelers()
    page = visit(dashboard_link(crowded, quiet))
    expect(page.locator(".figure").first).to_contain_text(f"{status.settled} of 80")
    expect(page.locator(".features")).to_contain_text(status.features.summary)
    assert quiet.token not in page.url

    page.locator(".map-labelers button", has_text=partial.id).click()
    expect(heading(page, f"What {partial.id} knows")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text(f"B+, sure ({partial.sure_answers})")
    expect(page.locator(".legend")).to_contain_text(f"B−, not sure ({partial.dont_know})")
    assert_usable(page)
    stage = page.get_by_role("application")
    stage.press("ArrowRight")
    expect(page.locator(".tip")).to_contain_text(MARKUP)
    text = page.locator(".tip .item-summary").inner_text()
    stage.press("Enter")
    expect(page.get_by_role("dialog").locator(".item")).to_have_text(text)
    page.keyboard.press("Escape")

    go(page, "Labelers")
    click(page, "Pause expert")
    click(page, f"Exclude {partial.id}")
    expect(page.get_by_role("button", name="Include")).to_be_visible()
    expect(page.get_by_role("button", name="Resume expert")).to_be_visible()
    assert [member.excluded for member in crowded.labelers()] == [True, False]
    click(page, "expert")
    expect(page.locator(".matrix th[scope=row]")).to_have_text(["cat", MARKUP])
    assert_usable(page)
    page.keyboard.press("Escape")

    go(page, "Items")
    click(page, "Next")
    expect(page.get_by_text("31–60 of 80 items")).to_be_visible()
    answered = next(answer for answer in crowded.log() if answer.labeler == "expert").item
    page.get_by_label("Search").fill(f"no. {answered[1:]} <")
    expect(page.locator(".item-link")).to_have_count(1)
    page.locator(".item-link").click()
    expect(page.locator(".history")).to_contain_text("expert is sure of")
    page.get_by_role("dialog").get_by_label("Class").select_option("cat")
    click(page, "Set label")
    expect(page.get_by_text("The label is set.")).to_be_visible()
    assert crowded.item(answered).decisions[0].label == "cat"
    assert page.locator("b, img[src=x]").count() == 0

    phone = visit(dashboard_link(crowded, quiet), color_scheme="dark", **PHONE)
    for view, ready in [("Overview", ".key"), ("Labelers", ".interval"), ("Items", ".item-link")]:
        go(phone, view)
        expect(phone.locator(ready).first).to_be_visible()
        assert_usable(phone)


def test_a_reviewer_settles_the_queue_by_keyboard(quiet, make_project, hire, visit):
    project = make_project(3, strategy="crowd")
    labeler = hire(project, MARKUP)
    for query in labeler.queries(3).queries:
        labeler.answer(query, None)
    assert quiet.learn(project).in_review == 3
    token = project.add_labeler("judge", role="reviewer").token
    page = visit(f"{quiet.url}/review#token={token}")
    expect(page.locator(".history")).to_contain_text(f"{project.labelers()[0].id} didn’t know")
    assert token not in page.url
    assert_usable(page)

    later = press(page, "ArrowRight")
    slip = press(page, "1", "ArrowLeft")
    assert press(page, "2") == slip
    third = press(page, "1")
    assert press(page, "2") == later
    expect(heading(page, "Nothing to review")).to_be_visible()
    eventually(lambda: quiet.learn(project).in_review == 0)
    labels = {entry.item.id: entry.label for entry in project.items(source="review")}
    assert labels == {later: "dog", slip: "dog", third: "cat"}

    page = visit(f"{quiet.url}/#token={token}", failing=True)
    expect(page.get_by_text("That is not the operator’s token")).to_be_visible()


def test_a_failed_task_and_a_lost_connection_are_shown(quiet, make_project, visit):
    project = make_project(encoder="/no/such/folder")
    quiet.run("plan", project)
    quiet.run("embed", project)
    page = visit(dashboard_link(project, quiet), failing=True)
    expect(page.locator(".problems")).to_contain_text(project.status().errors["embed"])
    page.context.set_offline(True)
    expect(page.get_by_text("No connection")).to_be_visible()


def test_the_api_reference_lists_the_routes(quiet, visit):
    expect(visit(f"{quiet.url}/docs").get_by_text("Get Queries")).to_be_visible()
