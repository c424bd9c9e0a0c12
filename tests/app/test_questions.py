"""Projects with several questions, from the request to the stored answer."""

from collections import Counter
from contextlib import ExitStack

import pytest
from tests.support import QUESTIONS, exported, texts, true_values

from whoknows.client import Answer, Labeler, Response
from whoknows.errors import Conflict, InvalidInput
from whoknows.store import plans

GOOD = {
    "pet": {"value": "cat", "sure": True},
    "tags": {"value": [], "sure": True},
    "fun": {"value": -2, "sure": True},
}


@pytest.fixture
def project(make_project):
    return make_project(6, classes=None, questions=QUESTIONS)


@pytest.fixture
def hire(quiet):
    """Its labelers can also send a body as it stands."""
    with ExitStack() as stack:

        def hire(project, name="labeler", **terms):
            token = project.add_labeler(name, **terms).token
            labeler = stack.enter_context(Labeler(quiet.url, token))
            labeler.put = lambda query, **body: quiet.request(
                "PUT", f"/v1/queries/{query.id}/answer", token, json=body
            )
            return labeler

        yield hire


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([{"name": "a", "kind": "rating"}], "needs `scale`"),
        ([{"name": "a", "kind": "rating", "scale": [5, 1]}], "low end"),
        ([{"name": "a", "kind": "text", "classes": ["x", "y"]}], "has no `classes`"),
        ([{"name": "a", "kind": "multi", "classes": ["x", "X|"]}], "joins classes"),
        ([{"name": "a", "kind": "multi", "classes": [*map(str, range(257))]}], "at most 256"),
        ([{"name": "a", "kind": "multi", "classes": ["x", "[]"]}], "read as a list"),
        ([{"name": "a", "kind": "rating", "scale": [1, 5], "tolerance": 4}], "spans the scale"),
        (
            [{"name": "a", "kind": "choice", "classes": ["y", "x"], "compares": ["x", "y"]}],
            "in their order",
        ),
        ([{"name": "a", "kind": "span"}], "kind"),
        ([{"name": "a", "kind": "text"}, {"name": "A", "kind": "text"}], "has that name"),
        ([{"name": "Item", "kind": "text"}], "every export"),
        ([{"name": "a", "kind": "text", "required": False}], "must be required"),
    ],
)
def test_questions_that_cannot_be_asked_are_refused(make_project, questions, cause):
    with pytest.raises(InvalidInput, match=cause):
        make_project(0, classes=None, questions=questions)


def test_the_papers_strategies_take_one_choice(make_project, project):
    assert make_project(0, None, questions=QUESTIONS[:1], strategy="eial").status().classes
    with pytest.raises(InvalidInput, match="take one question of the kind choice"):
        make_project(0, None, questions=QUESTIONS[1:2], strategy="eial")
    with pytest.raises(InvalidInput, match="take one question of the kind choice"):
        project.change(strategy="rand")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"answers": GOOD | {"age": GOOD["fun"]}}, "answers: there is no question 'age'"),
        ({"answers": {"pet": GOOD["pet"]}}, "answers.tags: it is missing"),
        ({"answers": GOOD | {"fun": {"value": 3, "sure": True}}}, "answers.fun: 3 is off the"),
        ({"answers": GOOD | {"fun": {"value": 0.5, "sure": True}}}, "answers.fun: give a whole"),
        (
            {"answers": GOOD | {"tags": {"value": ["loud"] * 2, "sure": True}}},
            "'loud' is ticked tw",
        ),
        ({"answers": GOOD | {"pet": {"value": "cow", "sure": True}}}, "answers.pet: label 'cow'"),
        ({"answers": GOOD | {"pet": {"value": None, "sure": True}}}, "answers.pet: a sure answer"),
        ({"answers": GOOD | {"PET": GOOD["pet"]}}, "named twice"),
        ({"answers": GOOD, "label": "cat"}, "label: with `answers`"),
        ({"label": "cat", "sure": True}, "label: the project has several questions"),
    ],
)
def test_a_bad_answer_names_its_cause_and_stores_nothing(project, hire, body, cause):
    labeler = hire(project)
    reply = labeler.put(labeler.queries().queries[0], **body)
    assert (reply.status_code, cause in reply.json()["message"]) == (422, True), reply.text
    assert project.status().answers == 0


def test_a_stranger_learns_nothing_of_the_questions(project, hire):
    labeler = hire(project)
    query = labeler.queries().queries[0]
    assert labeler.put(query, answers=GOOD).status_code == 200
    project.revoke_token("labeler")
    assert labeler.put(query, answers={"age": GOOD["fun"]}).status_code == 401


def test_an_answer_is_stored_once_at_one_price(project, hire):
    labeler = hire(project, price=0.5)
    first, second, third = labeler.queries(3).queries
    said = GOOD | {"note": {"value": 'a "quoted",\n\0 ]', "sure": True}}
    for _ in range(2):
        assert labeler.put(first, answers=said, comment="odd").status_code == 200
    assert labeler.put(first, answers=said).status_code == 409
    assert labeler.put(first, answers=GOOD, comment="odd").status_code == 409
    guess = Response(value=["food", "young"], sure=False, confidence=0.6)
    labeler.answer(second, Answer(answers=GOOD | {"tags": guess}))
    labeler.answer(third, None)

    status, (whole, partly, nothing) = project.status(), project.log()
    assert (status.sure_answers, status.guesses, status.dont_know, status.spent) == (1, 1, 1, 1.5)
    assert {n: r.value for n, r in whole.answers.items()} == {
        n: r["value"] for n, r in said.items()
    }
    assert (whole.comment, whole.label) == ("odd", None)
    assert (partly.answers["tags"].value, partly.answers["tags"].confidence) == (
        ["young", "food"],
        0.6,
    )
    assert [response.value for response in nothing.answers.values()] == [None] * 4
    ids = [query.item.id for query in (first, second, third)]
    for question, n_sure in (("pet", 2), ("tags", 1), (None, 1)):
        known = project.knowledge_base("labeler", question)
        assert (known.b_plus, known.b_minus) == (ids[:n_sure], ids[n_sure:])


def test_one_choice_takes_either_body(make_project, hire):
    labeler = hire(project := make_project())
    query = labeler.queries().queries[0]
    for body in ({"answers": {"label": GOOD["pet"]}}, {"label": "cat", "sure": True}):
        assert labeler.put(query, **body).status_code == 200
    assert [answer.label for answer in project.log()] == ["cat"]


def test_an_answer_keeps_the_classes_that_its_labeler_saw(project, hire):
    told, untold = hire(project, "told"), hire(project, "untold")
    told.me()
    queries = [labeler.queries().queries[0] for labeler in (told, untold)]
    project.change_class("loud", rename_to="noisy", question="tags")
    project.add_class("loud", question="tags")
    said = {"pet": "cat", "tags": ["loud"], "fun": 0}
    told.answer(queries[0], said)
    with pytest.raises(Conflict, match="has passed to another class"):
        untold.answer(queries[1], said)
    assert [answer.answers["tags"].value for answer in project.log()] == [["noisy"]]
    for question, cause in ((None, "name a question"), ("fun", "has no classes")):
        with pytest.raises(InvalidInput, match=cause):
            project.add_class("other", question=question)


def test_compared_fields_come_in_either_order_and_keep_their_texts(make_project, hire):
    better = {"name": "better", "kind": "choice", "classes": ["A", "B"], "compares": ["a", "b"]}
    fields = {"prompt": "why?", "a": "because", "b": "no idea"}
    items = [{"id": str(n), "fields": fields} for n in range(80)]
    project = make_project(items, None, questions=[better])
    with pytest.raises(InvalidInput, match="no field 'b'"):
        project.add_items([{"id": "half", "fields": {"a": "alone"}}])
    labeler = hire(project)
    assert labeler.queries(9).queries[-1].item.model_dump_json() == (
        labeler.queries(9).queries[-1].item.model_dump_json()
    )

    def the_left_one(item):
        assert (item.fields, next(iter(item.fields))) == (fields, "prompt")
        return list(item.fields)[1].upper()

    labeler.work(the_left_one, limit=80)
    # A fair coin is outside these bounds once in ten million times.
    assert 16 < Counter(answer.label for answer in project.log())["A"] < 64


def test_known_values_and_decisions_show_before_any_plan(project):
    known = {"pet": "dog", "tags": ["loud"], "fun": 1, "note": "given"}
    project.add_items([{"id": "known", "text": "barks", "labels": known}])
    with pytest.raises(InvalidInput, match=r"labels\.fun: it is missing"):
        project.review("i0", {"pet": "cat", "tags": []})
    project.review("i0", decided := {"pet": "cat", "tags": [], "fun": -2, "note": None})
    for id, values, source in (("known", known, "given"), ("i0", decided, "review")):
        labels = project.item(id).labels
        assert {name: label.value for name, label in labels.items()} == values
        assert (labels["fun"].source, labels["fun"].confidence) == (source, 1)
    assert [found.item.id for found in project.items(question="tags", label="loud")] == ["known"]
    assert [found.item.id for found in project.items(question="fun", label="-2")] == ["i0"]
    project.reopen(["i0"])
    assert project.item("i0").labels["fun"].value is None


@pytest.mark.parametrize(("slip", "outcome"), [(0, "passed"), (1, "passed"), (2, "failed")])
def test_a_qualification_is_marked_by_each_questions_own_rule(make_project, slip, outcome):
    questions = [*QUESTIONS[:2], QUESTIONS[2] | {"scale": [-5, 5], "tolerance": 1}]
    gold = [item | {"labels": true_values(item), "gold": True} for item in texts(4)]
    project = make_project(gold + texts(4, 4), None, questions=questions)
    invite = project.invite(qualification={"items": 4, "correct": 4})

    def decide(item):
        values = true_values(item.model_dump())
        return values | {"fun": values["fun"] + slip}

    with Labeler.join(project.session.url, invite.token) as labeler:
        labeler.work(decide, limit=4)
    assert project.labelers()[0].qualification == outcome
    assert project.pay().labelers[0].gold_right == 4 * (outcome == "passed")


def test_predictions_are_kept_for_each_question(project):
    said = [("tags", ["food", "loud"]), ("fun", 0.6), ("pet", "dog")]
    given = [{"item": "i1", "question": question, "label": label} for question, label in said]
    assert project.add_predictions("model", given).added == 3
    again = project.add_predictions("model", [given[0], given[1] | {"label": 2}])
    assert (again.existing, again.changed, project.status().predictions) == (1, 1, 3)
    found = {p.question: p.label for p in project.item("i1").predictions}
    assert found == {"pet": "dog", "tags": ["loud", "food"], "fun": 2}
    with pytest.raises(InvalidInput, match="takes no prediction"):
        project.add_predictions("model", [given[0] | {"question": "note", "label": "hm"}])


@pytest.mark.parametrize(("at", "value"), [(1, ["loud"]), (2, -1), (3, "two\nlines")])
def test_label_and_sure_do_for_one_question_of_any_kind(make_project, hire, at, value):
    project = make_project(2, None, questions=[QUESTIONS[at]])
    labeler = hire(project)
    assert labeler.put(labeler.queries().queries[0], label=value, sure=True).status_code == 200
    assert [r.value for answer in project.log() for r in answer.answers.values()] == [value]


def test_the_labels_export_marks_only_the_flags_that_stand(quiet, make_project):
    gold = {"id": "gold", "text": "garbled", "label": "cat", "gold": True}
    project = make_project([*texts(3), gold])
    rows = (f"{id},first,,true\n{id},second,,false\n" for id in ("i0", "i1", "i2", "gold"))
    flags = "item,labeler,label,broken\n" + "".join(rows)
    quiet.request("POST", f"/v1/projects/{project.id}/imports?filename=flags.csv", content=flags)
    assert quiet.learn(project).in_review == 4
    project.reopen(["i0"])
    project.review("i1", "dog")
    assert [row["broken"] for row in exported(project)] == ["false", "false", "true", "true"]
    quiet.learn(project)
    assert not plans.offers_gold(quiet.store.project(project.id))
    project.review("gold", "cat")
    assert quiet.learn(project).in_review == 1
    assert plans.offers_gold(quiet.store.project(project.id))


def test_texts_alone_have_no_accuracy(quiet, make_project, hire):
    project = make_project(2, None, questions=QUESTIONS[3:])
    hire(project).work(lambda item: "seen", limit=2)
    assert quiet.learn(project).next_step.endswith("export the labels.")
    with pytest.raises(Conflict, match="no accuracy"):
        project.check()
