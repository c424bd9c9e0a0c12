"""Installing Redis on a machine that has none."""

import pytest

from whoknows.errors import Unavailable
from whoknows_services.local import redis_server


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(redis_server.shutil, "which", lambda name: None)
    monkeypatch.setattr(redis_server, "user_cache_path", lambda *_, **__: tmp_path)
    return tmp_path


def test_redis_is_installed_once_and_its_installer_is_not_kept(cache):
    said = []
    for _ in range(2):
        assert redis_server.find(said.append) == str(cache / "redis/bin/redis-server")
    assert len(said) == 1
    assert [path.name for path in cache.iterdir() if path.is_dir()] == ["redis"]


def test_a_failure_names_its_cause_and_the_ways_out(cache, monkeypatch):
    monkeypatch.setattr(redis_server, "INSTALLER", "./nothing.whl")
    with pytest.raises(Unavailable, match=r"nothing\.whl.*apt install redis-server"):
        redis_server.find(print)
