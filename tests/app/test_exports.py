"""Projects with fields and several questions go out and come back."""

import io

import pandas as pd
import pytest
from tests.support import exported

from whoknows.errors import InvalidInput
from whoknows.formats import WRITERS
from whoknows.schemas.items import Import

# Each is named like something else that the exports have.
QUESTIONS = [
    {"name": "source", "kind": "choice", "classes": ["web", "=mail"]},
    {"name": "text", "kind": "multi", "classes": ["ui", "api"]},
    {"name": "sure", "kind": "rating", "scale": [-2, 2]},
    {"name": "comment", "kind": "text"},
]
KNOWN = {"source": "=mail", "text": [], "sure": -1, "comment": "two\nlines"}
ITEMS = [
    {"id": "a", "fields": {"source": "+1", "body": "one"}, "labels": KNOWN, "gold": True},
    {"id": "b", "text": "two", "fields": {"body": "2"}, "labels": {"text": ["ui", "api"]}},
    {"id": "c", "fields": {"body": "three"}, "meta": {"broken": "no", "shop": "north"}},
]
ANSWERS = (
    "item,labeler,source,text,text.sure,text.confidence,sure,comment,answer.comment,answer.broken\n"
    "c,ann,web,ui|api,true,,2,fine,,\n"
    "c,bo,web,[],false,0.5,0,,too short,\n"
    "c,eve,,,false,,,,,true\n"
)


@pytest.fixture
def operator(quiet):
    return quiet.operator


@pytest.fixture
def load(quiet):
    def load(project, filename, content, status="done", **options):
        path, params = f"/v1/projects/{project.id}/imports", {"filename": filename, **options}
        body = content if isinstance(content, str) else b"".join(content)
        id = quiet.request("POST", path, params=params, content=body).json()["id"]
        quiet.run("ingest", project)
        job = Import(**quiet.request("GET", f"{path}/{id}").json())
        assert job.status == status, job.error
        return job

    return load


@pytest.fixture
def project(operator, load):
    project = operator.create_project("tickets", questions=QUESTIONS)
    project.add_items(ITEMS)
    assert load(project, "answers.csv", ANSWERS).answers == 3
    return project


def test_a_question_keeps_its_name_and_the_rest_gives_way(project):
    a, b, c = exported(project)
    assert list(a) == [
        *("item", "source", "source.confidence", "source.source", "source.state"),
        *("text", "text.confidence", "text.probabilities", "text.source", "text.state"),
        *("sure", "sure.confidence", "sure.error", "sure.source", "sure.state"),
        *("comment", "comment.source", "comment.state"),
        *("item.source", "settled", "state", "answers", "field.source", "body", "gold"),
        *("item.comment", "broken", "item.text", "meta.broken", "shop"),
    ]
    assert (a["text"], a["text.source"], b["text"], b["item.text"]) == (
        "",
        "given",
        "ui|api",
        "two",
    )
    assert (c["comment"], c["item.comment"], c["broken"]) == ("fine", "too short", "true")
    said = [(r["text"], r["text.sure"], r["answer.comment"]) for r in exported(project, "answers")]
    assert said == [("ui|api", "true", ""), ("[]", "false", "too short"), ("", "false", "")]
    table = pd.read_parquet(io.BytesIO(b"".join(project.export("labels", "parquet"))))
    assert [list(ticked) for ticked in table["text"][:2]] == [[], ["ui", "api"]]
    with pytest.raises(InvalidInput, match="one choice"):
        list(project.export("answers", "crowd-kit"))


def test_every_export_comes_back_whole(operator, project, load):
    def essence(project):
        items = [
            (
                i.item,
                i.gold,
                i.meta,
                {n: x.value for n, x in i.labels.items() if x.source == "given"},
            )
            for i in project.items()
        ]
        kept = {"item", "labeler", "answers", "comment", "broken"}
        return items, [answer.model_dump(include=kept) for answer in project.item("c").answers]

    wanted = essence(project)
    assert wanted[0][0][3] == KNOWN
    for format in (*WRITERS, "label-studio"):
        copy = operator.create_project("copy", questions=QUESTIONS)
        for what in ("labels", "answers"):
            name = f"{what}.{format if format in WRITERS else 'json'}"
            load(copy, name, project.export(what, format))
            again = load(project, name, project.export(what, format))
            assert {tally.fate for tally in again.tallies} <= {"existing", "left_out"}, format
        assert essence(copy) == wanted, format


def test_one_choice_gains_columns_only_with_its_first_comment(operator, load):
    project, copy = (operator.create_project("pets", ["cat", "dog"]) for _ in range(2))
    load(project, "a.csv", "id,text,comment,worker,label\na,purrs,old,ann,cat\n")
    assert list(exported(project)[0])[7:] == ["gold", "text", "comment"]
    assert list(exported(project, "answers")[0])[-1] == "excluded"
    load(project, "b.csv", "item,labeler,label,comment\na,bo,dog,cut off\na,eve,dog,\n")
    assert list(exported(project)[0].items())[8:] == [
        ("comment", "cut off"),
        ("broken", "false"),
        ("text", "purrs"),
        ("meta.comment", "old"),
    ]
    for what in ("labels", "answers"):
        load(copy, f"{what}.csv", project.export(what))
    assert copy.item("a").meta == {"comment": "old"}
    assert [answer.comment for answer in copy.item("a").answers] == [None, "cut off", None]


def test_a_file_adds_to_an_items_fields_and_known_values(project, load):
    load(project, "more.csv", "id,body,sure\nb,,1\na,uno,\n", update=True)
    a, b = project.item("a"), project.item("b")
    assert a.item.fields == {"source": "+1", "body": "uno"}
    assert [b.labels[name].value for name in ("text", "sure")] == [["ui", "api"], 1]


def test_every_class_that_a_multi_lacks_is_named(operator, load):
    project = operator.create_project("tags", questions=QUESTIONS[1:2])
    job = load(project, "a.csv", "body,labels\na,ui|docs\nb,api\nc,cli\n", "failed")
    assert (job.new_labels, project.status().items) == (["docs", "cli"], 0)
