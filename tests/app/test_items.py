"""Adding, finding and removing items."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support import exported, texts, truth

from whoknows.app import items
from whoknows.client import Answer
from whoknows.errors import Conflict, NotFound
from whoknows.schemas.items import ItemFilter
from whoknows.store import projects


def post(quiet, project, items):
    body, headers = json.dumps({"items": items}), {"Content-Type": "application/json"}
    return quiet.request("POST", f"/v1/projects/{project.id}/items", content=body, headers=headers)


def test_the_same_items_twice_add_nothing(quiet, make_project):
    project = make_project(0)
    assert post(quiet, project, texts(5000)).json() == {"added": 5000, "existing": 0}
    assert post(quiet, project, texts(3, start=4998) * 2).json() == {"added": 1, "existing": 5}
    assert project.status().items == 5001


@pytest.mark.parametrize(
    ("bad", "status", "cause"),
    [
        ({"id": "x", "features": [1]}, 422, "items[1500]: features has 1 values"),
        ({"id": "x", "features": [1, float("nan")]}, 422, "items[1500].features[1]"),
        ({"id": "x", "features": [float("inf"), 1]}, 422, "items[1500].features[0]"),
        ({"id": "x", "features": [1e300, 1]}, 422, "items[1500]: features[0]"),
        ({"id": "x", "features": [1, "2"]}, 422, "items[1500].features[1]"),
        ({"id": "x", "text": "words"}, 422, "items[1500]: it has a text"),
        ({"id": "x"}, 422, "items[1500]: the item has no"),
        ({"features": [1, 2]}, 422, "items[1500].id"),
        ({"id": "x", "features": [1, 2], "label": "cow"}, 422, "items[1500]: label 'cow'"),
        ({"id": "x", "features": [1, 2], "gold": True}, 422, "gold item needs a label"),
        ({"id": "x", "features": [1, 2], "meta": {"n": float("nan")}}, 422, "meta"),
        ({"id": "x", "features": [1, 2], "image": "file:///etc/passwd"}, 422, "image"),
        ({"id": "old", "features": [9, 9]}, 409, "items[1500]: id 'old'"),
        ({"id": "n7", "features": [9, 9]}, 409, "different features"),
    ],
)
def test_one_bad_item_is_named_and_none_is_added(quiet, make_project, hire, bad, status, cause):
    project = make_project([{"id": "old", "features": [0, 0]}])
    good = [{"id": f"n{n}", "features": [n, 1], "label": "cat"} for n in range(1500)]
    reply = post(quiet, project, [*good, bad])
    assert (reply.status_code, cause in reply.json()["message"]) == (status, True), reply.text
    assert (project.status().items, project.status().given) == (1, 0)

    # Nothing of the refused call lingers: its ids are free, and its known labels close nothing.
    assert project.add_items([{"id": "n7", "features": [5, 5]}]).added == 1
    assert {q.item.id for q in hire(project).queries(9).queries} == {"old", "n7"}


def test_calls_at_the_same_time_all_get_in(make_project):
    project = make_project(0)
    with ThreadPoolExecutor(4) as threads:
        added = threads.map(lambda n: project.add_items(texts(1500, 1000 * n)).added, range(4))
        assert sum(added) == 4500
    assert sorted(row["item"] for row in exported(project)) == sorted(i["id"] for i in texts(4500))


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4, unique=True))
def test_any_id_and_text_come_back_exactly(quiet, strings):
    project = quiet.operator.create_project("any", ["a", "b"])
    items = [{"id": string, "text": string, "meta": {"k": string}} for string in strings]
    project.add_items(items)
    token = project.add_labeler("x").token
    served = quiet.request("POST", "/v1/queries", token, json={"count": 9}).json()["queries"]
    assert sorted((q["item"]["id"], q["item"]["text"]) for q in served) == [
        (string, string) for string in sorted(strings)
    ]
    lines = b"".join(project.export(format="jsonl")).splitlines()
    assert [(r["item"], r["text"], r["k"]) for r in map(json.loads, lines)] == [
        (string,) * 3 for string in strings
    ]
    project.delete()


def test_known_labels_start_the_learner_and_are_not_asked(quiet, make_project, hire):
    items = texts(40)
    for item, label in zip(items, ["cat", "DOG"] * 8, strict=False):
        item["label"] = label
    project = make_project(items)
    assert [row["source"] for row in exported(project)] == ["given"] * 16 + [""] * 24
    assert quiet.learn(project).trained_on == 16
    rows = exported(project)
    assert [row["label"] for row in rows] == ["cat", "dog"] * 20
    assert {(row["source"], row["settled"]) for row in rows[16:]} == {("model", "false")}
    asked = {q.item.id for _ in range(4) for q in hire(project).queries(10).queries}
    assert asked == {item["id"] for item in items[16:]}


def test_rows_may_mix_numbers_categories_and_blanks(quiet, make_project, hire):
    project = make_project(
        [
            {"id": "a", "row": {"kilos": 4, "sound": "meow"}, "label": "cat"},
            {"id": "b", "row": {"sound": "woof", "kilos": 30}, "label": "dog"},
            {"id": "c", "row": {"sound": "woof"}},
        ]
    )
    labeler = hire(project)
    assert labeler.me().columns == ["kilos", "sound"]
    assert labeler.queries().queries[0].item.features == [None, "woof"]
    quiet.learn(project)
    row = exported(project)[2]
    assert (row["label"], row["kilos"], row["sound"]) == ("dog", "", "woof")


@pytest.mark.parametrize("strategy", ["eial", "crowd"])
def test_items_that_are_only_addresses_can_be_labelled(quiet, make_project, hire, strategy):
    items = [{"id": f"{n}", "audio": f"https://sounds.invalid/{n}.ogg"} for n in range(4)]
    project = make_project(items, strategy=strategy)
    labeler = hire(project)
    for n, query in enumerate(labeler.queries(4).queries):
        labeler.answer(query, Answer(label="dog" if int(query.item.id) % 2 else "cat", sure=n < 3))
    quiet.learn(project)
    assert sum(row["source"] == "crowd" for row in exported(project)) >= 3


def test_a_removed_item_leaves_the_pool_and_frees_its_id(quiet, make_project, hire):
    project = make_project(2)
    labeler = hire(project)
    answered, held = labeler.queries(2).queries
    labeler.answer(answered, "cat")
    with pytest.raises(NotFound):
        project.remove_items(["i0", "nothing"])
    assert project.status().items == 2
    project.remove_items(["i0", "i1"])
    assert (exported(project), labeler.queries().queries) == ([], [])
    assert [row["excluded"] for row in exported(project, "answers")] == ["true"]
    assert project.add_items([{"id": held.item.id, "text": "corrected"}]).added == 1
    assert (quiet.learn(project).items, project.status().trained_on) == (1, 0)
    assert labeler.queries().queries[0].item.text == "corrected"


def test_items_are_found_by_state_label_and_text(quiet, make_project):
    project = make_project(120)
    project.review("i3", "dog")
    assert [item.item.id for item in project.items()] == [item["id"] for item in texts(120)]
    assert [item.item.id for item in project.items(state="settled", label="dog")] == ["i3"]
    found = [item.item.id for item in project.items(search="NO. 11", limit=4)]
    assert found == ["i11", *(f"i{n}" for n in range(110, 120))]


@pytest.mark.parametrize(
    "filters",
    [{}, {"state": "settled"}, {"search": "7"}, {"order": "most_confident", "search": "1"}],
)
def test_pages_go_on_across_windows(quiet, make_project, monkeypatch, filters):
    project = make_project(120)
    for n in (3, 19, 20, 21, 22, 23, 119):
        project.review(f"i{n}", "dog")
    stored = quiet.store.project(project.id)
    monkeypatch.setattr(items, "WINDOW", 20)
    monkeypatch.setattr(items, "SEARCH_WINDOW", 20)
    found, start = [], 0
    while start is not None:
        wanted = ItemFilter(**filters, start=start, limit=3)
        page = items.page(stored, projects.read(stored), wanted, count=False)
        found, start = found + page.items, page.next
    assert found == list(project.items(**filters))
    assert len(found) >= 7


@pytest.mark.parametrize("words", ['"A\\b"', "STRASSE", "ΟΔΟΣ", "x\ny", "\x01", "猫"])
def test_search_finds_any_characters_in_texts_and_meta(make_project, words):
    text = 'say "a\\B" Straße οδος x\ny \x01 猫'
    noted = {"id": "noted", "text": "other", "meta": {"note": text}}
    project = make_project([*texts(60), noted, {"id": "odd", "text": text}])
    assert [item.item.id for item in project.items(search=words)] == ["noted", "odd"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("\xa0dark  tabby ", ["a"]),
        ("7", ["a"]),
        ("17.5", ["b"]),
        ("4811", ["b"]),
        ("ticket", []),
        (" ", ["a", "b"]),
    ],
)
def test_search_finds_cells_and_values_of_meta_whatever_the_spacing(make_project, words, expected):
    a = {"id": "a", "row": {"age": 7, "coat": "Dark\ntabby"}}
    b = {"id": "b", "row": {"age": 17.5, "coat": None}, "meta": {"ticket": [{"code": "x4811"}]}}
    assert [item.item.id for item in make_project([a, b]).items(search=words)] == expected


def test_items_are_sorted_and_filtered_by_confidence(quiet, make_project, hire):
    project = make_project(40)
    hire(project).work(lambda item: truth(item.id), limit=8)
    quiet.learn(project)
    project.add_items(texts(1, start=40))
    *known, unlabelled = [item.confidence for item in project.items()]
    assert (unlabelled, len(set(known)) > 2) == (None, True)
    for order, falling in [("least_confident", False), ("most_confident", True)]:
        found = [item.confidence for item in project.items(order=order, limit=7)]
        assert found == [*sorted(known, reverse=falling), None]
    below = [item.confidence for item in project.items(below=max(known))]
    assert below == [confidence for confidence in known if confidence < max(known)]


def test_a_settled_item_can_be_corrected_or_reopened(quiet, make_project, hire):
    project = make_project([*texts(1), {"id": "k", "text": "barks", "label": "dog"}])
    hasty, second = hire(project, "hasty"), hire(project, "second")
    hasty.answer(hasty.queries().queries[0], "dog")
    assert second.queries().status == "wait"
    quiet.learn(project)
    project.review("i0", "cat")
    for _ in ("before the plan", "after it"):
        row = exported(project)[0]
        assert (row["label"], row["source"]) == ("cat", "review")
        quiet.learn(project)

    project.reopen(["i0"])
    assert quiet.learn(project).open == 1
    second.answer(second.queries().queries[0], "dog")
    assert quiet.learn(project).open == 0
    item = project.item("i0")
    assert (item.label, item.source) == ("dog", "crowd")
    assert [decision.action for decision in item.decisions] == ["review", "reopen"]
    with pytest.raises(Conflict):
        project.reopen(["k"])
