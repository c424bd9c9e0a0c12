"""Real parts for the tests: Redis, the API and Celery workers, each in a process of its own."""

import os

import pytest
from hypothesis import settings as hypothesis_settings
from tests.support import Quiet, texts

from whoknows.client import Labeler, Operator
from whoknows.settings import Settings
from whoknows_services.local.service import running

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own service must never be reached by a test.
for name in [name for name in os.environ if name.startswith("WHOKNOWS_")]:
    del os.environ[name]
# Only the tests that are about pretrained models pay for one, in any process that a test starts.
os.environ["WHOKNOWS_PRETRAINED"] = "false"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"a test may not be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Everything that `whoknows serve` runs."""
    with running(tmp_path_factory.mktemp("service"), "127.0.0.1", 0, Settings(), print) as service:
        yield service


@pytest.fixture(scope="session")
def quiet(tmp_path_factory):
    """Redis and the API with no worker, so that a test decides when learning happens."""
    with running(tmp_path_factory.mktemp("quiet"), "127.0.0.1", 0, Settings(), print) as service:
        service.children.stop_one("the worker")
        yield Quiet(service)


@pytest.fixture
def operator(service):
    with Operator(service.url, service.token) as operator:
        yield operator


@pytest.fixture
def make_project(quiet):
    """Makes a project of cats and dogs on the quiet service."""

    def make(items=6, classes=("cat", "dog"), questions=None, **settings):
        asked = {"questions": questions} if questions else {"classes": classes}
        project = quiet.operator.create_project("pets", **asked, **settings)
        if items:
            project.add_items(texts(items) if isinstance(items, int) else items)
        return project

    return make


@pytest.fixture
def hire():
    """Adds a labeler to a project, and returns its client."""
    hired = []

    def hire(project, name="labeler", **terms):
        hired.append(Labeler(project.session.url, project.add_labeler(name, **terms).token))
        return hired[-1]

    yield hire
    for labeler in hired:
        labeler.close()
