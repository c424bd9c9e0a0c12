"""Most plans stay out of the append-only file, and a restart loses nothing by it."""

import pytest
from tests.faults.servers import Server, serving
from tests.support import Quiet, eventually, exported, texts, truth

from whoknows.app.sweep import save_all
from whoknows.client import Labeler
from whoknows.store import work

ITEMS = 3000


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("redis"), auto_aof_rewrite_percentage=0) as redis:
        yield redis


@pytest.fixture(scope="module")
def quiet(tmp_path_factory, redis):
    with serving(tmp_path_factory.mktemp("unsaved"), worker=False, redis_url=redis.url) as service:
        yield Quiet(service)


@pytest.fixture
def answer(quiet, project):
    """Gives one answer, and makes the plan that follows it."""

    def answer():
        (query,) = labeler.queries().queries
        labeler.answer(query, truth(query.item.id))
        quiet.learn(project)

    with Labeler(project.session.url, project.add_labeler("x").token) as labeler:
        answer()
        yield answer


@pytest.fixture
def project(quiet, make_project):
    project = make_project(texts(ITEMS), model_settles=False)
    quiet.learn(project)
    return project


def restart(redis, quiet):
    redis.kill()
    redis.start()
    eventually(lambda: quiet.request("GET", "/readyz").is_success)


def published(quiet, project):
    stored = quiet.store.project(project.id)
    queue = stored.redis.lrange(stored.key("queue", 0), 0, -1)
    return exported(project), stored.redis.mget(stored.key("model"), stored.key("trend")), queue


def test_a_restart_makes_the_lost_plan_again(redis, quiet, project, answer):
    before = redis.client.info("persistence")["aof_current_size"]
    for _ in range(3):
        answer()
    assert redis.client.info("persistence")["aof_current_size"] - before < 8 * ITEMS
    last = published(quiet, project)
    restart(redis, quiet)
    assert project.status().pending
    quiet.learn(project)
    assert published(quiet, project) == last


@pytest.mark.parametrize("stopping", [False, True])
def test_labels_are_saved_after_a_while_or_as_a_worker_stops(
    redis, quiet, project, answer, stopping
):
    answer()
    last, stored = published(quiet, project)[:2], quiet.store.project(project.id)
    if stopping:
        save_all(quiet.store)
    else:
        stored.redis.hincrby(stored.key(), "labelled_at", -work.QUIET_MS)
        work.sweep(stored, {})
    restart(redis, quiet)
    assert published(quiet, project)[:2] == last
