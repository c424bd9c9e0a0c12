"""What the pages' tests share."""

import io
import zipfile

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from tests.support import truth

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
MARKUP = '<img src=x onerror="alert(1)"><b>&amp;'

TOPIC = {"name": "topic", "kind": "choice", "classes": ["cat", "dog"]}
MOODS = {"name": "moods", "kind": "multi", "classes": ["calm", "glad", "sad"]}
STARS = {"name": "stars", "kind": "rating", "scale": [1, 5]}
WHY = {"name": "why", "kind": "text"}
EVERY_KIND = [TOPIC, MOODS, STARS, WHY]


def label_link(project, name="labeler"):
    return f"{project.session.url}/label#token={project.add_labeler(name).token}"


def dashboard_link(project, service):
    return f"{service.url}/#token={service.token}&project={project.id}"


def shown(page):
    """The id of the item on screen, once there is one."""
    return page.locator(".item-panel .item").get_attribute("data-item")


def press(page, *keys):
    """Presses keys on the item on screen, and returns its id."""
    id = shown(page)
    for key in keys:
        page.keyboard.press(key)
    return id


def saved(page):
    expect(page.locator(".saving")).to_have_text("Saved")


def standing(project):
    """The answers that count, by item."""
    answers = [answer for answer in project.log() if not answer.undone]
    assert len({(answer.item, answer.labeler) for answer in answers}) == len(answers)
    return {answer.item: answer for answer in answers}


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    click(page, "Start")


def choose_file(page, name, data):
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "", "buffer": data})


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(view)


def assert_usable(page):
    """No serious finding by axe, and nothing wider than the screen."""
    violations = Axe().run(page).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert not [(v["id"], node["html"], node["any"]) for v in serious for node in v["nodes"]]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def png(shade, size=400):
    Image.new("L", (size, size), shade).save(file := io.BytesIO(), "png")
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def add_pictures(quiet, project, count):
    data = zipped({f"{n}.png": png(20 * n) for n in range(count)})
    quiet.request("POST", f"/v1/projects/{project.id}/imports?filename=p.zip", content=data)
    assert quiet.learn(project).items == count


def come_back(page):
    """As when its tab is shown again, which has a page read everything anew."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def answer_all(quiet, project, labeler, decide=truth):
    """Has a labeler work until nothing is left for it, and returns the status."""
    while (reply := labeler.queries(50)).status != "done":
        for query in reply.queries:
            labeler.answer(query, decide(query.item.id))
        quiet.learn(project)
    return quiet.learn(project)


def in_review(quiet, project, labeler):
    """Puts every item in review, as its only labeler knows none of them."""
    status = answer_all(quiet, project, labeler, lambda id: None)
    assert status.in_review == status.items


def review_link(project, name="reviewer"):
    return f"{project.session.url}/review#token={project.add_labeler(name, role='reviewer').token}"


def responses(answer):
    """An answer's values by question. One that is not sure stands in a tuple."""
    given = answer.answers.items()
    return {name: r.value if r.sure else (r.value,) for name, r in given}
