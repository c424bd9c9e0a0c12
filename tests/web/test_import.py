"""The import and export screens."""

import io
from codecs import BOM_UTF8

import openpyxl
import pytest
from playwright.sync_api import expect
from tests.support import eventually, exported
from tests.web.support import (
    MARKUP,
    assert_usable,
    choose_file,
    click,
    dashboard_link,
    go,
    heading,
    png,
    zipped,
)


@pytest.fixture
def project(operator):
    return operator.create_project("Café pets", ["cat", "dog"])


def import_page(visit, project, service, **options):
    page = visit(dashboard_link(project, service), **options)
    page.get_by_role("link", name="Import a file").click()
    return page


def tallies(page):
    return page.get_by_role("group", name="Every row of the file")


def test_each_question_has_a_menu(service, project, visit):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("June")):
        sheet.append(["id", "chosen", "rejected", "label"])
        sheet.append([1, "the cat sat on the mat", "there is a cat in here", MARKUP])
        sheet.append([2, None, None, "cat"])
    book.save(file := io.BytesIO())
    page = import_page(visit, project, service)
    choose_file(page, "pairs.xlsx", file.getvalue())

    expect(page.locator(".card > .callout.bad")).to_contain_text("Name one with “Sheet or table”.")
    page.get_by_role("combobox", name="Sheet or table").select_option("June")
    click(page, "Go on")
    for name in ("chosen", "rejected"):
        page.get_by_role("checkbox", name=name).check()
    assert_usable(page)
    click(page, "Go on")
    expect(page.locator(".card .badge")).to_have_text(MARKUP)
    click(page, "Add 1 class to the project")
    expect(tallies(page)).to_contain_text("There is nothing to show.row 3")

    page.get_by_role("combobox", name="label", exact=True).select_option("labeler")
    expect(page.locator(".card > .callout.bad")).to_contain_text("Name it with “Label”.")
    page.get_by_role("combobox", name="label", exact=True).select_option("label")
    previewed = tallies(page).inner_text()
    click(page, "Import 1 item")
    expect(heading(page, "Imported")).to_be_visible()
    assert tallies(page).inner_text() == previewed
    assert exported(project)[0]["label"] == MARKUP


def test_the_user_chooses_to_update_and_the_export_suits_excel(service, project, visit):
    page = import_page(visit, project, service)
    project.add_items([{"id": "a", "text": "purrs"}])
    choose_file(page, "a.csv", "id,text\na,très doux\n".encode())
    expect(page.get_by_text("There is nothing to add.")).to_be_visible()
    page.get_by_label("Take the file’s version").check()
    click(page, "Import 1 change")
    expect(heading(page, "Imported")).to_be_visible()
    go(page, "Export")
    with page.expect_download() as started:
        click(page, "Download labels")
    content = started.value.path().read_bytes()
    assert started.value.suggested_filename == "Café-pets-labels.csv"
    assert content.startswith(BOM_UTF8 + b"item,")
    assert "très doux".encode() in content


def test_images_have_thumbnails_and_a_bad_one_is_named(service, project, visit):
    page = import_page(visit, project, service)
    choose_file(page, "a.zip", zipped({"a.png": png(0), "b.png": png(99), "c.heic": b"ftypheic"}))
    expect(page.locator("td img.loaded")).to_have_count(2)
    expect(tallies(page)).to_contain_text("c.heic")
    choose_file(page, "one.png", png(50))
    click(page, "Import 1 item")
    expect(heading(page, "Imported")).to_be_visible()


def test_an_import_is_followed_through_a_cut_and_a_reload(quiet, make_project, visit):
    def jobs():
        return quiet.request("GET", f"/v1/projects/{project.id}/imports").json()

    def work():
        eventually(lambda: any(job["status"] == "queued" for job in jobs()))
        quiet.run("ingest", project)

    def lose_the_reply(route):
        quiet.request("POST", route.request.url, content=content)
        route.abort()

    project, content = make_project(0), b"text\npurrs\nbarks\n"
    page = import_page(visit, project, quiet, failing=True)
    choose_file(page, "pets.csv", content)
    work()
    page.route("**/imports?*dry_run=false*", lose_the_reply)
    click(page, "Import 2 items")
    waiting = page.locator(".card", has_text="pets.csv").get_by_text("Waiting for a worker…")
    expect(waiting).to_be_visible()
    page.reload()
    expect(waiting).to_be_visible()
    work()
    expect(page.get_by_text("2 items and 0 answers were added.")).to_be_visible()
    assert len(jobs()) == 2


def test_a_models_labels_are_imported_by_menu_and_shown_as_predictions(service, project, visit):
    page = import_page(visit, project, service)
    choose_file(page, "pets.csv", b"id,text,llm,p\na,it purrs,cat,0.9\nb,it barks,dog,80%\n")
    page.get_by_role("combobox", name="llm", exact=True).select_option("A model’s label")
    expect(tallies(page)).to_contain_text("Added: predictions")
    page.get_by_role("combobox", name="p", exact=True).select_option("That model’s confidence")
    click(page, "Import 2 items and 2 predictions")
    expect(page.get_by_text("2 items, 2 predictions and 0 answers were added.")).to_be_visible()

    go(page, "Labelers")
    expect(page.get_by_role("row").filter(has_text="llm")).to_contain_text("2 predictions")
    click(page, "llm")
    expect(page.get_by_role("dialog")).to_contain_text("Predictions")
    expect(page.get_by_role("button", name="Make them a link")).to_have_count(0)
    page.keyboard.press("Escape")
    go(page, "Items")
    page.get_by_role("row").filter(has_text="it barks").get_by_role("button").first.click()
    expect(page.locator(".history")).to_contain_text("llm predicted dog80% confident")
