"""Tasks that fail, die or pile up."""

import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import psutil
import pytest
from tests.faults.servers import Server, serving
from tests.support import eventually, exported, texts

from whoknows.app.tasks import verify
from whoknows.client import Answer, Operator
from whoknows.domain import tokens
from whoknows.domain.responses import Payload
from whoknows.domain.tasks import TASKS
from whoknows.settings import Settings
from whoknows.store import broker, keys, projects, work
from whoknows.store.connection import ProjectStore
from whoknows.store.serving import GivenAnswer
from whoknows_workers import tasks

QUEUES = dict.fromkeys(TASKS, 0)


@pytest.fixture
def sent(quiet, monkeypatch):
    """Counts the messages that this process would send."""
    sent = Counter()
    monkeypatch.setattr(quiet.store, "notify", lambda task, project: sent.update([task]))
    return sent


def end_pause(stored, task):
    """Returns how long the task would have had to wait still, in ms."""
    head = projects.read(stored)
    stored.redis.hset(stored.key(), f"retry_at:{task}", 0)
    return int(head.fields[f"retry_at:{task}"]) - head.now


def broken(*_):
    raise ArithmeticError("the fit diverged")


def test_a_plan_that_always_fails_backs_off_is_reported_and_blocks_nothing(
    quiet, make_project, hire, monkeypatch, sent
):
    project, other = make_project(), make_project()
    labeler, stored = hire(project), quiet.store.project(project.id)
    labeler.work(lambda item: "cat", limit=1)
    quiet.learn(project)
    labels, working = exported(project), tasks.BODIES["plan"]
    runs = []

    def plan(lock):
        return broken(runs.append(lock)) if lock.project == stored else working(lock)

    monkeypatch.setitem(tasks.BODIES, "plan", plan)
    labeler.work(lambda item: "dog", limit=1)
    for _ in range(8):
        quiet.run("plan", project)
        pause = end_pause(stored, "plan")
    assert 64_000 < pause <= 128_000
    quiet.run("plan", project)

    sent.clear()
    work.sweep(stored, QUEUES)
    quiet.run("plan", project)
    assert (len(runs), sent) == (9, {})
    assert "the fit diverged" in project.status().errors["plan"]
    assert exported(project) == labels
    assert labeler.work(lambda item: "dog", limit=1) == 1
    assert quiet.learn(other).pending == 0

    monkeypatch.setitem(tasks.BODIES, "plan", working)
    end_pause(stored, "plan")
    quiet.run("plan", project)
    assert (project.status().errors, project.status().settled) == ({}, 3)


def test_a_verify_with_nothing_to_claim_does_not_hide_a_failure(
    quiet, make_project, hire, monkeypatch
):
    project = make_project()
    quiet.learn(project)
    hire(project).work(lambda item: Answer(label="cat", sure=False), limit=1)
    monkeypatch.setattr(verify, "mirror_of", broken)
    quiet.run("verify", project)
    quiet.run("verify", project)
    work.sweep(quiet.store.project(project.id), QUEUES)
    assert "the fit diverged" in project.status().errors["verify"]


def test_a_task_that_kills_its_worker_is_reported(quiet, make_project):
    project = make_project()
    stored = quiet.store.project(project.id)
    assert work.Lock.new(stored, "plan").take()
    stored.redis.delete(stored.key("lock", "plan"))
    work.sweep(stored, QUEUES)
    assert "died" in project.status().errors["plan"]
    end_pause(stored, "plan")
    quiet.run("plan", project)
    assert (project.status().errors, project.status().pending) == ({}, 0)


def test_guesses_that_kill_their_worker_are_reported(quiet, make_project, hire):
    project = make_project()
    quiet.learn(project)
    hire(project).work(lambda item: Answer(label="cat", sure=False), limit=1)
    stored = quiet.store.project(project.id)
    for reported in (False, True):
        assert work.claim_guesses(stored, 1) == [0]
        assert ("verify" in project.status().errors) == reported
        stored.redis.zadd(stored.key("guesses"), {0: 1})  # The claim runs out.
    quiet.run("verify", project)
    assert project.status().errors == {}


def import_until_killed(quiet, project, script):
    """Run the ingest task in a process that is killed as soon as it has run this script."""
    stored = quiet.store.project(project.id)

    class Doomed(ProjectStore):
        def run(self, name, /, **args):
            result = super().run(name, **args)
            return os.kill(os.getpid(), signal.SIGKILL) if name == script else result

    if not (child := os.fork()):
        try:
            tasks.run("ingest", Doomed(quiet.store, project.id))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    for lock in ("ingest", "items"):  # As time would.
        stored.redis.delete(stored.key("lock", lock))
    work.sweep(stored, QUEUES)
    end_pause(stored, "ingest")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("deaths", "outcome"),
    [
        (["stage_items", "commit_items", "add_answers", "add_answers"], ("done", 1200, 1200)),
        (["stage_items"] * 3, ("failed", 0, 0)),
    ],
)
def test_an_import_whose_worker_dies_is_finished_or_fails_whole(
    quiet, make_project, deaths, outcome
):
    project = make_project(0)
    rows = "".join(f"{item['id']},{item['text']},ann,cat\n" for item in texts(1200))
    path = f"/v1/projects/{project.id}/imports"
    body = "item,text,labeler,label\n" + rows
    job = quiet.request("POST", path + "?filename=answers.csv", content=body).json()
    for script in deaths:
        import_until_killed(quiet, project, script)
        assert project.status().items in (0, 1200)
    quiet.run("ingest", project)
    job, status = quiet.request("GET", f"{path}/{job['id']}").json(), project.status()
    assert (job["status"], status.items, status.answers) == outcome
    assert (job["added"], job["answers"]) == outcome[1:]
    assert project.add_items(texts(1, 1200)).added == 1
    assert project.status().items == outcome[1] + 1


def test_a_burst_of_answers_leaves_one_retrain_running_and_one_waiting(quiet, make_project, sent):
    project = make_project(1000)
    stored = quiet.store.project(project.id)
    digest = tokens.digest(project.add_labeler("fast").token)
    quiet.learn(project)
    sent.clear()

    cat = GivenAnswer(Payload("0", True, "", None), projects.read(stored).fields["questions"])
    running = work.Lock.new(stored, "plan")
    *_, leased, _ = stored.run("lease", digest=digest, count=1, entropy="")
    for n in range(1000):
        given = {"query": leased[0][0], "answer": cat}
        *_, leased, _ = stored.run("answer", digest=digest, count=1, **given)
        if n == 500:
            assert running.take()
        if n >= 500:
            running.renewal.run(quiet.store)
    assert sent == {"plan": 1}
    assert not work.Lock.new(stored, "plan").take()
    running.finish()
    assert sent == {"plan": 2}


def test_a_message_is_sent_again_if_lost_but_not_while_it_may_be_waiting(quiet, make_project, sent):
    stored = quiet.store.project(make_project().id)
    celery = broker.celery_app(quiet.store.settings)
    eventually(lambda: broker.waiting(celery)["plan"])
    stored.redis.hset(stored.key(), "sent:plan", quiet.store.now() - work.MESSAGE_LOST_MS - 1)
    work.sweep(stored, broker.waiting(celery))
    assert sent == {}
    work.sweep(stored, QUEUES)
    assert sent == {"plan": 1}


SLEEPER = """
import time, whoknows_workers.tasks as tasks
tasks.run = lambda _, project, __: (project.redis.rpush("started", project.id), time.sleep(600))
"""
# A foreign call that keeps the GIL, as sorting a long list does. Locks last half as long as that.
HOG = """
import ctypes, os, whoknows.store.work as work
work.HOLD_MS, work.RENEW_SECONDS = 3000, 0.1
import whoknows_workers.tasks as tasks
plan = tasks.BODIES["plan"]
def hog(lock):
    lock.project.redis.rpush("started", os.getpid())
    ctypes.PyDLL(None).sleep(6)
    plan(lock)
tasks.BODIES["plan"] = hog
"""


@contextmanager
def worker_with(patch, **variables):
    """A worker that gives each project one process."""
    code = patch + "import runpy; runpy.run_module('whoknows_workers', run_name='__main__')"
    env = os.environ | variables | {"WHOKNOWS_WORKER_PROCESSES": "1"}
    worker = subprocess.Popen([sys.executable, "-c", code], env=env, process_group=0)
    try:
        yield psutil.Process(worker.pid)
    finally:
        os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()


def test_no_project_takes_every_process_and_a_busy_worker_still_sweeps(tmp_path):
    greedy, other, last = (digit * 12 for digit in "012")
    with Server(tmp_path) as redis:
        celery = broker.celery_app(Settings(redis_url=redis.url))
        for project in (greedy, greedy, greedy):
            broker.send(celery, "verify", project)
        with worker_with(SLEEPER, WHOKNOWS_REDIS_URL=redis.url) as worker:
            eventually(lambda: redis.client.llen("started"))
            broker.send(celery, "verify", other)
            eventually(lambda: redis.client.llen("started") == 2)
            assert redis.client.lrange("started", 0, -1) == [greedy.encode(), other.encode()]

            broker.send(celery, "verify", last)
            swept = redis.client.get(keys.SWEPT_AT)
            eventually(lambda: redis.client.get(keys.SWEPT_AT) not in (None, swept))
            assert broker.waiting(celery)["verify"] == 3  # Left to other workers.

            # When its processes are killed, others are started and take the next messages.
            for process in worker.children():
                process.kill()
            eventually(lambda: redis.client.llen("started") == 4)


def test_a_task_keeps_its_lock_while_it_works_and_not_once_it_is_stopped(tmp_path):
    with (
        Server(tmp_path) as redis,
        serving(tmp_path, worker=False, redis_url=redis.url) as service,
        Operator(service.url, service.token) as operator,
    ):
        project = operator.create_project("pets", ["cat", "dog"])
        with worker_with(HOG, **service.environment):
            assert project.wait().errors == {}
            assert redis.client.llen("started") == 1

            project.change(name="again")
            os.kill(int(eventually(lambda: redis.client.lindex("started", 1))), signal.SIGSTOP)
            assert "stalled" in eventually(lambda: project.status().errors)["plan"]


@pytest.mark.parametrize(("room", "plans_made"), [(True, 2), (False, 1)])
def test_a_process_goes_on_to_the_next_plan_while_another_is_free(
    quiet, make_project, monkeypatch, room, plans_made
):
    project, plan, made = make_project(), tasks.BODIES["plan"], []

    def outdated_once(lock):
        made.append(plan(lock))
        if len(made) == 1:
            project.add_items(texts(1, start=100))

    monkeypatch.setitem(tasks.BODIES, "plan", outdated_once)
    monkeypatch.setattr(tasks, "KEEP_SECONDS", 0)
    tasks.run("plan", stored := quiet.store.project(project.id), lambda: room)
    assert (len(made), project.status().pending) == (plans_made, 2 - plans_made)
    assert not stored.redis.exists(stored.key("lock:plan"))
