"""Other tools' files, for several questions and for kinds other than a choice."""

import json
from xml.etree import ElementTree

import pytest
from tests.formats.questions import ALL, FIX, QUALITY, TAGS, TOPIC, values

from whoknows.domain.classes import Class
from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.domain.questions import Choice, Questions, Rating
from whoknows.errors import InvalidInput
from whoknows.formats import (
    ForeignAnswer,
    ForeignResponse,
    ItemRecord,
    Label,
    Ledger,
    Results,
    write_for_tool,
)

SAID = {"topic": "bug", "tags": ["ui", "api"], "quality": 4, "fix": "Restart it"}
DATA = {"prompt": "Say hi", "response_a": "hi", "response_b": "ho"}


def result(name, type, **value):
    return {"from_name": name, "to_name": "prompt", "type": type, "value": value}


RESULTS = [
    result("topic", "choices", choices=["bug"]),
    result("tags", "choices", choices=["ui", "api"]),
    result("quality", "rating", rating=4),
    result("fix", "textarea", text=["Restart it"]),
]


def task(*annotations, **more):
    done = [{"completed_by": at, "result": results} for at, results in enumerate(annotations, 1)]
    return json.dumps([{"id": 7, "data": DATA, "annotations": done, **more}]), "export.json"


def predicted(reading):
    return [(p.model, p.question, p.label, p.confidence) for _, p in reading.predictions(Ledger())]


def test_label_studio_has_a_result_for_each_question(reading):
    guess = {"model_version": "v1", "score": 0.5, "result": RESULTS[2:]}
    second = [result("quality", "number", number=2.0), result("comment", "textarea", text=["odd"])]
    read = reading(*task(RESULTS, second, predictions=[guess]), questions=ALL)
    assert values(read) == {("7", "1"): SAID, ("7", "2"): {"tags": [], "quality": 2}}
    assert [answer.comment for _, answer in read.answers(Ledger())] == [None, "odd"]
    assert [item.fields for _, item in read.items(Ledger())] == [DATA]
    assert predicted(read) == [("v1", "quality", 4, 0.5)]


@pytest.mark.parametrize("question", [TAGS, QUALITY, FIX])
def test_a_project_takes_its_own_question_and_notes_the_others(reading, question):
    read = reading(*task(RESULTS), questions=Questions([question]))
    assert values(read) == {("7", "1"): {question.name: SAID[question.name]}}
    assert any("No answers are read from 'topic'" in note for note in read.layout.notes)


def test_questions_with_other_names_are_asked_about(reading):
    file = task([result("stars", "rating", rating=4)])
    with pytest.raises(InvalidInput, match="The file asks 'stars', and the project 'topic'"):
        reading(*file, questions=ALL)
    assert values(reading(*file, questions=ALL, question="quality")) == {("7", "1"): {"quality": 4}}


def test_label_studios_pairwise_is_a_preference(reading, said):
    better = Choice(name="better", entries=[Class("A"), Class("B")], compares=(*DATA,)[1:])
    sides = ([result("pw", "pairwise", selected=side)] for side in ("right", "left"))
    assert said(reading(*task(*sides), questions=Questions([better]))) == [
        ("7", "1", "B"),
        ("7", "2", "A"),
    ]


def test_label_studios_flat_exports_wrap_their_values(reading):
    row = {"id": 7, "text": "a", "annotator": 1, "annotation_id": 1, **SAID}
    row |= {"tags": {"choices": SAID["tags"]}, "quality": [{"rating": 4}]}
    cells = (json.dumps(v) if isinstance(v, dict | list) else str(v) for v in row.values())
    csv = ",".join(row) + "\n" + ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)
    for file in ((json.dumps([row]), "min.json"), (csv, "flat.csv")):
        assert values(reading(*file, questions=ALL)) == {("7", "1"): SAID}


def test_argilla_has_fields_responses_and_suggestions(reading):
    fields = {"text": "a", "context": "b"}
    nested = {
        "id": "7",
        "fields": fields,
        "responses": {name: [{"value": value, "user_id": "u"}] for name, value in SAID.items()},
        "suggestions": {
            "tags": {"value": ["ui"], "score": [0.9], "agent": "gpt"},
            "quality": {"value": 3, "score": 0.5, "agent": "gpt"},
            "fix": {"value": "Wait", "score": None, "agent": "gpt"},
        },
    }
    flat = {"id": "7", **fields}
    for name, value in SAID.items():
        flat |= {f"{name}.responses": [value], f"{name}.responses.users": ["u"]}
    for name, suggestion in nested["suggestions"].items():
        flat |= {
            f"{name}.suggestion.{part}": v for part, v in suggestion.items() if part != "value"
        }
        flat[f"{name}.suggestion"] = suggestion["value"]
    for record in (flat, nested):
        read = reading(json.dumps([record]), "records.json", questions=ALL)
        assert values(read) == {("7", "u"): SAID}
        assert predicted(read) == [("gpt", "tags", ["ui"], None), ("gpt", "quality", 3, 0.5)]
    assert [item for _, item in read.items(Ledger())] == [Item("7", "a", fields={"context": "b"})]


def test_argillas_suggestions_to_other_questions_do_not_stop_one_choice(reading):
    suggestions = {"summary": {"value": "It broke"}, "kind": {"value": "bug"}}
    record = {"id": "7", "fields": {"text": "a"}, "responses": {}, "suggestions": suggestions}
    read = reading(json.dumps([record]), "records.json", questions=Questions([TOPIC]))
    assert predicted(read) == [("model", None, "bug", None)]


@pytest.mark.parametrize(
    ("file", "ticks"),
    [
        (("id,text,label,Comments\n1,a,ui#api,\n2,b,,\n", "ann.csv"), [["ui", "api"]]),
        (
            (
                [
                    {"id": n, "text": "a", "label": ["ui", "api"][:n], "Comments": []}
                    for n in (0, 2)
                ],
                "ann.jsonl",
            ),
            [["ui", "api"]],
        ),
        (
            (
                [
                    {"text": f"t{n}", "accept": ["ui", "api"][:n], "answer": "accept"}
                    for n in (0, 2)
                ],
                "ann.jsonl",
            ),
            [[], ["ui", "api"]],
        ),
        (
            (
                "HITId,WorkerId,Input.text,Answer.t.ui,Answer.t.api\nh,ann,a,true,true\n",
                "batch.csv",
            ),
            [["ui", "api"]],
        ),
    ],
)
def test_several_classes_in_doccano_prodigy_and_mturk(reading, file, ticks):
    assert [
        said["tags"] for said in values(reading(*file, questions=Questions([TAGS]))).values()
    ] == ticks


def test_prodigys_binary_passes_are_a_multi_once_every_class_was_asked(reading):
    verdicts = {"ui": "accept", "api": "reject", "docs": "accept"}
    rows = [{"text": "a", "_input_hash": 1, "label": c, "answer": v} for c, v in verdicts.items()]
    read = reading([*rows, rows[0] | {"_input_hash": 2}], "ann.jsonl", questions=Questions([TAGS]))
    assert values(read) == {("1", "ann"): {"tags": ["ui", "docs"]}}


def test_a_plain_list_of_labels_is_known_to_a_multi(items):
    [item] = items([{"text": "a", "label": ["ui", "api"]}], "a.jsonl", questions=Questions([TAGS]))
    assert item.labels == {"tags": ["ui", "api"]}


def test_a_platforms_gold_goes_by_question(reading):
    header = "INPUT:text,OUTPUT:topic,OUTPUT:quality,GOLDEN:quality,ASSIGNMENT:worker_id"
    read = reading(f"{header}\na,bug,4,5,ann\n", questions=ALL)
    assert list(values(read).values()) == [{"topic": "bug", "quality": 4}]
    assert [(i.labels, i.gold) for _, i in read.items(Ledger())] == [({"quality": 5}, True)]


QUESTIONS = Questions([*ALL, Rating(name="text", scale=(-50, 50), tolerance=5)])
FIELDS = {"the prompt": "Say hi", "item": "hi", "topic": "ho"}
ANSWERS = [
    ForeignAnswer(
        "a", "ann", answers={n: ForeignResponse(v) for n, v in SAID.items()}, comment="hm"
    ),
    ForeignAnswer(
        "a", "bo", answers={"tags": ForeignResponse([], False, 0.5), "text": ForeignResponse(0)}
    ),
    ForeignAnswer("a", "eve", answers={"topic": ForeignResponse(None, False)}, broken=True),
]
LABELS = [Label("bug", 1, "given"), Label([], 0.7, "crowd"), Label(3.6, 0.5, "crowd")]
LABELS += [Label("Restart it", None, "crowd"), Label(-7.2, 0.1, "model")]


def written(tool):
    record = ItemRecord(Item("a", fields=FIELDS, gold=True), LABELS, ANSWERS)
    return b"".join(
        write_for_tool(tool, Results(QUESTIONS, ItemSchema(fields=[*FIELDS]), [], [record]))
    )


def test_label_studios_tasks_read_back(reading):
    read = reading(written("label-studio"), "tasks.json", questions=QUESTIONS)
    assert [answer for _, answer in read.answers(Ledger())] == ANSWERS
    known = Item("a", fields=FIELDS, labels={"topic": "bug"}, gold=True)
    assert ([item for _, item in read.items(Ledger())], predicted(read)) == ([known], [])


def test_label_studios_config_fits_its_tasks():
    view, [task] = (
        ElementTree.fromstring(written("label-studio-config")),
        json.loads(written("label-studio")),
    )
    tags = {tag.get("name"): tag for tag in view if tag.get("name")}
    assert [task["data"][tag.get("value")[1:]] for tag in view.iter("Text")] == [*FIELDS.values()]
    results = [r for done in task["annotations"] + task["predictions"] for r in done["result"]]
    assert {r["type"] for r in results} == {"choices", "rating", "number", "textarea"}
    for r in results:
        assert (tags[r["from_name"]].tag.lower(), tags[r["to_name"]].tag) == (r["type"], "Text")


def test_argilla_gets_the_labels_as_suggestions():
    [record], settings = json.loads(written("argilla")), json.loads(written("argilla-settings"))
    assert list(record["fields"]) == [field["name"] for field in settings["fields"]]
    assert list(record["fields"]) == ["the prompt", "item", "field.topic"]
    suggested = {name: suggestion["value"] for name, suggestion in record["suggestions"].items()}
    assert suggested == {"topic": "bug", "quality": 4, "fix": "Restart it", "text": "-7"}


@pytest.mark.parametrize("tool", ["crowd-kit", "cleanlab-parquet"])
def test_the_peers_tables_take_one_choice(tool):
    with pytest.raises(InvalidInput, match="takes a project with one choice"):
        written(tool)
