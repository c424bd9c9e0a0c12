"""The report and the map, through the real API and the real tasks."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.support import WORDS, eventually, texts, truth

from whoknows.app import mirror
from whoknows.client import Labeler
from whoknows.errors import NotFound
from whoknows.learning.strategies import STRATEGIES
from whoknows.store import projects
from whoknows.store.work import Lock


@pytest.fixture
def give(quiet, tmp_path):
    """Imports answers, each an item, a labeler and a label, and lets the project learn."""

    def give(project, answers):
        path = tmp_path / "answers.csv"
        path.write_text("item,labeler,label\n" + "".join(",".join(a) + "\n" for a in answers))
        address = f"/v1/projects/{project.id}/imports?filename=answers.csv"
        quiet.request("POST", address, content=path.read_bytes()).raise_for_status()
        assert quiet.learn(project).answers

    return give


@pytest.fixture
def refresh(quiet):
    """Does what a worker would, until the report and the map are fresh."""

    def refresh(project):
        quiet.learn(project)
        eventually(lambda: not project.report(wait=0).stale or quiet.run("report", project), 20)
        eventually(lambda: not project.map(wait=0).stale or quiet.run("map", project), 20)
        assert not project.status().errors
        return project.report(wait=0)

    return refresh


def crowd(count):
    """Ann and Bob are right, Cy knows only cats, and Dee says cat and dog in turns of two."""
    for n in range(count):
        item = f"i{n}"
        yield from ((item, name, truth(item)) for name in ("ann", "bob"))
        yield item, "cy", "cat" if truth(item) == "cat" else ""
        yield item, "dee", ("cat", "dog")[n // 2 % 2]


def test_two_labelers_agreement_and_kappa(make_project, give, refresh):
    project = make_project(4, classes=("a", "b"))
    labels = {"one": "aabb", "two": "abbb"}
    give(project, [(f"i{n}", who, labels[who][n]) for who in labels for n in range(4)])
    report = refresh(project)
    (pair,) = report.pairs
    assert (pair.first, pair.second, pair.items) == ("one", "two", 4)
    assert (pair.agreement, pair.kappa, report.agreement) == (0.75, 0.5, 0.75)
    assert report.alpha == pytest.approx(8 / 15)


@pytest.mark.parametrize("strategy", ["crowd", "eial", "rand"])
def test_the_list_and_the_report_flag_the_same_labelers(
    quiet, make_project, give, refresh, strategy
):
    project = make_project(100, strategy=strategy)
    give(project, crowd(80))
    report = refresh(project)
    for labelers in (project.labelers(), report.labelers):
        assert [labeler.id for labeler in labelers if labeler.flagged] == ["dee"]

    project.change_labeler("dee", excluded=True)
    quiet.learn(project)
    older = project.report(wait=0)
    assert older.stale
    newer = refresh(project)
    for labelers in (project.labelers(), older.labelers, newer.labelers):
        assert [(one.id, one.excluded) for one in labelers if one.flagged] == [("dee", True)]
    assert newer.labelers[-1].accuracy.high < 0.7
    assert newer.agreement == 1


def test_a_crowd_is_told_apart_and_mapped(make_project, give, refresh):
    project = make_project(100, strategy="crowd")
    give(project, crowd(80))
    ann, _, cy, dee = refresh(project).labelers
    assert ann.accuracy.low > 0.85
    assert dee.accuracy.low < 0.5 < dee.accuracy.high
    assert (ann.flagged, dee.flagged, cy.dont_know_rate) == (False, True, 0.5)
    assert {(c.truth, c.label, c.count) for c in ann.confusion} == {
        ("cat", "cat", 40),
        ("dog", "dog", 40),
    }
    for areas, pet in [(cy.strong, "cat"), (cy.weak, "dog")]:
        assert areas
        assert {word for area in areas for word in area.name.split(", ")} <= set(WORDS[pet])

    found = project.map("cy")
    assert [found.classes[label] for label in found.label] == list(map(truth, found.item))
    assert found.answers == [4] * 80 + [0] * 20
    known = project.knowledge_base("cy")
    assert [found.item[at] for at in found.labeler.b_plus] == known.b_plus
    assert [found.item[at] for at in found.labeler.b_minus] == known.b_minus
    assert [p > 0.5 for p in found.labeler.knows] == [truth(id) == "cat" for id in found.item]
    with pytest.raises(NotFound, match="nobody"):
        project.map("nobody")


def test_a_check_adds_nothing_to_what_the_crowd_knows(quiet, make_project, give, refresh):
    project = make_project(40)
    give(project, [(f"i{n}", "cy", "") for n in range(30)])
    with Labeler(quiet.url, project.check(20).token) as judge:
        while judge.me().answers < 20:
            quiet.learn(project)
            for query in judge.queries(10).queries:
                judge.answer(query, truth(query.item.id))
    refresh(project)
    assert max(project.map().known) < 0.3


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_reports_before_and_after_answers(strategy, make_project, give, refresh):
    project = make_project(3, strategy=strategy)
    project.add_labeler("new")
    assert refresh(project).labelers == []
    before = project.map("new")
    assert (before.known, before.labeler.knows) == ([0.5] * 3, [0.5] * 3)

    give(project, crowd(3))
    assert [labeler.answers for labeler in refresh(project).labelers] == [3] * 4
    after = project.map()
    assert (after.item, after.x, after.y) == (before.item, before.x, before.y)


def test_an_empty_project_has_nothing_to_wait_for(make_project):
    project = make_project(0)
    assert not project.report().stale
    assert project.map().item == []


def test_items_without_features_have_a_report_and_no_points(make_project, give, refresh):
    project = make_project(
        [{"id": f"i{n}", "audio": f"https://clips.example/{n}.mp3"} for n in range(40)]
    )
    give(project, crowd(40))
    cy = refresh(project).labelers[2]
    assert ([a.name for a in cy.strong], [a.name for a in cy.weak]) == (["cat"], ["dog"])
    assert project.map("cy").labeler.knows == project.map().item == []


def test_a_wrong_given_label_is_suspected(make_project, refresh):
    items = [item | {"label": truth(item["id"])} for item in texts(100)]
    items[7]["label"] = "cat"
    (suspect,) = refresh(make_project(items)).suspects
    assert (suspect.item, suspect.label, suspect.alternative) == ("i7", "cat", "dog")
    assert suspect.known


def test_stored_reports_follow_erasing_merging_and_deleting(quiet, make_project, give, refresh):
    project = make_project(20, classes=("bird", "cat", "dog"), strategy="crowd")
    give(project, crowd(20))
    refresh(project)
    nameless = project.erase_name("ann").id
    project.merge_classes("bird", "cat")
    project.change_class("dog", rename_to="hound")

    old = project.report(wait=0)
    assert old.stale
    for report in (old, refresh(project)):
        assert report.labelers[0].id == report.pairs[0].first == nameless
        assert {cell.truth for cell in report.labelers[0].confusion} == {"cat", "hound"}
    assert project.map().label[2:4] == [0, 1]

    stored = quiet.store.project(project.id)
    assert not any(b"ann" in stored.redis.get(stored.key(s)) for s in ("report", "map"))
    project.delete()
    assert stored.redis.keys(f"*{project.id}*") == []


def test_a_request_waits_for_the_plan_and_then_the_map(quiet, make_project):
    project = make_project(3)
    assert project.report(wait=0).computed_at is None
    assert project.report(wait=0.1).stale
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(project.map)
        quiet.learn(project)
        eventually(lambda: waiting.done() or quiet.run("map", project))
    assert (waiting.result().stale, len(waiting.result().item)) == (False, 3)


def test_a_report_comes_while_the_map_is_being_drawn(quiet, make_project, give):
    project = make_project(20)
    give(project, crowd(20))
    project.map(wait=0)
    assert Lock.new(quiet.store.project(project.id), "map").take()
    project.report(wait=0)
    quiet.run("report", project)
    assert len(project.report(wait=0).labelers) == 4
    assert project.map(wait=0).computed_at is None


@pytest.mark.parametrize("strategy", ["crowd", "rand"])
def test_the_plans_own_consensus_gives_the_same_report(
    strategy, quiet, make_project, give, refresh, monkeypatch
):
    project = make_project(40, strategy=strategy)
    give(project, crowd(30))
    with monkeypatch.context() as patch:
        patch.delattr("whoknows.app.tasks.report.fit_all")
        first = refresh(project)
    project.change_labeler("ann", price=2)
    quiet.learn(project)
    mirror._mirrors.clear()  # As in another process.
    second = refresh(project)
    assert second.computed_at > first.computed_at
    assert second.labelers == first.labelers


def test_a_report_leaves_new_items_to_the_plan(quiet, make_project, refresh, monkeypatch):
    monkeypatch.setattr("whoknows.app.tasks.survey.BLOCK", 5)
    project = make_project(20)
    quiet.learn(project)
    project.report(wait=0)
    project.add_items(texts(30)[20:])
    quiet.run("report", project)
    assert mirror._mirrors[project.id].vectors.filled == 20
    assert project.report(wait=0).computed_at is None
    assert not refresh(project).stale


def test_polling_leaves_the_workers_their_rest(quiet, make_project, refresh, monkeypatch):
    monkeypatch.setattr("whoknows.store.reports.REST", 10**6)
    project = make_project(3)
    now = quiet.store.now
    monkeypatch.setattr(quiet.store, "now", lambda: time.sleep(0.002) or now())
    first = refresh(project)
    project.add_labeler("new")
    quiet.learn(project)
    project.report(wait=0)
    quiet.run("report", project)
    again = project.report(wait=0)
    assert (again.stale, again.computed_at) == (True, first.computed_at)
    assert not projects.read(quiet.store.project(project.id)).pending

    project.report(wait=0.01)  # Somebody who waits is not made to sit the rest out.
    quiet.run("report", project)
    assert not project.report(wait=0).stale


@pytest.mark.parametrize("route", ["report", "map"])
def test_only_the_operator_may_look(route, quiet, make_project):
    project = make_project(0)
    reviewer = project.add_labeler("reviewer", role="reviewer").token
    for token, status in (("", 401), (reviewer, 403)):
        assert (
            quiet.request("GET", f"/v1/projects/{project.id}/{route}", token).status_code == status
        )
