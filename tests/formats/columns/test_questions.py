"""Known values, answers and predictions for several questions, and for each kind."""

import random

import pytest
from tests.formats.questions import ALL, QUALITY, TAGS, TOPIC, values

from whoknows.domain.questions import Questions, Text
from whoknows.errors import InvalidInput
from whoknows.formats import ForeignResponse, Ledger


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("ui|api", ["ui", "api"]),
        (" UI | docs ", ["ui", "docs"]),
        ("\"['ui', 'api']\"", ["ui", "api"]),
        ('"[""ui""]"', ["ui"]),
        ('"ui, api"', ["ui", "api"]),
        ("ui;api", ["ui", "api"]),
        ("[]", []),
        ("", None),
        ("NA", None),
    ],
)
def test_the_ways_to_write_several_classes(items, cell, value):
    [item] = items(f"text,labels\na,{cell}\n", questions=Questions([TAGS]))
    assert item.labels == (None if value is None else {"tags": value})


def test_a_choice_project_is_told_to_make_a_multi(items):
    with pytest.raises(InvalidInput, match=r"Row 2: .* multi question"):
        items("text,labels\na,bug|billing\n", questions=Questions([TOPIC]))


def test_columns_named_after_questions_are_known_and_never_shown(items):
    content = (
        "text;Topic;tags;quality;fix;gold\n"
        "a;Bug;ui;4,0;turn it off and on again;yes\nb;;;4.0;;\nc;;;;;\n"
    )
    first = {"topic": "bug", "tags": ["ui"], "quality": 4, "fix": "turn it off and on again"}
    assert [(i.labels, i.gold, i.fields, i.meta) for i in items(content, questions=ALL)] == [
        (first, True, None, None),
        ({"quality": 4}, False, None, None),
        (None, False, None, None),
    ]


def test_a_lone_choice_has_its_column_too(items):
    assert items("text,topic\na,bug\n", questions=Questions([TOPIC]))[0].label == "bug"


def test_gold_may_have_a_column_for_each_question(items):
    read = items("text,topic_gold,gold quality\na,bug,1\nb,,\n", questions=ALL)
    assert [(i.labels, i.gold) for i in read] == [
        ({"topic": "bug", "quality": 1}, True),
        (None, False),
    ]


def test_known_values_may_be_an_object_or_a_row_each(items):
    record = {"id": "1", "text": "a", "labels": {"tags": [], "quality": 2}}
    rows = "item,question,rating\n1,tags,[]\n2,quality,5\n1,quality,2\n"
    known = {"tags": [], "quality": 2}
    assert items([record], "a.jsonl", questions=ALL)[0].labels == known
    one = record | {"labels": {"topic": "bug"}}
    assert items([one], "a.jsonl", questions=Questions([TOPIC]))[0].labels == one["labels"]
    assert [i.labels for i in items(rows, questions=ALL)] == [known, {"quality": 5}]
    with pytest.raises(InvalidInput, match="Row 5: the item's true quality is both 2 and 3"):
        items(rows + "1,quality,3\n", questions=ALL)


def test_a_label_column_among_several_questions_needs_its_question(items):
    content = "text,label,quality\na,bug,3\n"
    with pytest.raises(InvalidInput, match="Which question is column 'label' about"):
        items("text,label\na,bug\n", questions=ALL)
    [item] = items(content, questions=ALL, question="topic")
    assert (item.labels, item.meta) == ({"topic": "bug"}, {"quality": "3"})


def test_a_question_may_be_named_like_the_items_text(items):
    questions = Questions([TOPIC, Text(name="comment")])
    [item] = items("id,comment\n1,the lamp broke after one week\n", questions=questions)
    assert (item.text, item.labels) == ("the lamp broke after one week", None)
    [item] = items("text,comment\na,the lamp broke after one week\n", questions=questions)
    assert (item.text, item.labels) == ("a", {"comment": "the lamp broke after one week"})


ANSWERS = {
    ("1", "ann"): {"topic": "bug", "tags": ["ui", "api"], "quality": 4},
    ("1", "bo"): {"topic": "billing", "tags": [], "quality": 1},
    ("2", "ann"): {"topic": "bug", "tags": ["docs"], "quality": 5},
    ("2", "bo"): {"topic": "bug", "tags": ["ui"], "quality": 3},
}


def cell(value):
    return ("|".join(value) or "[]") if isinstance(value, list) else str(value)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("naming", ["question", "what"])
def test_a_labelers_rows_on_one_item_are_one_answer(reading, naming, seed):
    rows = [f"{i},{w},{q},{cell(v)}" for (i, w), said in ANSWERS.items() for q, v in said.items()]
    random.Random(seed).shuffle(rows)
    read = reading("\n".join([f"item,labeler,{naming},rating", *rows]), questions=ALL)
    assert values(read) == ANSWERS
    assert not read.layout.has_items


def test_the_other_layouts_give_the_same_answers(reading):
    names = ["topic", "tags", "quality"]
    long = [",".join([*pair, *map(cell, said.values())]) for pair, said in ANSWERS.items()]
    assert (
        values(reading("\n".join(["item,labeler,topic,tags,quality", *long]), questions=ALL))
        == ANSWERS
    )
    rows = [
        f"{i},{q},{cell(ANSWERS[i, 'ann'][q])},{cell(ANSWERS[i, 'bo'][q])}"
        for q in names
        for i in "12"
    ]
    read = reading("\n".join(["item,question,ann,bo", *rows]), questions=ALL, wide=["ann", "bo"])
    assert values(read) == ANSWERS
    columns = {f"ann_{q}": ("ann", q) for q in names} | {f"{q} (bo)": ("bo", q) for q in names}
    rows = [",".join([i, *(cell(ANSWERS[i, w][q]) for w, q in columns.values())]) for i in "12"]
    content = "\n".join([",".join(["item", *columns]), *rows])
    assert values(reading(content, questions=ALL, wide=list(columns))) == ANSWERS


def test_wide_tables_of_one_kind_are_found(reading):
    ratings = reading("item,ann,bo\n1,4,5.0\n2,,1\n", questions=Questions([QUALITY]))
    assert [said["quality"] for said in values(ratings).values()] == [4, 5, 1]
    ticks = reading("id,text,ann,bo\n1,a,ui|api,ui\n2,b,[],docs\n", questions=Questions([TAGS]))
    assert [said["tags"] for said in values(ticks).values()] == [
        ["ui", "api"],
        ["ui"],
        [],
        ["docs"],
    ]
    both = reading(
        "id,text,rater1_topic,rater1_quality,rater2_topic\n1,a,bug,2,billing", questions=ALL
    )
    assert values(both) == {
        ("1", "rater1"): {"topic": "bug", "quality": 2},
        ("1", "rater2"): {"topic": "billing"},
    }


def test_a_blank_is_unknown_unless_the_question_is_optional(reading):
    [(_, answer)] = reading("item,labeler,topic,tags,fix\n1,ann,bug,,\n", questions=ALL).answers(
        Ledger()
    )
    assert answer.answers == {"topic": ForeignResponse("bug"), "tags": ForeignResponse(None, False)}


def test_a_second_row_on_one_question_is_left_out(reading, left_out):
    content = "item,labeler,question,rating\n1,ann,quality,4\n1,ann,quality,4\n1,ann,quality,5\n"
    assert values(read := reading(content, questions=ALL)) == {("1", "ann"): {"quality": 4}}
    assert list(left_out(read).values()) == [["row 3"], ["row 4"]]


def test_a_question_that_the_project_lacks_is_named(reading, left_out):
    content = "item,labeler,question,rating\n1,ann,quality,4\n1,ann,speed,2\n"
    with pytest.raises(InvalidInput, match=r"Row 3: there is no question 'speed'.*`question`"):
        values(reading(content, questions=ALL))
    read = reading(content, questions=Questions([QUALITY]), question="speed")
    assert values(read) == {("1", "ann"): {"quality": 2}}
    assert left_out(read) == {"it is about another question": ["row 2"]}
    with pytest.raises(InvalidInput, match="asks the questions 'quality', 'speed'"):
        reading(content, questions=Questions([TOPIC]))


def test_a_comment_is_the_answers_only_if_it_differs_within_an_item(reading):
    def read(*comments):
        rows = (f"1,{who},bug,{comment}\n" for who, comment in zip("abc", comments, strict=True))
        found = reading("item,labeler,label,comment\n" + "".join(rows))
        return [i.text for _, i in found.items(Ledger())], [
            a.comment for _, a in found.answers(Ledger())
        ]

    assert read("so rude", "so rude", "so rude") == (["so rude"], [None] * 3)
    assert read("", "cut off", "") == ([], [None, "cut off", None])
    assert read("hard", "cut off", "easy") == ([], ["hard", "cut off", "easy"])


def test_a_lone_answers_comment_is_not_the_text_of_an_item_that_has_one(reading):
    content = "item,labeler,quality,comment\n1,ann,4,it is too long to read\n"
    read = reading(content, questions=Questions([QUALITY]), fields=[])
    assert [a.comment for _, a in read.answers(Ledger())] == ["it is too long to read"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,ann,bo\n1,bug,bug\n", "Which question is column 'ann' about"),
        ("item,labeler,question,rating\n1,ann,speed,3\n", "asks the questions 'speed'"),
    ],
)
def test_answers_to_an_unknown_question_are_asked_about(reading, content, message):
    with pytest.raises(InvalidInput, match=message):
        reading(content, questions=ALL)


def test_predictions_go_by_question(reading):
    def predicted(content, **options):
        found = reading(content, questions=ALL, **options).predictions(Ledger())
        return [(p.model, p.question, p.label, p.confidence) for _, p in found]

    content = "id,text,gpt_tags,gpt_quality,gpt_quality.confidence\n1,a,ui|api,3.6,0.5\n"
    assert predicted(content, prediction=["gpt_tags", "gpt_quality"]) == [
        ("gpt", "tags", ["ui", "api"], None),
        ("gpt", "quality", 3.6, 0.5),
    ]
    one = [("guess", "topic", "bug", None)]
    assert predicted("id,guess\n1,bug\n", prediction="guess", question="topic") == one
    assert predicted("id,question,guess\n1,topic,bug\n", prediction="guess") == one


def test_a_multi_may_have_a_column_for_each_class(reading, items):
    questions = Questions([TAGS])
    read = items("x,UI,api,tags_docs\n1,1,0,1\n2,0,0,0\n3,,,\n", questions=questions)
    assert [item.labels for item in read] == [{"tags": ["ui", "docs"]}, {"tags": []}, None]
    assert [item.features for item in read] == [[1], [2], [3]]
    long = reading("id,rater_id,ui,api,docs\n1,ann,x,x,\n1,bo,0,0,0\n", questions=questions)
    assert [said["tags"] for said in values(long).values()] == [["ui", "api"], []]
    short = reading("text,ui,api\na,1,0\n", questions=questions)
    assert "'docs' has no column" in short.layout.notes[0]


def test_an_export_that_pandas_saved_again_gives_only_its_known_values(items):
    content = (
        ",item,text,topic,topic.source,topic.state\n0,a,x,bug,crowd,open\n1,b,y,bug,given,open"
    )
    assert [item.labels for item in items(content, questions=ALL)] == [None, {"topic": "bug"}]
