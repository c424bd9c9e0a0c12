"""The examples in the docs, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from tests.support import texts

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert found
    return "\n".join(found)


@pytest.fixture
def run(service):
    def run(*command, **variables):
        known = {"WHOKNOWS_URL": service.url, "WHOKNOWS_ADMIN_TOKEN": service.token}
        result = subprocess.run(
            command, env=os.environ | known | variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_the_client_page(run, operator):
    run(sys.executable, "-c", blocks("docs/client.md", "python"))
    project = operator.project("Tickets")
    assert project.status().settled == 5
    project.delete()


def test_the_labelers_loop_in_curl(run, service, operator):
    project = operator.create_project("curl", ["billing", "bug"])
    project.add_items(texts(9))
    run(
        "sh",
        "-ec",
        blocks("docs/api.md", "sh"),
        URL=service.url,
        TOKEN=project.add_labeler("x").token,
    )
    status = project.status()
    assert (status.sure_answers, status.guesses, status.dont_know, status.skips) == (1, 1, 1, 1)


def test_the_questions_page(run, operator, tmp_path):
    command = f'whoknows() {{ "{sys.executable}" -m whoknows_services.cli "$@"; }}'
    run("sh", "-ec", f'cd "{tmp_path}"; {command}\n{blocks("docs/questions.md", "sh")}')
    made = {
        name: operator.project(name)
        for name in ("tickets", "moods", "replies", "faults", "answers")
    }
    moods = [item.labels["moods"].value for item in made["moods"].items(source="given")]
    assert moods == [["joy"], ["anger", "fear"]]
    assert [*next(made["answers"].items()).item.fields] == ["prompt", "response_a", "response_b"]
    for project in made.values():
        project.delete()


def test_a_model_beside_a_person(run):
    printed = run(sys.executable, ROOT / "examples/model_as_labeler.py")
    assert re.search(r"model: [1-9]\d* labels, [1-9]\d* don't know", printed)
    assert float(printed.split()[-1]) > 0.9


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
