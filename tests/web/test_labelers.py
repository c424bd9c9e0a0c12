"""What the dashboard says of labelers, of their areas, and of the worker that works it out."""

import re

import pytest
from playwright.sync_api import expect
from tests.support import WORDS, eventually, truth
from tests.web.support import PHONE, click, come_back, dashboard_link, go

from whoknows.app.status import SILENT_SECONDS
from whoknows.store import keys


@pytest.fixture
def project(quiet, make_project, tmp_path):
    """Ann and Bob are right, and Dee answers without looking. No report is made yet."""
    project = make_project(60)
    rows = [f"i{n},{name},{truth(f'i{n}')}" for n in range(60) for name in ("ann", "bob")]
    rows += [f"i{n},dee,{('cat', 'dog')[n // 2 % 2]}" for n in range(60)]
    content = "\n".join(["item,labeler,label", *rows])
    quiet.request("POST", f"/v1/projects/{project.id}/imports?filename=a.csv", content=content)
    quiet.learn(project)
    return project


def report(quiet, project, page):
    quiet.learn(project)
    eventually(lambda: not project.report(wait=0).stale or quiet.run("report", project))
    eventually(lambda: not project.map(wait=0).stale or quiet.run("map", project))
    come_back(page)


def test_figures_are_awaited_and_a_flag_and_its_evidence_outlast_exclusion(quiet, project, visit):
    page = visit(dashboard_link(project, quiet))
    go(page, "Labelers")
    expect(page.get_by_text("Being worked out…")).to_have_count(4)
    dee = page.get_by_role("row").filter(has=page.get_by_role("button", name="dee", exact=True))
    expect(dee).to_contain_text("no better than chance")
    click(page, "Exclude dee")
    expect(dee).to_contain_text("excluded")
    report(quiet, project, page)
    expect(dee.locator(".interval")).to_be_visible()
    expect(dee).to_contain_text("no better than chance")
    click(page, "dee")
    expect(page.locator(".matrix tbody td")).to_have_text(["15"] * 4)
    page.keyboard.press("Escape")

    go(page, "Items")
    page.locator(".item-link").first.click()
    expect(page.locator(".history li", has_text="flagged")).to_contain_text("dee")
    page.keyboard.press("Escape")
    go(page, "Knowledge map")
    words = "|".join(WORDS["cat"] + WORDS["dog"])
    expect(page.locator(".gaps button").first).to_have_text(re.compile(f"^({words})"))


def test_long_names_keep_their_words_and_no_confusion_is_out_of_sight(quiet, project, visit):
    project.change_class("cat", rename_to="card_payment_wrong_exchange_rate")
    project.change_class("dog", rename_to="balance_not_updated_after_bank_transfer")
    for name in ("beneficiary_not_allowed", "wrong_amount_of_cash_received"):
        project.add_class(name)
    page = visit(dashboard_link(project, quiet), **PHONE)
    go(page, "Labelers")
    report(quiet, project, page)
    expect(page.locator(".interval")).to_have_count(3)
    click(page, "dee")
    confusion = page.locator("dialog .scroller")
    expect(confusion).to_contain_text("card_payment_wrong_exchange_rate")
    assert confusion.evaluate("table => table.scrollWidth <= table.clientWidth")
    broken = """names => names.flatMap((name) => [...name.childNodes]).filter((word) => {
      const range = new Range();
      range.selectNode(word);
      return word.data && range.getClientRects().length > 1;
    }).map((word) => word.data)"""
    assert confusion.locator("bdi").evaluate_all(broken) == []


def test_a_stopped_worker_is_shown(quiet, make_project, visit):
    project = make_project()
    stored = quiet.store.project(project.id)
    stored.redis.hincrby(stored.key(), "created_at", -2000 * SILENT_SECONDS)
    stored.redis.delete(keys.SWEPT_AT)
    page = visit(dashboard_link(project, quiet))
    expect(page.locator(".problems")).to_contain_text("No worker is running.")
    quiet.learn(project)
    come_back(page)
    expect(page.locator(".problems")).to_be_empty()
