"""The report, the map and the model of projects with questions of every kind."""

import csv
import io
import json
from itertools import product

import numpy as np
import pytest
from tests.app.test_question_plans import QUESTIONS, TOPICS, N, Work, truth
from tests.cli.test_aggregate import run
from tests.support import cli

from whoknows.app import mirror
from whoknows.errors import Conflict, InvalidInput
from whoknows.features.storage import pack, unpack
from whoknows.model import load_model


def answered(quiet, questions=QUESTIONS):
    """Both answer every item. Bob only guesses the size of the first six, and says why."""
    work, rows = Work(quiet, questions), []
    for n, name in product(range(N), ("ann", "bob")):
        row = {"item": str(n), "labeler": name, "seconds": 4, "comment": None}
        for question, response in work.honest(n)["answers"].items():
            row |= {question: response["value"], f"{question}.sure": True}
        if name == "bob" and n < 6 and "size" in row:
            row |= {"size.sure": False, "comment": "hard"}
        rows.append(json.dumps(row))
    work.call("POST", f"{work.path}/imports?filename=answers.jsonl", content="\n".join(rows))
    assert quiet.learn(work.project).answers == 2 * N
    return work.project


def made(quiet, project):
    project.report(wait=0), project.map(wait=0)
    quiet.run("report", project), quiet.run("map", project)


def test_each_question_has_its_own_report_and_map(quiet):
    project = answered(quiet, [QUESTIONS[3], *QUESTIONS[:3]])
    made(quiet, project)
    why, topic, tags, size = (project.report(question=q) for q in ("why", "topic", "TAGS", "size"))
    assert project.report() == topic
    assert [r.metric for r in (why, topic, tags, size)] == [None, "nominal", "masi", "interval"]
    assert [r.alpha for r in (why, topic, tags, size)] == [None, 1, 1, 1]
    assert (tags.question, tags.tolerance, size.tolerance) == ("tags", None, 0.5)
    assert [[a.guesses for a in r.labelers] for r in (topic, size)] == [[0, 0], [0, 6]]
    traits = [set(r.labelers[0].traits) for r in (topic, tags, size)]
    assert traits == [set(), {"misses", "extras"}, {"bias", "scale", "noise"}]
    assert all(r.labelers[0].accuracy.value > 0.8 for r in (topic, tags, size))

    shown = {q: project.map("bob", question=q) for q in ("topic", "tags", "size")}
    assert (shown["tags"].classes, shown["size"].classes) == (["old", "odd", "(none)"], [*"12345"])
    for name, colour in (("topic", str), ("size", str), ("tags", lambda v: [*v, "(none)"][0])):
        own = shown[name]
        assert [own.classes[k] for k in own.label] == [
            colour(truth(int(i))[name]) for i in own.item
        ]
    assert shown["topic"].labeler.b_minus == []
    assert {int(shown["size"].item[at]) for at in shown["size"].labeler.b_minus} == set(range(6))
    assert np.mean(shown["size"].labeler.knows) < np.mean(shown["topic"].labeler.knows)
    with pytest.raises(InvalidInput, match="there is no question 'sise'"):
        project.report(question="sise")

    printed = cli(
        "report", project.id, "--question", "size", "--url", quiet.url, "--token", quiet.token
    )
    assert "alpha (interval): 1.00" in printed.stdout
    assert "bias" in printed.stdout


def test_a_worker_that_did_not_plan_makes_the_same_report(quiet):
    project = answered(quiet)
    made(quiet, project)
    before = project.report(question="tags")
    project.change_labeler("bob", excluded=True)
    quiet.learn(project)
    mirror._mirrors.clear()
    made(quiet, project)
    after = project.report(question="tags")
    assert (after.stale, after.answers, after.alpha) == (False, N, None)
    assert after.labelers[1].accuracy == before.labelers[1].accuracy


def test_texts_alone_have_counts_and_times_and_no_model(quiet):
    project = answered(quiet, QUESTIONS[3:])
    made(quiet, project)
    report = project.report()
    assert (report.kind, report.answers, report.agreement) == ("text", 2 * N, None)
    assert [(a.answers, a.seconds, a.accuracy) for a in report.labelers] == [(N, 4, None)] * 2
    assert len(project.map().item) == N
    with pytest.raises(Conflict, match="only for texts"):
        project.predict(["rain"])


def test_the_downloaded_model_predicts_what_the_service_does(quiet):
    project, texts = answered(quiet), [" ".join(map(str, truth(n).values())) for n in range(6)]
    served, model = project.predict(texts), project.model()
    assert (served[0].label, model[-1].questions_) == (None, ["topic", "tags", "size"])
    for n, (own, row) in enumerate(zip(served, model.predict(texts), strict=True)):
        assert [label.value for label in own.labels.values()] == list(row)
        assert list(row) == [
            truth(n)["topic"],
            truth(n)["tags"],
            pytest.approx(truth(n)["size"], abs=1),
        ]
    details = model.predict(texts, details=True)[1]
    assert details["size"]["error"] == served[1].labels["size"].error
    assert not hasattr(model, "predict_proba")

    topic, tags, size = (project.model(question=name) for name in model[-1].questions_)
    assert (list(topic.classes_), list(tags.classes_)) == (TOPICS, ["old", "odd"])
    assert tags.predict_proba(texts)[1].tolist() == [
        *served[1].labels["tags"].probabilities.values()
    ]
    assert size.predict(texts).tolist() == [own.labels["size"].value for own in served]

    with unpack(b"".join(project.export("model", None)), "model") as parts:
        swapped = {f"0.{part}": parts[f"1.{part}"] for part in ("weights", "bias")}
        damaged = [swapped, {"0.classes": [0, 1]}, {"1.classes": [0, 9]}, {"questions": []}]
    for change in damaged:
        with pytest.raises(InvalidInput, match="damaged"):
            load_model(pack(parts | change))


def test_aggregating_the_answers_export_gives_the_labels_export(quiet, tmp_path):
    project, out = answered(quiet), tmp_path / "labels.csv"
    (answers := tmp_path / "answers.csv").write_bytes(b"".join(project.export("answers")))
    (asked := tmp_path / "questions.json").write_text(json.dumps(QUESTIONS))
    run("--answers", answers, "--out", out, "--questions", asked)
    exported, offline = (
        sorted(csv.DictReader(io.StringIO(data.decode())), key=lambda row: row["item"])
        for data in (b"".join(project.export()), out.read_bytes())
    )
    assert [*offline[0], "text"] == list(exported[0])
    for name in ("item", "topic", "tags", "why", "answers", "comment", "broken"):
        assert [row[name] for row in offline] == [row[name] for row in exported]


def test_to_leave_an_optional_question_out_is_not_to_be_unsure(quiet):
    work = Work(quiet, [QUESTIONS[0], QUESTIONS[2] | {"required": False}])

    def only_even(n):
        body = work.honest(n)
        return {"answers": {"topic": body["answers"]["topic"]}} if n % 2 else body

    work.answer(work.labeler("ann"), only_even)
    quiet.learn(work.project)
    made(quiet, work.project)
    even = sum(int(answer.item) % 2 == 0 for answer in work.project.log())
    (ann,) = work.project.report(question="size").labelers
    shown = work.project.map("ann", question="size")
    assert 0 < ann.answers == len(shown.labeler.b_plus) == sum(shown.answers) == even < 8
    assert (ann.dont_know_rate, shown.labeler.b_minus) == (0, [])
