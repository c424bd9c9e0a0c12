import json

from tests.support import texts, truth
from typer.testing import CliRunner

from whoknows_services.cli import app


def test_the_report_and_an_items_history_come_from_real_workers(service, operator, hire):
    project = operator.create_project("reported pets", ["cat", "dog"], strategy="eial")
    project.add_items(texts(6))
    labeler = hire(project, "[bold]ann")
    project.wait()
    labeler.work(lambda item: truth(item.id), limit=4)

    def report(*args):
        where = ["--url", service.url, "--token", service.token]
        return CliRunner().invoke(app, ["report", project.id, *where, *args]).stdout

    assert "[bold]ann  4" in report()
    assert json.loads(report("--json"))["labelers"][0]["sure_answers"] == 4
    item = next(project.log()).item
    line = report("--item", item).splitlines()[-1]
    assert line.split()[:3] == ["[bold]ann", truth(item), "informative"]
