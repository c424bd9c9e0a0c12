"""`whoknows replay`, and the playback behind it."""

import json

import numpy as np
import pytest
import typer
from tests.learning.examples import blobs
from typer.testing import CliRunner

from whoknows.errors import InvalidInput
from whoknows_services.cli.replay import replay

app = typer.Typer()
app.command()(replay)


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


@pytest.fixture
def folder(tmp_path):
    """Three answers on each item but the last. A fifth are blank, and a tenth slips."""
    (features, truth), rng = blobs(20, 2, spread=0.4), np.random.default_rng(0)
    write(tmp_path / "items.csv", "id,x,y", ((f"i{i}", *row) for i, row in enumerate(features)))
    said = (
        (f"i{i}", who, rng.choice(["ab"[k], "ba"[k], ""], p=[0.7, 0.1, 0.2]))
        for i, k in enumerate(truth[:-1])
        for who in range(3)
    )
    write(tmp_path / "answers.csv", "item,labeler,label", said)
    write(tmp_path / "truth.csv", "item,label", ((f"i{i}", "ab"[truth[i]]) for i in range(4, 20)))
    return tmp_path


def run(folder, budget, *more):
    arguments = [str(folder), "--answers-per-item", str(budget), "--json", *more]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def test_it_spends_the_budget_and_the_seed_decides_the_result(folder):
    result = run(folder, 1.5, "--seed", "1")
    assert result == run(folder, 1.5, "--seed", "1")
    assert result["answers"] == 30
    assert result["accuracy"] > 0.85


def test_it_stops_when_the_recording_runs_out(folder):
    assert 19 <= run(folder, 1000)["answers"] <= 57


def test_the_truth_changes_only_the_score(folder):
    first = run(folder, 0.7)
    write(folder / "truth.csv", "item,label", ((f"i{i}", "ba"[i % 2]) for i in range(4, 20)))
    assert run(folder, 0.7) == first | {"accuracy": 1 - first["accuracy"]}


@pytest.mark.parametrize("budget", [0, -1, "nan"])
def test_a_budget_must_be_a_positive_number(folder, budget):
    with pytest.raises(InvalidInput, match="--answers-per-item must be above 0"):
        run(folder, budget)


def test_a_missing_file_or_item_is_named(folder):
    write(folder / "truth.csv", "item,label", [("i1", "a"), ("stray", "b")])
    with pytest.raises(InvalidInput, match=r"Row 3 of truth\.csv: there is no item 'stray'"):
        run(folder, 1)
    (folder / "truth.csv").unlink()
    with pytest.raises(InvalidInput, match=r"has no truth\.csv"):
        run(folder, 1)


@pytest.fixture
def several(folder):
    """A rating and a multi, whose truth lies between two points and is listed in another order."""
    values = {"size": (1, 4), "tags": ("a", "a|b")}
    said = [
        (f"i{i}", who, q, v[i % 2])
        for i in range(20)
        for who in range(3)
        for q, v in values.items()
    ]
    write(folder / "answers.csv", "item,labeler,question,answer", said)
    true = {"size": (1.2, 4.2), "tags": ("a", "b|a")}
    rows = ((f"i{i}", q, v[i % 2]) for i in range(20) for q, v in true.items())
    write(folder / "truth.csv", "item,question,answer", rows)
    size = {"name": "size", "kind": "rating", "scale": [1, 5]}
    tags = {"name": "tags", "kind": "multi", "classes": ["a", "b"]}
    (folder / "questions.json").write_text(json.dumps([size, tags]))
    return folder


def test_several_questions_are_scored_each_by_its_kind(several):
    result = run(several, 1.5, "--check", "4", "--questions", str(several / "questions.json"))
    tags, size = result["questions"]["tags"], result["questions"]["size"]
    assert (result["answers"], result["estimate"]["sample"]) == (30, 4)
    assert tags == {"accuracy": 1, "macro_f1": 1}
    assert result["correlation"] == size["correlation"] > 0.95
    assert 0 < size["absolute_error"] < 0.5
    with pytest.raises(InvalidInput, match="inal is one of the paper's, which take one question"):
        run(several, 1, "--strategy", "inal")
