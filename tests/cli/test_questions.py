import json

import pytest
from tests.support import QUESTIONS, cli, texts

from whoknows.client import Answer
from whoknows.errors import InvalidInput
from whoknows_services.cli.questions import question_of


def test_questions_are_asked_and_decided_at_a_terminal(quiet, hire, tmp_path):
    def run(*args):
        result = cli(*args, service=quiet.service)
        assert result.returncode == 0, result.stderr
        return result.stdout

    options = ["pet:choice:cat,dog", "tags:multi:young,loud,food", "fun:rating:-2..2", "note:text"]
    (file := tmp_path / "questions.json").write_text(json.dumps(QUESTIONS))
    run("project", "create", "typed", *(f"--question={option}" for option in options))
    run("project", "create", "filed", "--questions", file)
    project, filed = map(quiet.operator.project, ("typed", "filed"))
    assert project.status().questions == filed.status().questions

    project.add_items(texts(1))
    hire(project).work(lambda item: Answer(broken=True, comment="cut off"), limit=1)
    run("project", "review", "typed", "i0", "pet=cat", "tags=loud|young", "fun=-2")
    shown = run("report", "typed", "--item", "i0")
    assert 'flagged as broken, "cut off"' in shown
    assert "pet=cat; tags=young|loud; fun=-2" in shown


def test_a_preference_names_its_fields():
    found = question_of("better:compares:a,b,tie")
    assert (found["kind"], found["classes"][2:], found["compares"]) == (
        "choice",
        ["tie"],
        ["a", "b"],
    )


@pytest.mark.parametrize("option", ["a", "a:rating:1-5", "a:multi:x", "a:text:x", "a:span"])
def test_a_question_that_cannot_be_read_shows_the_forms(option):
    with pytest.raises(InvalidInput, match=r"NAME:rating:1\.\.5"):
        question_of(option)
