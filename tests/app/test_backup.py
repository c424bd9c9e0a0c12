import gzip
import io
import stat
import threading
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.fixtures.projects import with_history, with_pictures
from tests.support import Quiet, cli, eventually, exported, texts, truth, work_in_turns

from whoknows.app import backup, backup_file, projects, restore
from whoknows.app.sweep import sweep
from whoknows.client import Labeler, Project
from whoknows.errors import Conflict, InvalidInput, NotFound, TooLarge, Unauthorized, WhoknowsError
from whoknows.settings import Settings
from whoknows.store import keys
from whoknows.store.frames import EventsFrame, ProjectFrame
from whoknows.store.restore import Rebuild
from whoknows_services.local.service import running


@pytest.fixture(scope="module")
def other_service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("other"), "127.0.0.1", 0, Settings(), print) as service:
        service.children.stop_one("the worker")
        yield Quiet(service)


@pytest.fixture
def empty(other_service):
    yield other_service
    for project in other_service.store.projects():
        projects.delete(project)


def saved(quiet, *chosen):
    return b"".join(quiet.operator.backup([project.id for project in chosen]))


def send(quiet, content, **params):
    return quiet.request("POST", "/v1/restore", content=content, params=params)


def moved(quiet, project, empty):
    reply = send(empty, saved(quiet, project))
    assert reply.status_code == 201, reply.text
    return Project(empty.operator, project.id)


def traces(quiet, id=""):
    """The keys and files of one project, or of any."""
    found = [key.decode() for key in quiet.store.redis.scan_iter(f"whoknows:{{{id}*")]
    return found + list(Path(quiet.store.settings.blob_url).glob(f"{id}*"))


def told(project):
    status = project.status().model_dump(exclude={"leases", "needs_worker"})
    tables = [exported(project, what) for what in ("labels", "answers")]
    return status, tables, list(project.log()), project.labelers(), list(project.items())


@pytest.fixture
def lived(quiet):
    project = with_history(quiet)
    quiet.learn(project)
    return project


def test_a_restored_project_tells_the_same_before_and_after_the_workers_run(quiet, lived, empty):
    audit = list(quiet.operator.audit(lived.id))
    copy = moved(quiet, lived, empty)

    assert list(empty.operator.audit(copy.id)) == audit
    assert told(copy) == told(lived)
    assert copy.predict(["a kitten"]) == lived.predict(["a kitten"])
    assert copy.knowledge_base("first") == lived.knowledge_base("first")
    assert [item.item.id for item in copy.items(search="i5", state="open")] == ["i5"]
    for task in ("verify", "plan"):
        empty.run(task, copy)
    assert told(copy) == told(lived)

    copy.change(guidelines="Any change calls for a new plan.")
    empty.learn(copy)
    for row, original in zip(exported(copy), exported(lived), strict=True):
        assert float(row.pop("confidence")) == pytest.approx(
            float(original.pop("confidence")), 0.01
        )
        assert row == original


def test_work_that_was_due_is_due_again(quiet, empty):
    project = with_history(quiet)
    copy = moved(quiet, project, empty)

    assert copy.status().pending == project.status().pending > 1
    assert told(copy) == told(project)
    quiet.learn(project)
    empty.learn(copy)
    assert exported(copy, "answers") == exported(project, "answers")


def test_every_key_is_restored_or_known_to_be_passing(quiet, lived, empty):
    lived.add_webhook(f"{quiet.url}/unheard")  # No worker runs, so its message waits.
    quiet.request("POST", f"/v1/projects/{lived.id}/imports?filename=none.csv", content="text")
    quiet.learn(lived)
    invite = lived.invite(platform="other", max_answers=5, completion_code="C0DE")
    for _ in range(2):
        Labeler.join(quiet.url, invite.token, participant="p1").close()
    copy = moved(quiet, lived, empty)
    before, after = quiet.store.project(lived.id), empty.store.project(lived.id)
    passing = {"importing", "leases", "leased", "active", "report", "atlas", "map", "layers"}
    passing |= {"layout"}
    passing |= {"claims", "reopened"}
    rewritten = {"queries", "returned", "taken", "closed", "audit"}
    read = {
        b"none": lambda redis, key: None,
        b"string": lambda redis, key: redis.get(key) or None,
        b"hash": lambda redis, key: redis.hgetall(key),
        b"set": lambda redis, key: redis.smembers(key),
        b"zset": lambda redis, key: redis.zrange(key, 0, -1, withscores=True),
        b"stream": lambda redis, key: redis.xrange(key),
    }
    for suffix in keys.PROJECT_SUFFIXES.keys() - passing - rewritten:
        key = before.key(suffix)
        values = [read[p.redis.type(key)](p.redis, key) for p in (before, after)]
        assert values[0] == values[1], suffix
    closed = [p.redis.get(p.key("closed")).rstrip(b"\0") for p in (before, after)]
    assert closed[0] == closed[1]
    assert copy.webhooks()[0].waiting == 1
    back = Labeler.join(empty.url, invite.token, participant="p1").me()
    assert (back.id, back.max_answers, copy.invites()[0].joins) == ("p1", 5, 1)


def test_a_check_goes_on_where_it_was_after_a_restore(quiet, make_project, hire, empty):
    project = make_project(30, target_accuracy=0.9, stop_below=2)
    work_in_turns(partial(quiet.learn, project), {hire(project, trusted=True): truth})
    project.add_items(texts(30, start=30))
    token = project.check(6).token
    with Labeler(quiet.url, token) as judge:
        judge.queries()
        quiet.learn(project)
        answered, skipped, held = judge.queries(3).queries
        judge.answer(answered, truth(answered.item.id))
        judge.skip(skipped)
    assert quiet.learn(project).accuracy is not None

    copy = moved(quiet, project, empty)
    assert (told(copy), copy.trend()) == (told(project), project.trend())
    with Labeler(empty.url, token) as judge:
        asked = work_in_turns(partial(empty.learn, copy), {judge: truth})
    assert (len(asked), asked[0], asked[-1]) == (5, held.item.id, skipped.item.id)


def test_tokens_invites_and_query_ids_outlive_a_restore(quiet, make_project, empty):
    project = make_project(8)
    token, revoked = project.add_labeler("steady").token, project.add_labeler("gone").token
    project.revoke_token("gone")
    invite = project.invite().token
    with Labeler(quiet.url, token) as labeler:
        plain, undone, held, skipped = labeler.queries(4).queries
        labeler.answer(plain, "cat")
        labeler.answer(undone, "cat")
        labeler.answer(redone := labeler.undo(undone), "dog")
        labeler.skip(skipped)
    copy = moved(quiet, project, empty)

    with Labeler(empty.url, token) as labeler:
        labeler.answer(plain, "cat")
        labeler.answer(redone, "dog")
        for query, label in ((undone, "cat"), (plain, "dog")):
            with pytest.raises(Conflict):
                labeler.answer(query, label)
        assert copy.status().answers == 2
        labeler.answer(held, "dog")
        rest = [query.item.id for query in labeler.queries(8).queries]
    assert copy.status().answers == 3
    assert (len(rest), rest[-1]) == (5, skipped.item.id)
    with Labeler.join(empty.url, invite, "newcomer") as newcomer:
        assert newcomer.me().project == project.id
    with Labeler(empty.url, revoked) as labeler, pytest.raises(Unauthorized):
        labeler.me()


def test_a_backup_holds_one_instant_of_a_project_that_goes_on(quiet, make_project, hire, empty):
    project = make_project(1500)
    labeler = hire(project)
    labeler.work(lambda item: truth(item.id), limit=5)
    last = labeler.queries().queries[0]
    labeler.answer(last, "cat")
    quiet.learn(project)
    before = told(project)[:4]

    frames = backup.frames_of(quiet.store.project(project.id))
    taken = [next(frames)]
    labeler.answer(labeler.undo(last), "dog")
    labeler.work(lambda item: truth(item.id), limit=5)
    project.add_items(texts(10, start=1500))
    project.remove_items(["i1"])
    hire(project, "latecomer").work(lambda item: None, limit=2)
    quiet.learn(project)

    assert send(empty, b"".join(backup_file.write([*taken, *frames]))).status_code == 201
    assert told(Project(empty.operator, project.id))[:4] == before


def test_backups_taken_under_load_hold_every_acknowledged_answer(quiet, make_project, hire, empty):
    project = make_project(400)
    crowd = [hire(project, f"labeler {n}") for n in range(3)]
    threads = [threading.Thread(target=each.work, args=[lambda item: None, 100]) for each in crowd]
    for thread in threads:
        thread.start()
    acknowledged = eventually(lambda: (count := project.status().answers) > 20 and count)
    copy = moved(quiet, project, empty)
    for thread in threads:
        thread.join()

    restored = exported(copy, "answers")
    assert len(restored) >= acknowledged
    assert restored == exported(project, "answers")[: len(restored)]


@pytest.fixture
def pictures(quiet):
    return with_pictures(quiet)


def test_the_commands_carry_images_and_several_projects(
    quiet, pictures, make_project, empty, tmp_path
):
    words, file = make_project(), tmp_path / "all.backup"
    chosen = ("--project", pictures.id, "--project", words.id)
    assert cli("backup", file, *chosen, service=quiet).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    assert "3 items" in cli("restore", file, service=empty).stdout
    assert {status.id for status in empty.operator.projects()} == {pictures.id, words.id}
    paths = [f"images/{item.item.image}?thumbnail={n}" for item in pictures.items() for n in "01"]
    for path in [*paths, "imports"]:
        first, second = (
            s.request("GET", f"/v1/projects/{pictures.id}/{path}") for s in (quiet, empty)
        )
        assert (second.status_code, second.content) == (200, first.content)


def test_a_project_that_is_already_there_is_refused(quiet, make_project, empty):
    new, old = make_project(), make_project()
    content = saved(quiet, new, old)
    assert send(empty, content, project=old.id).status_code == 201

    refusal = send(empty, content)
    assert refusal.status_code == 409
    assert f"({old.id}) is already here" in refusal.json()["message"]
    assert not traces(empty, new.id)
    assert send(empty, content, project="no such name").status_code == 404


def test_a_deleted_project_leaves_nothing_and_can_be_restored(quiet, lived, pictures):
    lived.invite()
    before, content = told(lived), saved(quiet, lived)
    for project in (lived, pictures):
        assert any(isinstance(trace, Path) for trace in traces(quiet, project.id))
        project.delete()
        assert not traces(quiet, project.id)
        assert project.id not in [each.id for each in quiet.store.projects()]

    assert send(quiet, content).status_code == 201
    assert told(lived) == before


def without(content, kind):
    frames = backup_file.read(io.BytesIO(content))
    return b"".join(backup_file.write(frame for frame in frames if not isinstance(frame, kind)))


def test_a_bad_file_is_refused_before_anything_is_written(quiet, lived, empty):
    good = saved(quiet, lived)
    plain = gzip.decompress(good)
    cases = [
        (b"", "not a whoknows backup"),
        (b"id,text\n1,a kitten\n", "not a whoknows backup"),
        (gzip.compress(b"id,text\n"), "not a whoknows backup"),
        (gzip.compress(plain.replace(b"backup 2", b"backup 3", 1)), "format 3"),
        (good[: len(good) // 2], "cut short"),
        (good[:-1], "cut short"),
        (good[:-6] + bytes([good[-6] ^ 1]) + good[-5:], "damaged"),
        (good + good, "past its end"),
        (gzip.compress(plain[:-9]), "damaged"),
        (gzip.compress(b"whoknows backup 1\n\xff\xff\xff\xff"), "4,294,967,295 bytes"),
        (without(good, EventsFrame), "records are missing"),
        (without(good, ProjectFrame), "does not begin with a project"),
    ]
    commands = empty.store.redis.info("commandstats").get("cmdstat_hset")
    for content, cause in cases:
        reply = send(empty, content)
        assert (reply.status_code, cause in reply.json()["message"]) == (422, True), reply.text
    assert empty.store.redis.info("commandstats").get("cmdstat_hset") == commands
    assert not traces(empty)


def test_a_log_that_does_not_add_up_is_refused(quiet, lived, empty):
    opening, *rest = backup_file.read(io.BytesIO(saved(quiet, lived)))
    opening.fields["sure"] = "1"
    reply = send(empty, b"".join(backup_file.write([opening, *rest])))
    assert "does not add up" in reply.json()["message"]
    assert not traces(empty)


def test_a_restore_that_dies_shows_nothing_and_is_swept_away(quiet, pictures, empty, monkeypatch):
    token = pictures.add_labeler("early").token
    content, half = saved(quiet, pictures), empty.store.project(pictures.id)
    with monkeypatch.context() as patch:
        patch.setattr(Rebuild, "complete", lambda build: exit())
        with pytest.raises(SystemExit):
            restore.restore(empty.store, io.BytesIO(content))

    assert not empty.operator.projects()
    assert empty.request("POST", "/v1/queries", token).status_code == 401
    with pytest.raises(NotFound):
        Project(empty.operator, pictures.id).status()
    # While its lock lasts, it may as well be alive, and nothing disturbs it.
    before = set(traces(empty))
    sweep(half, {})
    empty.run("plan", half)
    assert send(empty, content).status_code == 409
    assert set(traces(empty)) == before != set()

    half.redis.delete(half.key("lock", "restore"))
    sweep(half, {})
    assert not traces(empty)
    assert send(empty, content).status_code == 201


def test_each_step_of_a_restore_may_run_twice(quiet, lived, empty, monkeypatch):
    once = Rebuild.step
    monkeypatch.setattr(Rebuild, "step", lambda *a, **k: (once(*a, **k), once(*a, **k)))
    restore.restore(empty.store, io.BytesIO(saved(quiet, lived)))
    assert told(Project(empty.operator, lived.id)) == told(lived)


def test_any_damage_gives_a_refusal_or_the_same_frames(quiet, lived):
    good = saved(quiet, lived)
    frames = list(backup_file.read(io.BytesIO(good)))

    @given(st.integers(0, len(good) - 1), st.integers(0, 50), st.binary(max_size=4))
    def damage(start, length, replacement):
        content = good[:start] + replacement + good[start + length :]
        try:
            found = list(backup_file.read(io.BytesIO(content)))
        except (InvalidInput, TooLarge):
            return
        assert found == frames

    damage()


def test_wrong_records_under_a_right_checksum_never_leave_half_a_project(quiet, lived, empty):
    frames = backup_file.read(io.BytesIO(saved(quiet, lived)))
    frames = [f for f in frames if getattr(f, "name", "") not in ("model", "space")]
    plain = gzip.decompress(b"".join(backup_file.write(frames)))

    @given(st.integers(0, len(plain) - 1), st.sampled_from(b'\0\xff\x90\xc0 "-[019a'))
    def damage(at, byte):
        content = gzip.compress(plain[:at] + bytes([byte]) + plain[at + 1 :], 1)
        try:
            (project,) = restore.restore(empty.store, io.BytesIO(content))
        except WhoknowsError:
            assert not traces(empty)
            return
        assert project.items == 32
        projects.delete(empty.store.project(project.id))

    damage()


def test_with_memory_full_a_project_can_still_be_backed_up_and_deleted(quiet, make_project, empty):
    project = moved(quiet, make_project(), empty)
    empty.store.redis.config_set("maxmemory", 1)
    try:
        content = saved(empty, project)
        project.delete()
        assert send(empty, content).status_code == 503
        assert not traces(empty)
    finally:
        empty.store.redis.config_set("maxmemory", 0)
    actions = [entry.action for entry in empty.operator.audit()]
    assert actions[:2] == ["delete_project", "download_backup"]
    assert send(empty, content).status_code == 201


def test_predictions_are_kept(quiet, make_project, empty):
    project = make_project(20)
    project.add_labeler("ann")
    said = [{"item": f"i{n}", "label": truth(f"i{n}"), "confidence": n / 20} for n in range(3, 17)]
    project.add_predictions("llm", said)
    restored = moved(quiet, project, empty)
    assert restored.labelers() == project.labelers()
    assert restored.add_predictions("llm", said).existing == 14
    assert empty.learn(restored).predictions == 14
    assert {row["source"] for row in exported(restored)} == {"model"}
    restored.delete()
    assert traces(empty, project.id) == []
