import json

import pytest

from whoknows.domain.classes import Class
from whoknows.domain.questions import Choice, Questions
from whoknows.errors import InvalidInput
from whoknows.formats import Ledger

PREFERENCE = Questions(
    [Choice(name="better", entries=[Class("A"), Class("B"), Class("tie")], compares=("x", "y"))]
)


def table(**columns):
    """Four rows, in which # stands for a word of the row's own."""
    rows = [
        [cell.replace("#", w) for cell in columns.values()] for w in ("red", "old", "big", "wet")
    ]
    return "\n".join("\t".join(row) for row in [list(columns), *rows]), "data.tsv"


PROSE = "the # cat sat on the mat"


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ({"prompt": "2+2, #?", "response_a": "#", "response_b": "not #"}, None),
        ({"prompt": "Which one?", "response": "The # one."}, None),
        ({"prompt": "# plus one", "response_a": "2", "response_b": "no"}, None),
        ({"subject": "A # cat", "body": PROSE}, None),
        ({"premise": PROSE, "claim": "a # cat"}, None),
        ({"context": "the cat sat on the mat", "question": "Who is #?"}, None),
        ({"original": PROSE, "rewrite": PROSE}, None),
        ({"sentence1": "a # cat", "sentence2": "a # dog"}, None),
        ({"prompt": PROSE, "chosen": PROSE, "rejected": PROSE}, ["prompt"]),
        ({"question": PROSE, "answer": PROSE, "explanation": PROSE}, ["question", "answer"]),
        ({"prompt": PROSE, "reference_answer": PROSE, "Reviewer Notes": PROSE}, ["prompt"]),
        ({"prompt": PROSE, "sent": "Mon, 4 Jan 2027 17:46:56 +0000 #"}, ["prompt"]),
        ({"prompt": PROSE, "page": "https://example.org/#", "team": "a b c d e f"}, ["prompt"]),
        ({"prompt": PROSE, "answer": "#", "label": "a # b c d e"}, ["prompt"]),
        ({"text": PROSE, "reply": PROSE}, ["text"]),
        ({"review": PROSE, "title": PROSE}, ["review"]),
    ],
)
def test_what_labelers_see_unasked(reading, columns, shown):
    read, shown = reading(*table(**columns)), shown or list(columns)
    _, item = next(read.items(Ledger()))
    cells = {name: columns[name].replace("#", "red") for name in shown}
    if shown[1:]:
        assert (item.text, list(item.fields.items())) == (None, list(cells.items()))
        assert all(repr(name) in read.layout.notes[0] for name in shown)
    else:
        assert (item.text, item.fields) == (cells[shown[0]], None)


def test_an_image_shows_a_pair_beside_it_and_nothing_else(items):
    image = "https://example.org/#.png"
    item, *_ = items(*table(image=image, caption=PROSE, answer_a="a # cat", answer_b="a # dog"))
    assert (list(item.fields), list(item.meta)) == (["answer_a", "answer_b"], ["caption"])


def test_a_surveys_numbered_answers_stay_features(reading):
    assert reading("answer1,answer2\nyes,no\nno,yes\n").layout.features == ["answer1", "answer2"]


def test_names_that_give_the_answer_away_are_asked_about(reading):
    with pytest.raises(InvalidInput, match=r"'chosen', 'rejected'\. Name each .* `field`"):
        reading(*table(chosen=PROSE, rejected=PROSE))


def test_the_option_names_the_fields_and_their_order(items):
    item, *_ = items(*table(prompt=PROSE, a="#", b="1"), field=["b", "a"])
    assert (item.text, list(item.fields.items())) == (None, [("b", "1"), ("a", "red")])
    assert list(item.meta) == ["prompt"]


def test_an_object_of_fields_is_read_as_such(items):
    record = {"id": "1", "fields": {"b": "two", "a": "one", "c": None}, "note": PROSE}
    [item] = items(json.dumps([record]), "a.json")
    assert (list(item.fields.items()), item.meta) == ([("b", "two"), ("a", "one")], {"note": PROSE})


def test_compared_fields_are_always_shown_and_may_name_the_winner(items):
    content = "text,X,Y,better\nsum,1,2,y\nsum,3,4,left\nsum,5,6,TIE\n"
    read = items(content, questions=PREFERENCE)
    assert (read[0].text, read[0].fields) == ("sum", {"x": "1", "y": "2"})
    assert [item.label for item in read] == ["B", "A", "tie"]
    assert len({item.id[:16] for item in read}) == 3


def test_a_projects_later_files_are_read_as_its_first_was(items):
    file = table(prompt=PROSE, Reply="#", story=PROSE)
    assert items(*file, fields=[])[0].fields is None
    assert list(items(*file, fields=["prompt", "reply"])[0].fields) == ["prompt", "reply"]


@pytest.mark.parametrize(
    "content",
    [
        "item,prompt,response_a,response_b,worker,label\n1,Say hi,hi,ho,ann,a\n1,Say hi,hi,ho,bo,b",
        "id,prompt,response_a,response_b,rater1,rater2\n1,Say hi,hi,ho,a,b",
        "HITId,WorkerId,Input.prompt,Input.response_a,Input.response_b,Answer.best\n"
        "1,ann,Say hi,hi,ho,a\n1,bo,Say hi,hi,ho,b",
    ],
)
def test_files_of_answers_have_fields_too(reading, said, content):
    [(_, item)] = (read := reading(content)).items(Ledger())
    assert item.fields == {"prompt": "Say hi", "response_a": "hi", "response_b": "ho"}
    assert [label for *_, label in said(read)] == ["a", "b"]
