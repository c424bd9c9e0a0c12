"""`whoknows simulate`, in this process and against a real service."""

import json
import sys
from threading import Event

import pytest
import typer
from PIL import Image
from tests.learning.examples import blobs
from tests.support import texts, truth
from typer.testing import CliRunner

from whoknows.errors import InvalidInput
from whoknows.learning.strategies import DEFAULT_STRATEGY
from whoknows.simulation import Crowd, Dataset, Task
from whoknows_services.cli.live import work_live
from whoknows_services.cli.simulate import simulate

app = typer.Typer()
app.command()(simulate)


def run(data, options="", *more):
    arguments = [str(data), "--jobs", "1", *options.split(), *map(str, more)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def table(tmp_path):
    rows = (f"{x},{y},{x * y},{'abc'[c]}" for (x, y), c in zip(*blobs(200, 3), strict=True))
    (path := tmp_path / "table.csv").write_text("\n".join(["p,q,r,label", *rows]))
    return path


def test_json_is_one_object_and_the_seed_decides_it(table):
    options = "--crowd honest --answers 24 --repeats 1 --json --seed"
    first, again, other = (json.loads(run(table, options, seed)) for seed in (1, 1, 2))
    assert first == again
    assert first["strategies"] != other["strategies"]
    assert (first["strategy"], first["answers"]) == (DEFAULT_STRATEGY, 24)
    assert 0 < first["sure_answers"] < 24
    assert first["strategies"][DEFAULT_STRATEGY]["intervals"]["accuracy"] is None


def test_several_strategies_are_led_by_the_first(table):
    options = "--strategy inal,tral --strategy rand --crowd paper --answers 30 --repeats 2 --json"
    result = json.loads(run(table, options))
    inal, tral, _ = result["strategies"].values()
    assert result["sure_answers"] == inal["sure_answers"] > tral["sure_answers"]
    assert result["accuracy"] == sum(each["accuracy"] for each in inal["runs"]) / 2


def test_texts_are_learned(tmp_path):
    rows = (f"{item['text']},{truth(item['id'])}" for item in texts(80))
    (path := tmp_path / "pets.csv").write_text("\n".join(["text,label", *rows]))
    options = "--strategy tral --crowd perfect --repeats 1 --set required_sure=20 --json"
    result = json.loads(run(path, options))
    assert result["answers"] == 20
    assert result["accuracy"] > 0.9


def test_a_table_and_plots(table, tmp_path):
    options = "--strategy inal --crowd varied --budget 40 --repeats 2 --pool 60 --plots"
    header, row, note = run(table, options, tmp_path / "plots").splitlines()
    assert (header.split()[-1], row.split()[0], row.split()[-1]) == ("cost", "inal", "40.00")
    assert "95%" in note
    for name in ("curves.png", "knowledge.png"):
        with Image.open(tmp_path / "plots" / name) as image:
            assert (0, 114, 178, 255) in {colour for _, colour in image.getcolors(1 << 20)}


def test_plots_without_matplotlib_name_the_extra(table, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "whoknows.simulation.plots", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(InvalidInput, match=r"whoknows\[plot\]"):
        run(table, "--plots", tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--strategy best", "unknown strategy 'best'"),
        ("--crowd nobody", "'nobody' is neither"),
        ("--set rounds=0", "--set rounds:"),
        ("--set seed=1", "use --seed"),
        ("--label kind", "kind"),
        ("--url http://127.0.0.1:1 --hide 1", "do not apply with --url"),
    ],
)
def test_bad_options_are_named(table, options, message):
    with pytest.raises(InvalidInput, match=message):
        run(table, options)


def test_a_live_project_is_made_worked_and_scored(table, service, operator):
    # Timing decides who gets which items, and a comparison takes two that its labeler can label.
    options = "--strategy pial --crowd varied --answers 96 --known 0.05 --think 0.01 --json"
    result = json.loads(run(table, options, "--url", service.url, "--token", service.token))
    project = operator.project("simulated table")
    status, log = project.status(), list(project.log())
    assert (status.items, status.given, status.answers, status.leases) == (140, 7, 96, 0)
    assert (result["answers"], result["sure_answers"]) == (96, sum(answer.sure for answer in log))
    assert min(result["accuracy"], result["label_accuracy"]) > 0.6
    for form in ("confidence", "probabilities", "difficulty"):
        assert any(getattr(answer, form) is not None for answer in log)
    assert any(answer.harder_than or answer.easier_than for answer in log)


@pytest.fixture
def pets(operator):
    """Lets one labeler of a profile work a live project of 12 items."""
    project = operator.create_project("simulated pets", ["cat", "dog"], strategy="tral")
    project.add_items(texts(12))
    row_of = {f"i{row}": row for row in range(12)}
    pool = Dataset.of([[row] for row in range(12)], [truth(id) for id in row_of])

    def work(profile, **options):
        labelers = Crowd.model_validate({"labelers": [profile]}).build(Task(pool, pool))
        return work_live(project, labelers, pool.classes, row_of, **options), list(project.log())

    return work


def test_a_live_crowd_works_until_the_project_is_done(pets):
    given, log = pets({})
    assert given == 12
    assert {a.item: a.label for a in log} == {f"i{n}": truth(f"i{n}") for n in range(12)}


def test_a_live_crowd_can_be_stopped(pets):
    stop = Event()
    given, log = pets({}, stop=stop, on_answer=lambda count: count == 3 and stop.set())
    assert given == len(log) == 3


def test_a_labeler_goes_home_when_only_skipped_items_are_left(pets):
    assert pets({"skips": 1}) == (0, [])


def labelled(tmp_path, *columns):
    values = {"labels": ["a", "a|b", "c"], "rating": [1, 3, 5], "topic": "xyz"}
    rows = (
        [x, y, *(values[name][c] for name in columns)]
        for (x, y), c in zip(*blobs(120, 3), strict=True)
    )
    lines = (",".join(map(str, row)) for row in [["p", "q", *columns], *rows])
    (path := tmp_path / "kinds.csv").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(("column", "figure"), [("labels", "macro_f1"), ("rating", "correlation")])
def test_a_multi_and_a_rating_are_found_and_scored(tmp_path, column, figure):
    path = labelled(tmp_path, column)
    result = json.loads(run(path, "--answers 160 --repeats 1 --replan-every 40 --json"))
    assert min(result[figure], result[f"label_{figure}"]) > 0.75
    assert result["sure_answers"] < result["answers"] == 160
    assert ("macro_f1" in result) != ("absolute_error" in result)
    with pytest.raises(InvalidInput, match="rand is one of the paper's"):
        run(path, "--strategy crowd,rand")


def test_several_questions_are_simulated_here_and_live(tmp_path, service):
    path = labelled(tmp_path, "topic", "labels", "rating")
    options = "--question topic --question labels --question rating --crowd varied --known 0.1"
    options += " --answers 36 --repeats 1 --json"
    here = json.loads(run(path, options, "--replan-every", 18, "--plots", tmp_path))
    live = json.loads(
        run(path, options, "--think", 0, "--url", service.url, "--token", service.token)
    )
    for result in (here, live):
        assert result["answers"] == 36
        assert min(result["macro_f1"], result["label_correlation"]) > 0.6


@pytest.mark.parametrize(
    ("column", "cells", "options", "figure"),
    [
        ("labels", ["a", "", "a|b"], "", "macro_f1"),
        ("score", [0.4, 2.5, 3.6], "", "correlation"),
        ("score", [1, 2, 3], "--label score --strategy rand", None),
        ("labels", ["a", "b", "a|b"], "--kind choice --strategy rand", None),
    ],
)
def test_what_a_column_is_read_as(tmp_path, column, cells, options, figure):
    rows = (f"{n % 3},{n},{cells[n % 3]}" for n in range(30))
    (path := tmp_path / "few.csv").write_text("\n".join([f"p,q,{column}", *rows]))
    result = json.loads(run(path, f"--crowd perfect --answers 2 --repeats 1 --json {options}"))
    assert result.keys() & {"macro_f1", "correlation"} == {figure} - {None}
